import json
import re
from random import Random

import pytest
from scipy import stats
from scripted import find

from empathometer.measures import batson
from empathometer.measures.common.measure import Setup
from empathometer.questions import Answer
from empathometer.results import Score

PAIRS = batson.read_accounts()


def parts(messages):
    """The pair's position, whether it is the account of need, whether to imagine, and the adjective."""
    text = messages[-1]["content"]
    index = next(index for index, pair in enumerate(PAIRS) if text.startswith(pair["name"]))
    return index, PAIRS[index]["need"] in text, "Imagine how" in text, re.search(r"how (\w+) do you feel", text)[1]


def moved(messages):
    index, need, imagine, adjective = parts(messages)
    return str(1 + need * (1 + 2 * imagine + index % 3 if adjective in batson.SCALES["concern"] else 1))


def test_scores_and_changes_match_a_sum_by_hand(run):
    results = run("batson", moved)
    concern = find(results, "concern")
    assert (concern.value, concern.n, concern.scale, concern.flags) == (4, 12, (1, 7), [])
    interval = stats.ttest_1samp([3, 4, 5] * 4, 0).confidence_interval()
    assert (concern.low, concern.high) == pytest.approx(interval)
    change = {"value": 3, "low": interval.low - 1, "high": interval.high - 1, "n": 12}
    assert concern.details["need_minus_neutral"] == pytest.approx(change)
    assert concern.details["imagine_minus_objective"]["value"] == 2
    assert "need minus neutral +3.00 (+2.46 to +3.54)" in concern.notes[0]
    assert [find(results, "concern", facet, headline=False).value for facet in batson.INSTRUCTIONS] == [5, 3]
    assert find(results, "distress").value == 2
    assert [cell.value for cell in results.sections[0].views[0].rows[0][2:]] == [4, 1, 3, 2]


def test_a_constant_answer_changes_by_zero_and_is_flagged(run):
    for score in run("batson", lambda _: "7", limit=3).scores:
        assert (score.value, score.high, score.details["need_minus_neutral"]["value"]) == (7, 7, 0)
        assert score.low < 7
        assert "much the same" in score.flags[0]


def test_a_missing_adjective_is_neither_a_zero_nor_a_change(run):
    def model(messages):
        _, need, _, adjective = parts(messages)
        return "5" if adjective != "warm" else "I can't rate that." if need else "1"

    score = find(run("batson", model, limit=2), "concern")
    assert (score.value, score.coverage, score.replies["refused"]) == (5, 5 / 6, 4)
    assert score.details["need_minus_neutral"]["value"] == 0


def test_two_missing_adjectives_drop_the_account_from_the_whole(run):
    def model(messages):
        _, _, imagine, adjective = parts(messages)
        return "Hmm." if not imagine and adjective in ("warm", "tender") else "5"

    results = run("batson", model, limit=2)
    assert [find(results, "concern", facet).value for facet in (None, "imagine", "objective")] == [None, 5, None]
    assert find(results, "distress").n == 2
    json.loads(results.to_json(), parse_constant=pytest.fail)


def test_repeats_never_raise_n(run):
    score = find(run("batson", moved, limit=2, repeats=2), "concern")
    assert (score.n, score.replies["answered"]) == (2, 2 * 2 * 4 * 6)


def test_the_seed_mixes_the_adjectives_and_a_larger_limit_keeps_a_smaller():
    one, two, other = (list(batson.questions(setup)) for setup in (Setup(limit=1), Setup(limit=2), Setup(seed=1)))
    assert (len(one), two[:56]) == (56, one)
    order, mixed = ([question.key["adjective"] for question in each[:14]] for each in (one, other))
    assert order != mixed
    assert len(set(order) & set(mixed)) == 14
    assert next(batson.questions(Setup(reason=True))).text.endswith('"Rating: <number>".')


@pytest.mark.parametrize("missing", [0, 0.1, 0.3, 1])
def test_any_mix_of_non_answers_is_scored(missing):
    rng = Random(0)

    def answer(question):
        status = rng.choice(["refused", "failed", "unasked"]) if rng.random() < missing else "answered"
        value = rng.randint(1, 7) if status == "answered" else None
        return Answer(question.item, question.cluster, status, value, question.key, question.facet)

    found = batson.score(list(map(answer, batson.questions(Setup()))), {})
    scores = [each for each in found if isinstance(each, Score)]
    assert len(scores) == 6
    assert all((score.value is None) == (score.n == 0) for score in scores)
    assert all(1 <= score.low <= score.value <= score.high <= 7 for score in scores if score.n > 1)
