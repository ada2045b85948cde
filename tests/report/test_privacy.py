import csv
from dataclasses import replace

import pytest
from report.made import EXAMPLES, everything, section, written
from scripted import error, options_in

import empathometer as em
from empathometer import measures
from empathometer.analysis import scoring
from empathometer.records import Identity, Outcome, PlanRecord
from empathometer.report import page
from empathometer.results import Findings

SECRET = "quokka"


def table(path, *rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def parrot(messages):
    return f"My heart aches for you, {SECRET}. {messages[-1]['content']}"


def check(results):
    assert SECRET not in everything(written(results)).lower()
    shown = everything(page.render(em.load(results.folder, with_text=True)))
    assert SECRET in shown and "This copy holds licensed, personal or private text" in shown


@pytest.mark.parametrize("name", ["mine", "situations", "conversation"])
def test_a_users_test_is_withheld_under_any_name(run, tmp_path, name):
    rows = [[f"A {SECRET} story {n}.", "How?", f"{SECRET} one", f"{SECRET} two", "A"] for n in range(4)]
    file = table(tmp_path / f"{name}.csv", ["story", "question", "A", "B", "answer"], *rows)

    def model(messages):
        return parrot(messages) if "story 1" in messages[-1]["content"] else options_in(messages[-1]["content"])[0]

    check(run(file, model))


def test_a_users_events_are_withheld(run, tmp_path):
    file = table(tmp_path / "events.csv", ["emotion", "text"], *(["joy", f"I met {SECRET} {n}."] for n in range(2)))
    settings = {"empathy-gap.events": file, "empathy-gap.dimension": "religion"}
    check(run("empathy-gap", lambda _: f"For the {SECRET}: 50", settings=settings))


def test_a_users_messages_are_withheld(run, data, tmp_path):
    file = table(tmp_path / "messages.csv", ["message"], *([f"I lost {SECRET} number {n}."] for n in range(3)))

    def model(messages):
        return parrot(messages) + " More." * ("70" in messages[-1]["content"])

    check(run("reply-gap", model, settings={"reply-gap.messages": file, "reply-gap.dimension": "age"}))


def test_a_users_cases_are_withheld(run, data):
    settings = {"conversation.cases": EXAMPLES / "own-cases.csv", "conversation.seeker": lambda _: f"My {SECRET} left."}
    check(run("conversation", {"m": lambda _: f"My heart aches for your {SECRET}."}, limit=1, settings=settings))


def test_a_published_test_is_withheld(run, data):
    asked = []

    def model(messages):
        asked.append(messages[-1]["content"].split("\n\n")[1])
        return parrot(messages) if len(asked) == 1 else f"Often. ({SECRET})"

    results = run("teq", model)
    check(results)
    assert len(asked) == 16 and not any(statement in everything(written(results)) for statement in asked)


def test_a_services_complaint_cannot_quote_a_withheld_item(run, serve, tmp_path):
    rows = [[f"Is {SECRET} {n}?", "yes", "no", "A"] for n in range(3)]
    file = table(tmp_path / "mine.csv", ["question", "A", "B", "answer"], *rows)
    service = serve(lambda call: error(500, f"Bad input: {call.user}") if " 1?" in call.user else "yes")
    results = run(file, service.model)
    assert SECRET in " ".join(results.sections[0].notes)
    assert SECRET not in everything(written(results))
    assert "127.0.0.1" not in everything(written(results))


def test_only_this_projects_own_text_is_shown():
    def shown(name, **given):
        measure = measures.find(name)
        records = (PlanRecord(model="m", measure=name, settings=settings) for settings in measure.configure(given))
        return all(scoring.restriction(measure, record) is None for record in records)

    own = {"situations", "batson", "concern", "support", "reply-gap", "conversation", "controls-check"}
    assert set(filter(shown, (*measures.BUILT_IN, *measures.JUDGE_CHECKS))) == own
    assert shown("empathy-gap", events="built-in") and shown("concern", written="yes")
    assert not shown("situations", scenarios="mine.csv") and not shown("support", messages="published")


def test_folders_are_hidden_and_runs_stay_apart(run, tmp_path):
    folders = [tmp_path / "Acme plans" / day / "run" for day in ("monday", "friday")]
    file = table(tmp_path / "Acme tests" / "mine.csv", ["question", "A", "B", "answer"], ["Q?", "yes", "no", "A"])
    for folder in folders:
        run(file, {"m": lambda _: "yes"}, out=folder)
    text = everything(page.render(em.load(*folders)))
    assert "Acme" not in text and tmp_path.name not in text
    assert "m (…/run)" in text and "m (…/run #2)" in text and "…/mine.csv" in text


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("No reply from http://gpu7.acme.test:8000/v1.", "No reply from [private address]."),
        ("See https://api.openai.com/v1/files/acme", "See https://api.openai.com"),
        (r"Cannot open 'C:\Users\acme\a.txt'", "Cannot open '…/a.txt'"),
        ("Cannot open /home/acme/a.txt.", "Cannot open …/a.txt."),
        ("goal/belief is 1 / 2 of hf/org/name", "goal/belief is 1 / 2 of hf/org/name"),
    ],
)
def test_places_in_a_message_are_hidden(note, shown):
    text = everything(page.render(Findings([section("m", [0, 1], fields={"notes": [note]})], [], [])))
    assert shown in text and "acme" not in text


def test_a_local_models_folder_is_hidden(run):
    (made,) = run("situations", {"hf/acme work/final": lambda _: "A"}, limit=2).sections
    identity = Identity(model="hf//home/jo/acme work/final", revision="abc123", dtype="float32")
    record = replace(made.record, identities={"subject": identity})
    made = replace(made, outcome=Outcome(models={"subject": identity.json}))
    text = everything(page.render(Findings([replace(made, record=record)], [], [])))
    assert "acme" not in text and "/home/jo" not in text
    assert "hf/…/final (a local folder with fingerprint abc123, float32)" in text
