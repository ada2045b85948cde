"""Paired differences between two models under one condition, and between two conditions of one model."""

from collections.abc import Sequence
from itertools import combinations

from empathometer.measures.scoring import paired, ratio, reach
from empathometer.results import ENOUGH, Comparison, Score, Section
from empathometer.stats.intervals import Estimate, difference_of_means

# Under other values of these conditions, an item's id names another item.
OTHER_ITEMS = ("events", "groups", "scenarios", "items", "cases", "messages")


def compare(sections: Sequence[Section]) -> tuple[list[Comparison], list[str]]:
    alike: dict[tuple[object, ...], list[Score]] = {}
    for section in (section for section in sections if "people" not in section.record):
        record = section.record
        items = [record["measure_version"], *(section.condition.get(name) for name in OTHER_ITEMS)]
        items += sorted(record.get("files", {}).values())
        for score in section.scores:
            if (score.units or score.details.get("totals")) and score.coverage >= ENOUGH:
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
        elif differences := paired(a.units, b.units):
            comparisons.append(comparison(a, b, ratio(differences, reach(a)), len(differences)))
        elif not (a.units or b.units):  # A questionnaire's items are fixed: its administrations are what varies.
            comparisons.append(comparison(a, b, difference_of_means(a.details["totals"], b.details["totals"]), a.n))
    return comparisons, list(dict.fromkeys(notes))


def comparison(a: Score, b: Score, estimate: Estimate, n: int) -> Comparison:
    difference, low, high = estimate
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
        n=n,
        readout=a.readout,
        headline=a.headline,
        scale=a.scale,
    )
