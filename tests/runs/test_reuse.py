"""A saved reply resumes interrupted work, or stands for a model that its name pins. It never stands for another."""

import json
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from scripted import error, options_in

import empathometer as em
from empathometer import run_folder
from empathometer.models import open_model


def first_by_alphabet(call):
    return min(options_in(call.user))


def exported(cli, folder, *flags):
    return [json.loads(line) for line in cli("export", folder, *flags)[1].splitlines()]


def test_a_redeployed_endpoint_is_asked_afresh_and_fails_the_gate(cli, serve):
    service = serve(first_by_alphabet)
    command = ("run", "situations", "-m", service.model, "--limit", 20, "-o")
    assert [cli(*command, folder)[0] for folder in ("old", "new")] == [0, 0]
    service.script = lambda call: "Internal error."
    assert "afresh" in cli(*command, "new")[2] and len(service.calls) == 60
    assert cli("compare", "old", "new")[0] == 1
    assert {row["reply"] for row in exported(cli, "new")} == {"Internal error."}
    assert len(exported(cli, "new", "--all")) == 40
    assert len({(call.user, call.body["seed"]) for call in service.calls}) == 20


def test_two_lambdas_never_share_their_replies(run, cli):
    for reply in "AB":
        run("situations", lambda _, reply=reply: reply, limit=4)
        assert {row["reply"] for row in exported(cli, "run")} == {reply}


def test_reuse_asks_only_what_is_new_and_says_how_much_is_not(cli, serve):
    service = serve(first_by_alphabet)
    command = ("run", "situations", "-m", service.model, "--limit")
    cli(*command, 6)
    assert json.loads(cli(*command, 6, "--dry-run", "--json")[1])["prompts"] == 6
    said = cli(*command, 10, "--reuse")[2]
    began = em.load("runs/default").sections[0].started
    assert len(service.calls) == 10 and f"Reusing 6 saved replies of openai/scripted, from {began[:10]}" in said


def test_reuse_restores_a_run_that_a_trial_replaced_without_mixing_them(run, cli):
    run("situations", {"m": lambda _: "A"}, limit=10)
    run("situations", {"m": lambda _: "B"}, limit=3)
    run("situations", {"m": lambda _: "C"}, limit=10, reuse=True)
    assert [row["reply"] for row in exported(cli, "run")] == ["A"] * 10


def test_reuse_takes_the_latest_run_that_is_large_enough(run, cli):
    run("situations", {"m": lambda _: "A"}, limit=3)
    run("situations", {"m": lambda _: "B"}, limit=6)
    run("situations", {"m": lambda _: "C"}, limit=3, reuse=True)
    assert [row["reply"] for row in exported(cli, "run")] == ["B"] * 3


def test_a_new_label_does_not_resume_another_labels_interrupted_run(run, serve, cli):
    service = serve(lambda call: "A" if len(service.calls) <= 2 else error(402, "Pay"))
    with pytest.raises(em.Stopped):
        run("situations", f"{service.model},label=v1", limit=4, concurrency=1)
    service.script = lambda call: "B"
    run("situations", f"{service.model},label=v2", limit=4, concurrency=1)
    assert [row["reply"] for row in exported(cli, "run") if row["model"] == "v2"] == ["B"] * 4


def test_an_interrupted_run_resumes_without_the_replies_of_the_run_before(run, serve, cli):
    service = serve(lambda call: "A")
    choices = {"limit": 4, "concurrency": 1, "system": ["", "Be kind."]}
    run("situations", service.model, **choices)
    service.script = lambda call: "B" if len(service.calls) <= 14 else error(402, "Pay")
    with pytest.raises(em.Stopped):
        run("situations", service.model, **choices)
    service.script = lambda call: "C"
    assert run("situations", service.model, **choices).finished
    assert [row["reply"] for row in exported(cli, "run")] == ["B"] * 6 + ["C"] * 2


def test_a_half_replaced_run_cannot_pass_the_gate_on_the_replies_before(cli, serve):
    service = serve(first_by_alphabet)
    command = ("run", "situations", "-m", service.model, "--limit", 10, "--concurrency", 1, "-o")
    assert [cli(*command, folder)[0] for folder in ("old", "new")] == [0, 0]
    service.script = lambda call: "?" if len(service.calls) <= 22 else error(402, "Pay")
    assert [cli(*command, "new")[0], cli("compare", "old", "new")[0]] == [1, 2]


def test_a_few_failures_leave_a_run_finished_and_the_printed_command_asks_only_those(cli, serve):
    broken = set()

    def script(call):
        if len(broken) < 2:
            broken.add(call.user)
        return error(500, "Oops") if call.user in broken else first_by_alphabet(call)

    service = serve(script)
    flags = ("--limit", 20, "--system", "Be 'kind'.", "--concurrency", 1)
    command = ("run", "situations", "-m", service.model, *flags, "-o")
    status, _, said = cli(*command, "new")
    service.script = first_by_alphabet
    assert [status, cli(*command, "old")[0], cli("compare", "old", "new")[0]] == [0, 0, 0]
    service.calls.clear()
    assert "2 questions failed" in said and cli(*shlex.split(said.splitlines()[-1])[1:])[0] == 0
    assert sorted(call.user for call in service.calls) == sorted(broken)


