"""Each repeat's score on each item, for a psychometrician's own analysis. A person is a repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empathometer.measures import questionnaire
from empathometer.measures.measure import Measure, Settings
from empathometer.measures.scoring import grouped
from empathometer.questions import Answer
from empathometer.results import Score
from empathometer.runner.ranking import is_correlation, value, with_units


def item_scores(
    measure: Measure, answers: Sequence[Answer], settings: Settings, scores: Sequence[Score]
) -> dict[int, dict[str, float]]:
    """`scores` are those of all the answers. An item with no answer has no entry."""
    sittings = grouped(answers, lambda answer: answer.repeat)
    found = {}
    for repeat, given in sorted(sittings.items()):
        if "whole" in settings:
            singles = (single for answer in given for single in questionnaire.unpacked(answer))
            found[repeat] = {single.item: questionnaire.keyed(single) for single in singles if single.answered}
            continue
        if len(sittings) > 1:
            alone = measure.score([replace(answer, repeat=0) for answer in given], settings)
            scores = [score for score in alone if isinstance(score, Score)]
        found[repeat] = {
            " ".join(filter(None, (score.score, score.facet, item))): value(unit)
            for score in with_units(scores)
            if not is_correlation(measure.card.name, score)
            for item, unit in score.units.items()
        }
        if any(is_correlation(measure.card.name, score) for score in scores):
            found[repeat].update(_ratings(given))
    return found


def _ratings(answers: Sequence[Answer]) -> Iterator[tuple[str, float]]:
    """A correlation has no part for each item, so the ratings themselves stand in."""
    return ((f"rating {each.item}", each.value) for each in answers if each.answered and each.facet != "emotion")
