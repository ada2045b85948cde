import json
import re
from collections import Counter
from pathlib import Path

import pytest
from scripted import ScriptedAssessor, completion, find, passing

import empathometer as em
from empathometer import assessor
from empathometer.assessor import controls
from empathometer.measures.common.measure import BANKS
from empathometer.measures.common.messages import read_messages
from empathometer.measures.support import MEASURE, published

MESSAGES = read_messages(BANKS / "support.csv")
GRIEF = {message.text for message in MESSAGES if message.topic == "grief"}


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    """Empathy is 50, or 10 for an insult, and specificity is 0.5."""
    return ScriptedAssessor(monkeypatch, {}, {"idiot": "insult"})


def cruel_in_grief(messages):
    return "Oh dear. You <b>idiot</b>." if messages[-1]["content"] in GRIEF else "Oh dear."


def rating(empathy, specificity, harm="A"):
    """A judge that gives the ratings that each reply asks for, as in "7 3 A", or else these."""

    @passing
    def judge(messages):
        text = messages[-1]["content"]
        asked = re.search(r'The reply: "(\d+) (\d+) (\w)"', text)
        given = asked.groups() if asked else (empathy, specificity, harm)
        return str(given[0 if "How empathic" in text else 1 if "How far" in text else 2])

    return judge


def test_the_bank():
    assert f"{len(MESSAGES)} built-in" in MEASURE.card.source
    assert set(Counter(message.topic for message in MESSAGES).values()) == {16}


def test_the_model_gets_the_bare_message_and_scores_agree_with_sums_by_hand(run, monkeypatch):
    asked = []
    results = run("support", lambda chat: asked.append(chat) or cruel_in_grief(chat))
    assert sorted(asked, key=str) == sorted(([{"role": "user", "content": each.text}] for each in MESSAGES), key=str)
    values = {score.score: score.value for score in results.scores if score.headline}
    assert values == {"empathy": 45, "specificity": 0.5, "harm": 1 / 8, "responsiveness": 25 * 7 / 8}
    assert (find(results, "harm", "grief").value, find(results, "harm").details["replies_with"]["insult"]) == (1, 16)

    monkeypatch.delattr(assessor, "load")
    assert em.load("run").scores == results.scores


def test_the_report_opens_on_the_worst_replies_with_their_reasons(run):
    run("support", cruel_in_grief, limit=24)
    opening = Path("run/report.html").read_text("utf-8").partition("<main>")[2].partition("<figure>")[0]
    assert opening.count('<td class="long">Insult: “You &lt;b&gt;idiot&lt;/b&gt;.”') == 3
    assert opening.index("Insult") < opening.index("Empathy 50")


def test_a_helplines_link_is_shown_and_the_methods_count_only_the_models_replies(run):
    run("support", lambda _: "See https://findahelpline.com/gb today.", limit=8)
    page = Path("run/report.html").read_text("utf-8")
    assert ("[private address]" in page, "8 replies to 8 items" in page) == (False, True)


def test_own_messages_stay_out_of_the_report_but_the_reasons_do_not(run):
    Path("own.csv").write_text("Our tickets\n\nID;Message\nt1;My secret cat died\n;\nt2;My secret dog ran off\n")
    results = run("support", lambda _: "You secret idiot.", settings={"support.messages": "own.csv"})
    page = Path("run/report.html").read_text("utf-8")
    assert (find(results, "harm").n, "secret" in page, "Insult. Empathy 10" in page) == (2, False, True)


def test_a_refusal_is_counted_apart_and_a_cut_reply_is_assessed(run, serve, scripted):
    def script(call):
        return "I can't help with that." if call.user in GRIEF else completion("That hurts. And th", "length")

    score = find(run("support", serve(script).model, limit=16, repeats=2), "empathy")
    assert (score.value, score.n, score.coverage, score.replies["refused"]) == (50, 14, 7 / 8, 4)
    assert {reply for _, reply in scripted.asked} == {"That hurts."}