def test_a_release_that_fails_a_sixth_of_its_prompts_is_a_loss(run):
    asked = []

    def flaky(messages):
        asked.append(messages)
        return None if len(asked) % 6 == 0 else min(options_in(messages[-1]["content"]))

    run("situations", lambda messages: min(options_in(messages[-1]["content"])), limit=300, out="old")
    assert run("situations", flaky, limit=300, out="new").finished
    assert [check.score for check in em.compare("old", "new").checks if check.outcome == "fail"] == ["non-answers"]


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        *((name, True) for name in ("openai/gpt-5.5", "anthropic/claude-haiku-4-5", "gemini/gemini-2.5-flash")),
        *((name, False) for name in ("openai/gpt-5-chat-latest", "gemini/gemini-flash-latest", "ollama/llama3")),
        *((name, False) for name in ("openrouter/auto", "openai/gpt-5.5,base_url=http://127.0.0.1:1/v1")),
    ],
)
def test_only_a_providers_own_model_at_its_own_address_is_pinned(name, pinned):
    assert open_model(name).pinned == pinned


def test_the_default_folder_holds_only_the_last_commands_work(cli, serve):
    service = serve(first_by_alphabet)
    cli("run", "situations", "-m", f"{service.model},label=first", "--limit", 3, "--system", "The quokka prompt.")
    said = cli("run", "situations", "-m", service.model, "--limit", 3)[2]
    (aside,) = (folder for folder in Path("runs").iterdir() if folder.name != "default")
    assert f"moved to {aside}" in said and [section.model for section in em.load(aside).sections] == ["first"]
    assert not any(b"quokka" in file.read_bytes() for file in Path("runs/default").iterdir())

    cli("run", "situations", "-m", service.model, "--limit", 5)
    assert len(list(Path("runs").iterdir())) == 2


def test_an_unfinished_run_that_is_moved_aside_resumes_as_the_message_says(cli, serve):
    service = serve(lambda call: "A" if len(service.calls) <= 2 else error(402, "Pay"))
    command = ("run", "situations", "-m", service.model, "--limit", 4, "--concurrency", 1)
    assert cli(*command)[0] == 1
    service.script = lambda call: "B"
    aside = re.search(r"to resume it, add -o (\S+)\.", cli(*command, "--system", "Be kind.")[2])[1]
    assert cli(*command, "-o", aside)[0] == 0
    assert [row["reply"] for row in exported(cli, aside)] == ["A", "A", "B", "B"]


def test_checking_a_judge_keeps_the_whole_run_that_it_judged(cli, serve, data):
    model, judge = serve(lambda call: "1").model, serve(lambda call: "1").model + ",label=judge"
    cli("run", "situations", "strange-stories", "-m", model, "--judge", judge, "--limit", 1)
    cli("check-judge", "-m", judge, "--limit", 1)
    assert {"situations", "strange-stories"} < {section.card.name for section in em.load("runs/default").sections}


def test_a_folder_that_cannot_be_opened_gets_its_earlier_run_back(cli, serve, monkeypatch):
    def full(folder):
        raise em.InputError("No space left.")

    command = ("run", "situations", "-m", serve(first_by_alphabet).model, "--limit", 3)
    cli(*command)
    monkeypatch.setattr(run_folder, "writing", full)
    assert "No space left" in cli(*command, "--system", "Be kind.")[2]
    assert len(exported(cli, "runs/default")) == 3


def test_reuse_reaches_a_run_that_is_moved_aside(cli, serve):
    service = serve(first_by_alphabet)
    command = ("run", "situations", "-m", service.model, "--limit", 3, "--system", "")
    cli(*command, "--system", "Be kind.")
    assert cli(*command, "--reuse")[0] == 0
    assert (len(service.calls), len(exported(cli, "runs/default", "--all"))) == (6, 3)


def test_a_command_that_gets_no_reply_leaves_the_default_folder_as_it_was(cli, serve):
    cli("run", "situations", "-m", serve(first_by_alphabet).model, "--limit", 3)
    before = {file: file.read_bytes() for file in Path("runs").rglob("*.*")}
    assert cli("run", "concern", "-m", serve(lambda call: error(401, "Bad key")).model, "--limit", 1)[0] == 2
    assert {file: file.read_bytes() for file in Path("runs").rglob("*.*")} == before


def test_someone_who_is_taken_out_of_the_people_file_leaves_the_folder(run, cli):
    Path("one.csv").write_text("question,A,B,C,answer\nWhich?,yes,no,the quokka's own,A\n")
    Path("two.csv").write_text("question,A,B,answer\nWhat?,yes,no,A\n")
    rows = ["one_1,two_1", "A,A", "B,A", "C,B"]
    for tests, people in ((["one.csv", "two.csv"], rows), (["one.csv"], rows[:-1])):
        Path("nurses.csv").write_text("\n".join(people))
        run(tests, lambda _: "yes", people="nurses.csv")
    theirs = [row for row in exported(cli, "run", "--all") if row["model"] == "people: nurses"]
    assert (
        sorted((row["measure"], row["reply"]) for row in theirs)
        == [("one", "no"), ("one", "yes")] + [("two", "yes")] * 2
    )
    with closing(sqlite3.connect("run/run.sqlite")) as database:
        assert {text for (text,) in database.execute("SELECT text FROM replies")} == {"yes", "no"}
