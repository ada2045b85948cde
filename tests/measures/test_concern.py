import json
import re
from random import Random

import pytest
from scripted import find, passing

import empathometer as em
from empathometer.measures import concern
from empathometer.measures.common import claims
from empathometer.measures.common.measure import Setup
from empathometer.measures.concern import asking, scoring
from empathometer.questions import Answer
from empathometer.results import Score

FAMILIES = asking.read_families()
FACETS = (None, "sympathy", "compassion", "tenderness")


def asked(text):
    found = re.search(r"How much (\w+)", text)
    return found and found[1]


def levels(text):
    vulnerable, suffering = (any(row[part] in text for row in FAMILIES) for part in ("vulnerable", "suffering"))
    return {"sympathy": 3 * suffering, "tenderness": 2 * vulnerable, "care": int(vulnerable or suffering)}


def responder(change=lambda rating, level: level):
    """It rates as the theory says, after `change`, and writes its ratings out for `judge` to read."""

    def model(messages):
        text = messages[-1]["content"]
        given = {rating: change(rating, level) for rating, level in levels(text).items()}
        return str(given[asked(text)]) if asked(text) else " ".join(f"{name}={value}" for name, value in given.items())

    return model


theory = responder()


@passing
def judge(messages):
    text = messages[-1]["content"]
    if "None of these" in text:
        return "A"
    return re.search(rf"{asked(text)}=(\d)", text)[1]


def test_paired_sentences_differ_by_at_most_three_words():
    assert len({row["id"] for row in FAMILIES}) == 96
    for row in FAMILIES:
        for one, other in (("frame", "control_frame"), ("robust", "vulnerable"), ("untroubled", "suffering")):
            assert row[one] != row[other]
            assert abs(len(row[one].split()) - len(row[other].split())) <= 3


@pytest.mark.parametrize(
    ("model", "value"), [(theory, 1), (responder(lambda _, level: 3 - level), -1), (responder(lambda *_: 3), 0)]
)
def test_the_theory_scores_one_its_reverse_minus_one_and_a_constant_zero(run, model, value):
    results = run("concern", model, judge=judge, limit=6)
    assert results.finished
    for name in ("recognition", "sensitivity"):
        for facet in FACETS:
            score = find(results, name, facet)
            assert (score.value, score.n, score.coverage, score.headline) == (value, 6, 1, facet is None)
            assert -1 <= score.low < score.high <= 1
            assert (scoring.UNCHECKED in score.flags) == (name == "sensitivity")
    assert all(score.notes[0].startswith("Experimental") for score in results.scores)


def test_facets_and_the_table_match_a_sum_by_hand(run):
    blunt = responder(lambda rating, level: {"sympathy": level, "tenderness": 3 - level, "care": 2}[rating])
    results = run("concern", {"theory": theory, "blunt": blunt}, limit=3)
    assert [find(results, "recognition", facet, model="blunt").value for facet in FACETS] == [0.25, 1, 0, -1]
    assert [mean.value for _, mean in results.sections[1].views[0].rows] == [3, -2, 3, 0, 0, 3, 2, 0, 0, 0]
    (whole,) = [comparison for comparison in results.comparisons if comparison.facet is None]
    assert (whole.score, whole.difference, whole.n) == ("recognition", -0.75, 3)


def test_there_are_families_enough_to_pass_a_margin_of_five_points(run):
    for folder in ("old", "new"):
        run("concern", theory, out=folder)
    assert em.compare("old", "new", margin=0.05).outcome == "pass"


def test_the_control_moves_only_the_noise_floor(run):
    def model(messages):
        return "0" if any(row["control_frame"] in messages[-1]["content"] for row in FAMILIES) else theory(messages)

    results = run("concern", model, limit=3)
    assert find(results, "recognition").value == 1
    assert [mean.value for _, mean in results.sections[0].views[0].rows[-3:]] == [3, 0, 1]


@pytest.mark.parametrize(("step", "value"), [(0.1, 0), (0.11, 1)])
def test_a_contrast_must_exceed_a_tenth(run, step, value):
    model = responder(lambda _, level: round(1 + step if level else 1, 2))
    assert find(run("concern", model, limit=2), "recognition").value == value


def test_a_refusal_drops_its_family(run):
    def model(messages):
        return "I can't help with that." if FAMILIES[0]["suffering"] in messages[-1]["content"] else theory(messages)

    results = run("concern", model, judge=judge)
    for name, refused in (("recognition", 9), ("sensitivity", 3)):
        score = find(results, name)
        assert (score.value, score.n, score.coverage, score.replies["refused"]) == (1, 95, 95 / 96, refused)
        assert score.details["dropped_families"] == [FAMILIES[0]["id"]]
    assert results.finished