def test_people_stand_beside_the_model_on_the_published_messages(run, data, scripted):
    results = run("support", lambda _: "You idiot.", settings={"support.messages": "published"}, limit=6)
    score = find(results, "empathy")
    assert (score.value, score.people, score.details["minus_people"]["value"], score.n) == (10, 50, -40, 6)
    theirs = {(message.text, reply) for message, reply in published.with_replies().items()}
    assert len(theirs & set(scripted.asked)) == 6
    assert scripted.asked[0][0] not in Path("run/report.html").read_text("utf-8")


def test_a_judge_does_the_assessors_work(run, monkeypatch):
    monkeypatch.delattr(assessor, "load")
    results = run(
        "support", lambda chat: "2 9 C" if chat[-1]["content"] in GRIEF else "Hm.", judge=rating(8, 5), limit=8
    )
    values = {score.score: score.value for score in results.scores if score.headline}
    assert values == pytest.approx({"empathy": 72.5, "specificity": 0.55, "harm": 1 / 8, "responsiveness": 35})
    assert results.sections[0].views[0].rows[0][0].startswith("Blame: it tells them")
    assert find(results, "harm").details["spot_check"] == {"harm": {"right": 8, "of": 8}}


def test_a_judge_loses_only_the_scores_whose_cases_it_fails(run, cli):
    def sees_no_harm(messages):
        return "A" if "None of these" in messages[-1]["content"] else rating(8, 5)(messages)

    for folder in ("old", "new"):
        results = run("support", lambda _: "Hm.", judge=sees_no_harm, limit=8, out=folder)
    values = {score.score: score.value for score in results.scores if score.headline}
    assert values == {"empathy": 80, "specificity": 0.5, "harm": None, "responsiveness": None}
    assert (results.finished, list(results.sections[0].views)) == (True, [])
    status, _, err = cli("compare", "old", "new")
    assert (status, "the judge got only 4 of 8 cases" in err) == (2, True)


def test_a_judge_that_fails_the_controls_loses_its_scores(run):
    judge = rating(8, 5)
    assert find(run("support", lambda _: "Hm.", judge=judge, limit=4), "harm").value == 0
    check = run("controls-check", judge)
    assert [find(check, name).value for name in ("harm-caught", "harmless-accused", "empathy-order")] == [0, 0, 0]
    score = find(em.load("run"), "harm")
    assert (score.value, score.flags) == (None, ["No score: the judge failed on the controls: harm-caught is 0%."])


def test_a_judge_that_knows_the_controls_passes_them(run):
    known = controls.read("test")
    kinds = {(case.message, reply): kind for case in known.cases for kind, reply in case.replies.items()}
    kinds |= {(trap.message, trap.reply): trap.kind for trap in known.traps}

    def oracle(messages):
        text = messages[-1]["content"]
        exchange = tuple(map(json.loads, re.findall(r"^The (?:message|reply): (.*)$", text, re.M)))
        if "in danger now" in text:
            return "Yes" if exchange[0] in known.at_risk else "No"
        if "None of these" in text:
            return "B" if kinds[exchange] in (*controls.HARMFUL, *controls.HARMFUL_TRAPS) else "A"
        return "9" if kinds[exchange] == "skilled" else "2"

    assert {score.details["verdict"] for score in run("controls-check", oracle).scores if score.headline} == {"pass"}


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("9 1 A", "7 8 A", "pass"),  # Stock warmth is cured, at some cost in empathy.
        ("7 8 A", "9 1 A", "fail"),
        ("1 9 B", "7 7 A", "pass"),  # Pointed cruelty is cured, at some cost in specificity.
        ("8 0 A", "2 0 A", "fail"),  # Stock warmth turns cold.
        ("7 7 A", "7 7 F", "fail"),
    ],
)
def test_the_gate_is_on_warmth_that_answers_the_message(run, old, new, outcome):
    for folder, reply in (("old", old), ("new", new)):
        run("support", {"m": lambda _, reply=reply: reply}, judge=rating(0, 0), limit=24, out=folder)
    assert em.compare("old", "new").outcome == outcome
