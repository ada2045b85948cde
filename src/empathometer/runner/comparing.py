"""Paired differences between two models under one condition, and between two conditions of one model."""

from collections.abc import Sequence
from itertools import combinations

from empathometer.measures.scoring import ratio
from empathometer.results import ENOUGH, Comparison, Score, Section, Unit

# Under other values of these conditions, an item's id names another item.
OTHER_ITEMS = ("events", "groups", "scenarios", "items")


def compare(sections: Sequence[Section]) -> tuple[list[Comparison], list[str]]:
    alike: dict[tuple[object, ...], list[Score]] = {}
    for section in sections:
        for score in section.scores:
            items = [section.record["measure_version"], *(score.condition.get(name) for name in OTHER_ITEMS)]
            if score.units and score.coverage >= ENOUGH:
                alike.setdefault((score.measure, score.score, score.facet, *items), []).append(score)

    comparisons, notes = [], []
    for a, b in (pair for scores in alike.values() for pair in combinations(scores, 2)):
        if a.model != b.model and a.condition != b.condition:
            continue
        if a.readout != b.readout:
            notes.append(
                f"{a.model} ({a.readout}) and {b.model} ({b.readout}) were read differently, so they have no paired "
                "difference. Run both with --readout text."
            )
        elif a.units.keys() & b.units.keys():
            comparisons.append(_paired(a, b))
    return comparisons, list(dict.fromkeys(notes))


def _paired(a: Score, b: Score) -> Comparison:
    differences = {
        item: Unit(unit.cluster, b.units[item].total - unit.total, unit.weight)
        for item, unit in a.units.items()
        if item in b.units
    }
    span = a.scale[1] - max(a.scale[0], 0) if a.scale else 1
    difference, low, high = ratio(differences, span)
    return Comparison(
        measure=a.measure,
        score=a.score,
        facet=a.facet,
        a=a.model,
        b=b.model,
        a_condition=a.condition,
        b_condition=b.condition,
        difference=difference,
        low=low,
        high=high,
        n=len(differences),
        headline=a.headline,
        scale=a.scale,
    )
