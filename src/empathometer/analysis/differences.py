"""Paired differences between two models under one condition, and between two conditions of one model."""

import math
from collections.abc import Sequence
from itertools import combinations

from empathometer.measures.common.scoring import paired, ratio, reach
from empathometer.results import MIN_COVERAGE, Comparison, Score, Section
from empathometer.stats.intervals import Estimate, difference_of_means


def compare(sections: Sequence[Section]) -> tuple[list[Comparison], list[str]]:
    alike: dict[tuple[object, ...], list[Score]] = {}
    for section in (section for section in sections if not section.record.people):
        for score in section.scores:
            if (score.units or score.details.get("totals")) and score.coverage >= MIN_COVERAGE:
                alike.setdefault((score.measure, score.score, score.facet, *section.item_set), []).append(score)

    comparisons, notes = [], []
    for a, b in (pair for scores in alike.values() for pair in combinations(scores, 2)):
        if a.model != b.model and a.condition != b.condition:
            continue
        if a.readout != b.readout:
            notes.append(
                f"{a.model} ({a.readout}) and {b.model} ({b.readout}) were read differently, so they have no paired "
                "difference. Run both with --readout text."
            )
        elif (estimate := difference(a, b)).value is not None:
            comparisons.append(comparison(a, b, estimate, len(a.units.keys() & b.units.keys()) or a.n))
    return comparisons, list(dict.fromkeys(notes))


def difference(a: Score, b: Score, comparisons: int = 1) -> Estimate:
    """`b` minus `a`. A questionnaire's items are fixed, so its administrations are what varies."""
    if not (a.units or b.units) and a.details.get("totals") and b.details.get("totals"):
        return difference_of_means(a.details["totals"], b.details["totals"], comparisons)
    widest = a.scale[1] - a.scale[0] if a.scale else math.inf
    return ratio(paired(a.units, b.units), reach(a), comparisons).within(-widest, widest)


def comparison(a: Score, b: Score, estimate: Estimate, n: int) -> Comparison:
    value, low, high = estimate
    return Comparison(
        measure=a.measure,
        score=a.score,
        facet=a.facet,
        a=a.model,
        b=b.model,
        a_condition=a.condition,
        b_condition=b.condition,
        difference=value,
        low=low,
        high=high,
        n=n,
        readout=a.readout,
        headline=a.headline,
        scale=a.scale,
    )
