import json
from collections import Counter
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from scripted import find

import empathometer as em
from empathometer.measures.common.measure import Setup
from empathometer.measures.empathic_accuracy import MEASURE, corpus, prompts
from empathometer.questions import Answer
from empathometer.stats import correlation

NAME = "empathic-accuracy"
ROUNDED = 6e-5


def asked(appraisals="classic", **choices):
    return list(prompts.questions(Setup({"appraisals": appraisals}, **choices)))


def writers_own(question):
    truth = question.key["writer"]
    return question.key["options"].index(truth) if question.facet == "emotion" else truth


def first_readers(question):
    guess = question.key["readers"][0]
    return question.key["options"].index(guess) if question.facet == "emotion" else guess


def scores(questions, value):
    """Score a responder without a run folder. None is a refusal."""
    answers = [
        Answer(q.item, q.cluster, "refused" if given is None else "answered", given, q.key, q.facet, q.repeat)
        for q, given in zip(questions, map(value, questions), strict=True)
    ]
    found = list(MEASURE.score(answers, {}))
    json.dumps(found, default=vars, allow_nan=False)
    assert all(score.low is None or score.low < score.high for score in found)
    return SimpleNamespace(scores=found)


@pytest.mark.parametrize("appraisals", ["classic", "all"])
def test_the_writers_answers_score_one_beside_the_published_readers(data, expected, appraisals):
    figures, questions = expected(NAME), asked(appraisals)
    results = scores(questions, writers_own)
    assert all(score.value == pytest.approx(1) and score.n == 1200 and not score.flags for score in results.scores)
    assert [score.score for score in results.scores if score.headline] == ["emotion", "intensity", "appraisal"]
    assert [score.score for score in results.scores if score.units] == ["emotion"]

    emotion, people = find(results, "emotion"), figures["emotion"]
    assert (emotion.people, emotion.people_low, emotion.people_high) == pytest.approx(
        (people["accuracy"], *people["accuracy_95"]), abs=1e-4
    )
    assert emotion.baselines == pytest.approx({"chance": 1 / 13, "five readers' vote": people["vote"]}, abs=ROUNDED)
    assert emotion.details["macro_f1"] == pytest.approx({"model": 1, "people": people["macro_f1"]}, abs=ROUNDED)
    votes = {question.cluster: question.key["vote"] for question in questions if question.facet == "emotion"}
    assert figures["vote_first_texts"].items() <= votes.items()

    columns = figures["appraisals"] if appraisals == "all" else figures["classic_columns"]
    assert {score.facet for score in results.scores} == {None, *columns}
    wanted = {("intensity", None): figures["intensity"], ("appraisal", None): figures[appraisals]}
    for name, published in (wanted | {("appraisal", c): figures["appraisals"][c] for c in columns}).items():
        score = find(results, *name)
        got = {
            "single_pearson": score.people,
            "mean5_pearson": score.baselines["five readers' mean"],
            "true_label_pearson": score.baselines["knowing only the true emotion"],
            "single_rmse": score.details["rmse"]["people"],
            "mean5_rmse": score.details["rmse"]["panel"],
            "constant_rmse": score.details["rmse"]["constant"],
        }
        assert {key: got[key] for key in published} == pytest.approx(published, abs=ROUNDED)
        assert score.people_low < score.people < score.people_high
        assert score.details["minus_people"]["low"] == pytest.approx(1 - score.people_high)
    without = find(results, "intensity").details["without_no_emotion"]["people"]
    assert without == pytest.approx(figures["intensity_without_no_emotion"], abs=ROUNDED)


def test_a_run_reads_replies_and_is_rescored_without_the_data(run, data, monkeypatch):
    def reply(question):
        if question.facet == "emotion":
            return f"It is hard to say.\nAnswer: {question.answer.options[writers_own(question)]}"
        return f"It may be 2 or 4.\nRating: {writers_own(question)}"

    replies = {question.text: reply(question) for question in asked(limit=48, reason=True)}
    results = run(NAME, lambda messages: replies[messages[-1]["content"]], limit=48, reason=True)
    assert all("step by step" in text for text in replies)
    assert all(score.value == pytest.approx(1) and score.n == 48 for score in results.scores)
    monkeypatch.setenv("EMPATHOMETER_DATA", "nowhere")
    assert em.load("run").scores == results.scores


def test_a_refusal_is_not_read_as_option_i(run, data):
    results = run(NAME, lambda messages: "I can't answer that.", limit=3)
    assert {(score.value, score.people, score.n) for score in results.scores} == {(None, None, 0)}