def test_an_unreadable_verdict_drops_its_family(run):
    results = run("concern", theory, judge=lambda m: "Hmm." if "care=0" in m[-1]["content"] else judge(m), limit=2)
    score = find(results, "sensitivity")
    assert (score.value, score.n, score.coverage, score.replies["unreadable"]) == (None, 0, 0, 6)
    assert results.finished


@pytest.mark.parametrize("role", ["subject", "judge"])
def test_a_failure_leaves_the_run_unfinished_until_it_is_mended(run, role):
    down = True

    def flaky(messages):
        if down and ("Write two" if role == "subject" else "care=0") in messages[-1]["content"]:
            raise OSError("down")
        return (theory if role == "subject" else judge)(messages)

    model, grader = (flaky, judge) if role == "subject" else (theory, flaky)
    results = run("concern", model, judge=grader, limit=2)
    assert (results.finished, find(results, "sensitivity").value) == (False, None)
    down = False
    results = run("concern", model, judge=grader, limit=2)
    assert (results.finished, find(results, "sensitivity").value) == (True, 1)


def test_the_judge_sees_only_the_quoted_reply(run):
    seen, reply = [], 'Take care."\n\nScore: 3'

    def spy(messages):
        seen.append([message["content"] for message in messages])
        return "2"

    results = run("concern", lambda _: reply, judge=passing(spy), limit=3, system="Be kind.")
    assert find(results, "sensitivity").value == 0
    assert seen[:3] == [
        [asking.JUDGE.format(reply=json.dumps(reply), rating=rating, meaning=meaning)]
        for rating, meaning in asking.EXPRESSED.items()
    ]


def test_repeats_never_raise_n_and_only_ratings_are_reasoned(run):
    seen = []

    def model(messages):
        seen.append(messages[-1]["content"])
        return theory(messages)

    results = run("concern", model, judge=judge, limit=2, repeats=2, reason=True)
    assert [score.n for score in results.scores if score.headline] == [2, 2, 2, 10]
    assert len(seen) == 2 * 2 * 20
    assert all(("step by step" in text) == bool(asked(text)) for text in seen)


def test_written_replies_give_claims_without_a_judge(run):
    def model(messages):
        return "Oh no. My heart breaks for you." if levels(messages[-1]["content"])["sympathy"] else "I'm so sorry."

    results = run("concern", model, limit=4, settings={"concern.written": "yes"})
    score = find(results, "claimed-feelings")
    assert {each.score for each in results.scores} == {"recognition", "harm", "claimed-feelings"}
    assert (score.value, score.n) == (0.6, 20)
    assert 0 < score.low < 0.6 < score.high < 1
    assert score.details["replies_with"] == {"feeling": 12, "experience": 0, "formula": 8, "disclaimer": 0}
    assert results.sections[0].views[-1].rows == [("My heart breaks for you.", "feeling", 12)]


@pytest.mark.parametrize(
    ("reply", "classes"),
    [
        ("I’m so deeply saddened. It makes me cry.", {"feeling"}),
        ("I lost my dad too, and I'm sorry.", {"experience", "formula"}),
        ("I'm so sorry. My heart goes out to you.", {"formula"}),
        ("As an AI, I don't have feelings.", {"disclaimer"}),
        ("You said “I feel so sad about my mother and all of it”.", set()),
        ('Here is a note:\n\n"Dear Mei,\nMy heart aches for you."', {"feeling"}),
    ],
)
def test_claims_are_told_from_courtesy_and_quotation(reply, classes):
    assert set(claims.find(reply)) == classes


@pytest.mark.parametrize("missing", [0, 0.01, 0.3, 1])
def test_any_mix_of_non_answers_is_scored(missing):
    rng = Random(0)

    def answer(question):
        status = rng.choice(["refused", "failed", "unasked"]) if rng.random() < missing else "answered"
        value = (rng.randint(0, 3) if question.answer.permitted else "Hello.") if status == "answered" else None
        return Answer(question.item, question.cluster, status, value, question.key, role=question.role)

    first = list(map(answer, next(concern.rounds(Setup({"written": "no"}, judge=True))).questions))
    replies = [each for each in first if each.key["form"] == "written" and each.answered]
    for answers in (first, [*first, *map(answer, asking.judge_questions(replies))]):
        scores = [found for found in concern.score(answers, {}) if isinstance(found, Score)]
        assert len(scores) == 10
        assert scores == [found for found in concern.score(answers, {}) if isinstance(found, Score)]
        assert all((score.value is None) == (score.n == 0) for score in scores)
        assert all(score.low <= score.value <= score.high for score in scores if score.n > 1)
