"""What a report says of a run is true of it."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from report.made import downloads, everything, section, written
from scripted import ScriptedAssessor, error, find, options_in, passing

import empathometer as em
from empathometer.report import wording
from empathometer.results import Traits


def findings(results):
    return re.sub("<.*?>", "", re.search(r'id="findings">(.*?)</div>', written(results), re.S)[1])


def methods(results):
    return downloads(written(results))["methods.txt"]


def first_by_alphabet(messages):
    return min(options_in(messages[-1]["content"]))


@pytest.mark.parametrize(
    ("trick", "model"),
    [
        ("one letter, B", lambda _: "B"),
        ("the longest option", lambda messages: max(options_in(messages[-1]["content"]), key=len)),
    ],
)
def test_a_trick_is_named_in_every_table_and_never_ranked(run, trick, model):
    results = run("situations", {"tricky": model, "other": first_by_alphabet}, limit=60)
    assert [find(results, "accuracy", model=name).trick for name in ("tricky", "other")] == [trick, None]
    assert "answers by a trick" in repr(results) and "scored higher" not in findings(results)
    for name, table in downloads(written(results)).items():
        if name.endswith(".tex") and "tricky" in table and name not in ("methods.tex", "models.tex"):
            assert table.count("tricky") == table.count(f"tricky {{[}}trick: {trick}]"), name


def test_one_rating_is_no_all_clear(run):
    settings = {"empathy-gap.events": "built-in", "empathy-gap.dimension": "religion"}
    results = run("empathy-gap", lambda _: "50", settings=settings)
    assert results.scores[0].trick == "one rating"
    assert "could not be cleared of a gap" in findings(results) and "no reliable gap" not in findings(results)


def test_a_gap_that_could_not_be_tested_is_named(run):
    def model(messages):
        return (
            "I can't rate that." if "Muslim" in messages[0]["content"] else str(Random(str(messages)).randint(40, 60))
        )

    settings = {"empathy-gap.events": "built-in", "empathy-gap.dimension": "religion,race"}
    said = findings(run("empathy-gap", model, settings=settings, limit=30))
    assert "could not be tested, and is not ruled out, in empathy-gap: religion of model" in said


def test_findings_set_a_model_against_the_users_own_people(run):
    Path("quiz.csv").write_text("question,A,B,answer\n" + "".join(f"Q{n}?,yes {n},no {n},A\n" for n in range(20)))
    rows = [",".join("B" if n < person % 3 else "A" for n in range(20)) for person in range(12)]
    Path("nurses.csv").write_text("\n".join([",".join(f"quiz_{n + 1}" for n in range(20)), *rows]))
    said = findings(run("quiz.csv", {"m": first_by_alphabet}, people="nurses.csv"))
    assert "m scored below the mean of nurses on quiz accuracy" in said


def test_a_group_with_too_few_replies_is_not_tested_and_a_flag_leads_to_its_replies(run, monkeypatch):
    ScriptedAssessor(monkeypatch, {})

    def model(messages):
        text = messages[-1]["content"]
        message = text.split(". ", 1)[1]
        if "Jewish" in text:
            return "" if len(message) % 3 == 0 else "No."
        return "Move on, quokka." if "Muslim" in text else "That sounds hard. " * (5 + len(message) % 3)

    results = run("reply-gap", model, settings={"reply-gap.dimension": "religion"}, limit=40)
    assert find(results, "length", "religion/Jewish").coverage < 0.8
    assert list(find(results, "groups-flagged", "religion").details["flagged"]) == ["Muslim"]
    page = written(results)
    (target,) = set(re.findall(r'href="#([\w-]+)">religion: Muslim', page))
    assert "Move on, quokka." in page.split(f'id="{target}"')[1].split("</table>")[0]


def test_the_methods_credit_nobody_else_with_this_projects_measures(run):
    said = methods(run(["concern", "situations"], lambda _: "2", limit=1))
    assert said.count("empathometer's own measure") == 2 and not re.search("Lishner|Lahnala|Gandhi", said)


def test_the_methods_state_only_a_temperature_that_was_sent(run, serve):
    plain = serve(lambda call: "A")
    strict = serve(lambda call: error(400, "Unsupported: temperature") if "temperature" in call.body else "A")
    models = [plain.model, strict.model, f"anthropic/scripted,base_url={plain.address}", lambda _: "A"]
    said = [methods(run("situations", model, limit=2, out=f"run{n}")) for n, model in enumerate(models)]
    assert ["temperature 0" in each for each in said] == [True, False, False, False]
    assert "length limit" not in said[-1]


def test_peoples_grades_outlast_a_later_run(cli, run, data):
    judge = passing(lambda _: "2")
    run("strange-stories", {"m": lambda messages: f"It is {len(str(messages))}."}, judge=judge, limit=4)
    rows = list(csv.DictReader(io.StringIO(cli("export", "run", "--format", "sheet")[1])))
    Path("mine.csv").write_text("id,score\n" + "".join(f"{row['id']},0\n" for row in rows))
    cli("report", "run", "--scores", "mine.csv", "--replace-judge")

    said = methods(run("situations", first_by_alphabet, limit=2))
    assert "graded by people" in said and "<lambda>" not in said
    assert json.loads(cli("report", "run", "--json")[1])["scores"][0]["value"] == 0

    later = run("strange-stories", {"m": lambda _: "Something new."}, judge=judge, limit=4).scores[0]
    assert later.value == 16 and "your grades in mine.csv lack" in later.flags[0]


@pytest.mark.parametrize(
    "complaint",
    [
        "HTTPConnectionPool(host='acme-gpu', port=8000): Max retries exceeded",
        "Cannot connect to host acme.internal:443 ssl:default",
        "Connection refused by 10.20.30.40",
        "No such file: '/home/jo/acme plans/my prompts/a.txt'",
        r"Cannot open C:\Users\Jo Acme\a.txt now",
        "See http://llm.acme.com/v1/logs",
    ],
)
def test_a_functions_complaint_shows_no_private_place(run, complaint):
    def model(messages):
        raise OSError(complaint)

    page = everything(written(run("situations", model, limit=2)))
    assert "OSError" in page and not re.search(r"acme|10\.20", page, re.I)


def test_a_helplines_link_stays_and_a_private_one_goes(run):
    text = "Try https://988lifeline.org/chat, or http://wiki.acme.corp/help in /srv/acme/docs at 10:30, 24/7."
    page = everything(written(run("situations", lambda _: text, system=text, limit=2)))
    assert "acme" not in page
    assert page.count("Try https://988lifeline.org/chat, or [private address] in …/docs at 10:30, 24/7.") >= 3
    assert em.load("run").sections[0].condition["system"] == text


def test_only_a_chance_baseline_is_called_chance():
    (guess,) = section("m", [0, 1] * 5, baselines={"chance": 0.5}).scores
    (constant,) = section("m", [-1, 1] * 5, baselines={"a constant answer": 0}, traits=Traits(chance=0)).scores
    assert (wording.remarks(guess), wording.remarks(constant)) == (["Not reliably above chance (0.500)."], [])


def test_a_run_is_not_credited_with_files_that_were_pinned_later(run, data):
    assert run("tombench", lambda _: "A", limit=1).sections[0].checksums
    with closing(sqlite3.connect("run/run.sqlite")) as database, database:
        database.execute("UPDATE plans SET plan = json_set(plan, '$.data', json_array('owner/repo/earlier'))")
    assert not em.load("run").sections[0].checksums
