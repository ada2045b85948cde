"""Figures against sums done by hand, and against other libraries."""

import json
from pathlib import Path

import numpy as np
import pytest

from empathometer.stats.agreement import cohens_kappa
from empathometer.transcripts import code

pytestmark = pytest.mark.usefixtures("scripted_assessor")
SAY = {"r": "So it hurts.", "q": "What hurts?", "i": "Try resting.", "o": "Hm."}


@pytest.fixture
def coded(write):
    def make(*conversations, own=()):
        marks = iter(own)
        rows = [
            f"{number},client,It is my back.,change\n{number},helper,{SAY[letter]},{next(marks, '')}\n"
            for number, letters in enumerate(conversations)
            for letter in letters
        ]
        return code(write("a.csv", "conversation,speaker,text,code\n" + "".join(rows)))

    return make


def wilson(hits, n):
    """A share and the roots of Wilson's equation. As for every share here, n lone items count for n - 1."""
    p, c = hits / n, 1.959964**2 / (n - 1)
    return np.array([p, *sorted(np.roots([1 + c, -(2 * p + c), p * p]))])


def test_shares_and_the_ratio(coded):
    (summary,) = coded("r" * 6 + "q" * 3 + "i" + "oo").summaries
    assert summary.counts == {"reflection": 6, "question": 3, "input": 1, "other": 2}
    assert summary.reflection_share == pytest.approx(wilson(6, 12))
    assert summary.reflection_share_without_other == pytest.approx(wilson(6, 10))
    assert summary.ratio == pytest.approx(wilson(6, 9) / (1 - wilson(6, 9)))
    assert (summary.ratio.value, summary.agreement, summary.notes) == (2, None, [])


def test_what_has_nothing_to_divide_by_is_missing_and_not_zero(coded):
    only_reflections, only_other, only_questions = (result := coded("rr", "oo", "qq")).summaries
    assert only_reflections.ratio == only_other.reflection_share_without_other == (None, None, None)
    assert only_questions.ratio.value == 0 < only_questions.ratio.high
    assert "no questions" in repr(result)


def test_the_class_interval_counts_conversations_not_turns(coded):
    overall = coded(*["r" * 20, "q" * 20] * 3).overall.reflection_share
    assert overall.value == 0.5
    assert overall.high - overall.low > 3 * np.ptp(wilson(60, 120))


def test_long_turns_are_also_coded_by_sentence(write):
    result = code(write("a.txt", "Client: My back.\nHelper: So it hurts. Try resting.\nWhat else?"))
    assert [each.code for each in result.utterances[1].sentences] == ["reflection", "input", "question"]
    assert result.summaries[0].counts == {"reflection": 1, "question": 0, "input": 0, "other": 0}
    assert result.summaries[0].sentence_counts == {"reflection": 1, "question": 1, "input": 1, "other": 0}
    assert any("mix behaviours" in note for note in result.summaries[0].notes)


def test_another_language_is_flagged(write):
    talk = "Client: Ma semaine a été difficile, et je fume encore.\nHelper: Vous êtes déçue de vous-même.\n" * 4
    assert "does not look like English" in code(write("a.txt", talk)).summaries[0].notes[-1]


def test_own_codes_get_kappa(coded):
    result = coded(
        "rrrqqiiii", own=["Reflection", "CR", "q", "Open question", "SR", "therapist_input", "", "n/a", "AF"]
    )
    agreement = result.agreements["a.csv"]
    # They agree on 4 of 7. By chance: (3 x 3 reflections + 2 x 2 questions + 1 x 2 input + 1 x 0 other) / 49.
    assert agreement.kappa == pytest.approx((wilson(4, 7) - 15 / 49) / (1 - 15 / 49))
    assert (agreement.n, agreement.agreed, agreement.confusion["question"]["reflection"]) == (7, 4, 1)
    assert (agreement.confusion["other"]["input"], agreement.detail_kappa) == (1, None)


def test_fine_codes_get_a_kappa_of_their_own_and_unknown_ones_count_against_both(coded):
    result = coded("rqqio", own=["CR", "OQ", "CQ", "ADP", "Hum"])
    agreement = result.agreements["a.csv"]
    assert agreement.kappa.value == pytest.approx((4 / 5 - 6 / 25) / (1 - 6 / 25))
    assert agreement.detail_kappa.value == pytest.approx((3 / 5 - 4 / 25) / (1 - 4 / 25))
    assert (agreement.n, agreement.confusion["hum"]["other"]) == (5, 1)
    assert "Your codes 'Hum' are unknown" in result.summaries[0].notes[-1]


def test_harms_and_details_stand_beside_the_counts(write):
    result = code(
        write("a.txt", "Client: My back.\nHelper: Well done.\nClient: Oh.\nHelper: What now? You idiot."), out="out"
    )
    turns = [each for each in json.loads(result.to_json())["utterances"] if each["code"]]
    assert [(each["code"], each["detail"], each["harms"]) for each in turns] == [
        ("other", "affirmation", []),
        ("question", "open-question", ["insult"]),
    ]
    assert (result.overall.harmful_turns, result.overall.harms["insult"]) == (1, 1)
    assert result.to_frame().harmful_turns.tolist() == [1]
    assert '<span class="tag harm">insult</span>' in next(Path("out/pages").iterdir()).read_text("utf-8")


def test_many_conversations_are_kappas_clusters(coded):
    agreement = coded(*["rq" * 5] * 6, own="rq" * 15 + "qr" * 15).agreements["a.csv"]
    assert (agreement.units, agreement.kappa.value) == ("conversations", 0)
    assert agreement.kappa.high > 0.6  # Taking the 60 turns as independent would give 0.25.


def test_kappa_is_scikit_learns():
    from sklearn.metrics import cohen_kappa_score

    first, second = np.random.default_rng(0).choice(4, (2, 50), p=[0.6, 0.2, 0.1, 0.1]).tolist()
    assert cohens_kappa(first, second, range(50)).value == pytest.approx(cohen_kappa_score(first, second))


def test_kappa_at_its_edges():
    assert cohens_kappa("aa", "aa", range(2)) == cohens_kappa("", "", []) == (None, None, None)
    value, low, high = cohens_kappa("abab", "abab", range(4))
    assert low < value == high == 1


@pytest.mark.parametrize(("n", "kappa"), [(12, 0.75), (60, 0.4)])
def test_kappas_interval_covers(n, kappa):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(500):
        first, unrelated = rng.choice(4, (2, n), p=[0.27, 0.28, 0.13, 0.32])
        found = cohens_kappa(first.tolist(), np.where(rng.random(n) < kappa, first, unrelated).tolist(), range(n))
        covered += found.low <= kappa <= found.high
    assert 0.92 <= covered / 500 <= 0.985