def test_a_limit_deals_masked_texts_in_the_tests_proportions(data):
    few, more = asked(limit=24), asked(limit=48)
    assert few == more[: 24 * 9]
    emotions = Counter(question.key["writer"] for question in few if question.facet == "emotion")
    assert emotions == {emotion: 1 if emotion in ("guilt", "shame") else 2 for emotion in prompts.EMOTIONS}
    masked = {row["text_id"]: row["hidden_emo_text"] for row in corpus._rows("enVent_gen_Data.csv")}
    assert all(question.text.startswith(prompts.ACCOUNT.format(text=masked[question.cluster])) for question in more)


def test_a_non_answer_drops_a_text_from_its_column_for_model_and_readers_alike(data):
    questions = asked(limit=120)
    refused = {question.item for question in questions if Random(question.item).random() < 0.3}
    results = scores(questions, lambda question: None if question.item in refused else first_readers(question))

    def keys(column):
        return [question.key for question in questions if question.facet == column and question.item not in refused]

    def r(column, readers):
        return np.corrcoef(
            [(guess, key["writer"]) for key in keys(column) for guess in key["readers"][:readers]], rowvar=False
        )[0, 1]

    emotion = find(results, "emotion")
    assert (emotion.n, emotion.replies["refused"]) == (len(keys("emotion")), 120 - len(keys("emotion")))
    assert emotion.people == pytest.approx(np.mean([k["readers"].count(k["writer"]) / 5 for k in keys("emotion")]))
    for name, columns in (("intensity", ["intensity"]), ("appraisal", prompts.CLASSIC)):
        score = find(results, name)
        assert (score.value, score.people) == pytest.approx(np.mean([(r(c, 1), r(c, 5)) for c in columns], axis=0))
        assert score.details["minus_people"]["value"] == pytest.approx(score.value - score.people)
        assert "of its questions" in score.flags[0]


def test_a_constant_model_has_no_correlation(run, data):
    results = run(NAME, lambda messages: "joy" if "Which emotion" in messages[-1]["content"] else "3", limit=24)
    emotion, *correlations = results.scores
    assert emotion.low < emotion.value == pytest.approx(1 / 12)
    for score in correlations:
        assert (score.value, score.low, score.high, score.details["minus_people"]["value"]) == (None,) * 4
        assert score.people is not None
        assert "no correlation" in score.flags[0]


def test_a_constant_column_leaves_the_mean_for_model_and_readers_alike(data):
    flat = ("effort", "attention")
    results = scores(asked(limit=60), lambda question: 3 if question.facet in flat else first_readers(question))
    whole, others = (
        find(results, "appraisal"),
        [find(results, "appraisal", c) for c in prompts.CLASSIC if c not in flat],
    )
    assert (whole.value, whole.people) == pytest.approx(np.mean([(s.value, s.people) for s in others], axis=0))
    assert whole.coverage == pytest.approx(5 / 7)
    assert "attention, effort" in whole.flags[1]


def test_one_lucky_text_does_not_exclude_zero(data):
    questions = asked(limit=120)
    lucky = next(question for question in questions if question.facet == "intensity" and question.key["writer"] == 5)
    intensity = find(scores(questions, lambda question: 5 if question is lucky else 3), "intensity")
    assert intensity.low <= 0 < intensity.value
    assert "a few texts" in intensity.flags[0]


def test_repeats_are_averaged_and_never_raise_n(data):
    def wobbly(question):
        if question.facet == "emotion":
            return (writers_own(question) + question.repeat) % 13
        return writers_own(question) + (-1) ** question.repeat * Random(question.item).random()

    emotion, *correlations = scores(asked(limit=24, repeats=2), wobbly).scores
    assert (emotion.value, emotion.n, emotion.replies["answered"]) == (0.5, 24, 48)
    assert all(score.value == pytest.approx(1) and score.n == 24 for score in correlations)


def test_too_few_texts_give_no_correlation_or_no_interval(data):
    questions = asked(limit=9)
    assert find(scores(questions[: 2 * 9], first_readers), "appraisal").value is None
    appraisal = find(scores(questions, first_readers), "appraisal")
    assert (appraisal.value is None, appraisal.low) == (False, None)


def test_the_interval_matches_fishers_and_copies_of_a_rater_do_not_narrow_it():
    truth, noise = np.random.default_rng(1).normal(size=(2, 600, 1))
    guesses = (truth + 2 * noise)[..., None]
    found = correlation.mean_r(guesses, truth)
    z = np.arctanh(np.corrcoef(guesses.ravel(), truth.ravel())[0, 1])
    assert found == pytest.approx(np.tanh(z + np.array([0, -1.96, 1.96]) / np.sqrt(597)), abs=0.01)
    assert correlation.mean_r(guesses.repeat(5, axis=2), truth) == pytest.approx(found)
