import json
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from scripted import error

import empathometer as em
from empathometer import run_folder


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_an_ended_run_is_finished_by_the_same_command(cli, serve, name, status):
    halfway, go_on = threading.Event(), threading.Event()

    def script(call):
        if len(service.calls) > 20 and not go_on.is_set():
            halfway.set()
            go_on.wait(60)
        return "AB"[len(call.user) % 2]

    service = serve(script)
    command = ["run", "situations", "-m", service.model, "--limit", "40", "--concurrency", "4", "--json"]
    # A test run in the background inherits an ignored Ctrl-C.
    program = "import signal, sys; signal.signal(2, signal.default_int_handler); from empathometer.cli import main; "
    with subprocess.Popen(
        [sys.executable, "-c", f"{program}sys.exit(main())", *command], stderr=subprocess.PIPE
    ) as child:
        assert halfway.wait(60)
        busy, _, said = cli(*command)
        child.send_signal(getattr(signal, name))
        assert (child.wait(60), b"Traceback" in child.stderr.read()) == (status, False)
    go_on.set()
    assert busy == 2 and "busy" in said

    done, resumed, _ = cli(*command)
    assert done == 0 and 40 <= len(service.calls) <= 44
    assert json.loads(resumed)["scores"] == json.loads(cli(*command, "-o", "whole")[1])["scores"]


def test_a_larger_limit_asks_only_the_new_items(run, serve):
    service = serve(lambda call: "A")
    for limit in (10, 25, 10):
        assert run("situations", service.model, limit=limit, reuse=True).scores[0].n == limit
    assert len(service.calls) == len({call.user for call in service.calls}) == 25


def test_a_full_disk_stops_the_run_with_its_work_saved(run, monkeypatch):
    asked, connect = [], sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 40")
        return connection

    def wordy(messages):
        asked.append(messages)
        return "Let me think. " * 1500 + "\nAnswer: A"

    with monkeypatch.context() as patch, pytest.raises(em.Stopped, match="disk full"):
        patch.setattr(sqlite3, "connect", cramped)
        run("situations", wordy, limit=12)
    assert 1 < len(asked) < 12
    assert run("situations", wordy, limit=12).finished and len(asked) == 13


def test_a_later_format_is_refused_and_left_as_it_is(run, tmp_path):
    run("situations", lambda _: "A", limit=2)
    with closing(sqlite3.connect(tmp_path / "run" / run_folder.FILE)) as connection:
        connection.execute(f"PRAGMA user_version = {run_folder.FORMAT + 1}")
    before = (tmp_path / "run" / run_folder.FILE).read_bytes()
    for attempt in (lambda: em.load(tmp_path / "run"), lambda: run("situations", lambda _: "A", limit=3)):
        with pytest.raises(em.InputError, match="Upgrade"):
            attempt()
    assert (tmp_path / "run" / run_folder.FILE).read_bytes() == before


@pytest.mark.parametrize("change", [{"limit": 6}, {"seed": 1}, {"system": "Be kind."}, {"max_tokens": 9}])
def test_a_failed_command_never_hides_the_finished_run_before_it(run, serve, change):
    service = serve(lambda call: "A")
    before = run("situations", service.model, limit=3)
    service.script = lambda call: error(401, "Bad key")
    with pytest.raises(em.InputError) as failed:
        run("situations", service.model, **{"limit": 3, **change})
    assert not failed.value.results.finished
    after = em.load("run")
    assert after.finished and after.scores == before.scores
    assert "Unfinished" not in Path("run/report.html").read_text("utf-8")


def test_a_run_that_another_model_has_begun_to_replace_is_shown_but_not_as_finished(run, serve):
    old, new = serve(lambda call: "A"), serve(lambda call: "B" if len(new.calls) == 1 else error(402, "Pay"))
    before = run("situations", old.model, limit=3)
    with pytest.raises(em.Stopped):
        run("situations", new.model, limit=3, concurrency=1)
    after = em.load("run")
    assert after.scores == before.scores and not after.finished
    assert "A later command did not finish" in after.sections[0].notes[0]


@pytest.mark.parametrize("damage", ["cut short", "a page", "all", "a cell"])
def test_a_damaged_file_gets_a_message(cli, serve, damage):
    command = ("run", "situations", "-m", serve(lambda call: "A").model, "--limit", 3, "-o", "run")
    cli(*command)
    file = Path("run", run_folder.FILE)
    whole = file.read_bytes()
    damaged = {
        "cut short": whole[: len(whole) // 2],
        "a page": whole[:-4096] + b"?" * 4096,
        "all": b"?" * len(whole),
        "a cell": whole.replace(b'{"study":', b'?"study":'),
    }
    file.write_bytes(damaged[damage])
    for arguments in (command, ("report", "run"), ("export", "run"), ("compare", "run", "run")):
        status, _, err = cli(*arguments)
        assert status == 2 and "run.sqlite is damaged" in err, arguments
