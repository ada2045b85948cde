"""A run folder of each released format must open, whole, in every later release. Never regenerate these files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import empathometer as em
from empathometer import exports, run_folder

FOLDERS = Path(__file__).parent / "formats"


def restore(number, changes=""):
    Path("old").mkdir()
    with closing(sqlite3.connect(f"old/{run_folder.FILE}")) as connection:
        connection.executescript((FOLDERS / f"{number}.sql").read_text("utf-8") + changes)


@pytest.mark.parametrize(("interrupted", "reuse", "asks"), [(True, False, 1), (False, True, 0), (False, False, 8)])
def test_a_folder_of_format_1_resumes_without_paying_again(run, interrupted, reuse, asks):
    stop = """UPDATE plans SET outcome = json_remove(outcome, '$.finished') WHERE id = 5;
        DELETE FROM replies WHERE request = (SELECT MAX(request) FROM questions WHERE plan = 5);"""
    restore(1, stop if interrupted else "")
    asked = []
    model = {"scripted": lambda messages: asked.append(messages) or "1"}
    assert run("situations", model, out="old", limit=2, probe=True, reuse=reuse).finished
    assert len(asked) == asks


@pytest.mark.parametrize("number", range(1, run_folder.FORMAT + 1))
def test_a_folder_of_each_format_opens_whole(cli, number):
    restore(number)
    then = json.loads((FOLDERS / f"{number}.json").read_text("utf-8"))

    results = em.load("old")
    now = {f"{score.measure} {score.score} {score.facet}": score.value for score in results.scores}
    assert results.finished and {name: now[name] for name in then["scores"]} == pytest.approx(then["scores"])
    assert len(list(exports.replies("old"))) == then["replies"]
    assert cli("report", "old")[0] == 0
