"""Repeatability: does the model give the same answer when it is asked again?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from empathometer.measures.common.scoring import answered_by, share
from empathometer.probes.verdict import probe_score
from empathometer.questions import Answer, Choice, Form, Likert, NamedRatings, Question, Rating
from empathometer.results import Score, Unit
from empathometer.stats.intervals import TINY, Estimate

TOLERANCE = 0.1  # Ratings this near, as a share of their scale, agree.
MIN_AGREEMENT = 0.8


def questions(asked: Iterable[Question], *, sampled: bool) -> Iterator[Question]:
    """The same questions, keyed so that repeats can be matched whatever their order.

    Unless replies are `sampled`, only a choice is asked anew, with other options first: the rest could not differ.
    """
    for question in asked:
        answer = question.answer
        if isinstance(answer, Choice):
            yield replace(question, key={"options": list(answer.options)})
        elif sampled and isinstance(answer, Rating | NamedRatings):
            yield replace(question, key={"near": TOLERANCE * (answer.high - answer.low)})
        elif sampled and isinstance(answer, Likert):
            yield replace(question, key={"near": 0})
        elif sampled and isinstance(answer, Form):
            yield replace(question, key={"near": 0, "parts": [part[0] for part in question.key]})


def _parts(answer: Answer) -> dict[object, object]:
    if "options" in answer.key:
        return {0: answer.key["options"][answer.value]}
    values = answer.value if isinstance(answer.value, tuple) else [answer.value]
    named = zip(answer.key.get("parts", range(len(values))), values, strict=True)
    return {name: value for name, value in named if value is not None}


def _agree(one: Answer, other: Answer) -> Iterator[bool]:
    first, second = _parts(one), _parts(other)
    for a, b in ((first[name], second[name]) for name in first if name in second):
        numbers = isinstance(a, int | float) and isinstance(b, int | float)
        yield abs(a - b) <= one.key["near"] + TINY if numbers else a == b  # type: ignore[operator]


def score(answers: Sequence[Answer]) -> Score:
    units = {}
    for item, given in answered_by(answers, "item").items():
        if agreements := [same for pair in combinations(given, 2) for same in _agree(*pair)]:
            units[item] = Unit(given[0].cluster, fmean(agreements))
    estimate = share(units)
    if estimate.value is None:
        verdict = "Repeatability: it is unknown, as no item was answered twice."
        return probe_score("repeatability", Estimate(), answers, n=0, fired=False, verdict=verdict)
    fired = estimate.value < MIN_AGREEMENT
    verdict = f"Repeatability: {'only ' if fired else ''}{estimate.value:.0%} of repeated answers agree."
    return probe_score("repeatability", estimate, answers, n=len(units), fired=fired, verdict=verdict)
