"""Each repeat's score on each item, for a psychometrician's own analysis. A person is a repeat."""

from collections.abc import Sequence
from dataclasses import replace

from empathometer.analysis.worst_first import value, with_units
from empathometer.measures.common.measure import Measure, Settings
from empathometer.measures.common.scoring import grouped
from empathometer.questions import Answer
from empathometer.results import Score


def by_repeat(
    measure: Measure, answers: Sequence[Answer], settings: Settings, scores: Sequence[Score]
) -> dict[int, dict[str, float]]:
    """`scores` are those of all the answers. An item with no answer has no entry."""
    repeats = grouped(answers, lambda answer: answer.repeat)
    found = {}
    for repeat, given in sorted(repeats.items()):
        own = scores
        if len(repeats) > 1 and any(score.units for score in scores):
            alone = measure.score([replace(answer, repeat=0) for answer in given], settings)
            own = [score for score in alone if isinstance(score, Score)]
        found[repeat] = {
            " ".join(filter(None, (score.score, score.facet, item))): value(unit)
            for score in with_units(own)
            if not score.traits.units_are_influence
            for item, unit in score.units.items()
        } | {**measure.item_values(given)}
    return found
