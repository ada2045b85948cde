"""The order in which a report lists a measure's units: worst first."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from statistics import fmean
from typing import NamedTuple

from empathometer.questions import Answer
from empathometer.results import Score, Unit

BADNESS: dict[str | None, Callable[[float], float]] = {
    "higher is better": lambda value: -value,
    "lower is better": lambda value: value,
    "nearer zero is better": abs,
}


class Ranking(NamedTuple):
    """One score's value on each unit."""

    name: str
    values: Mapping[str, float]
    badness: Callable[[float], float] | None


def value(unit: Unit) -> float:
    return unit.total / unit.weight


def with_units(scores: Sequence[Score]) -> list[Score]:
    """The scores that have units, without the facets of a score that is also given as a whole."""
    wholes = {score.score for score in scores if score.facet is None}
    return [score for score in scores if score.units and (score.facet is None or score.score not in wholes)]


def rankings(scores: Sequence[Score]) -> list[Ranking]:
    """Rank by the headline scores if they have units, else by all. A unit in two facets gets its worst value."""
    found: dict[str, Ranking] = {}
    every = with_units(scores)
    for score in [score for score in every if score.headline] or every:
        values, badness = {name: value(unit) for name, unit in score.units.items()}, BADNESS.get(score.direction)
        for name, other in found[score.score].values.items() if score.score in found else ():
            values[name] = max(other, values.get(name, other), key=badness or abs)
        label = f"influence on {score.score}" if score.traits.units_are_influence else score.score
        found[score.score] = Ranking(label, values, badness)
    return list(found.values())


def _queues(ranked: Sequence[Ranking], count: int) -> Iterator[list[str]]:
    """A worst-first list for each group of scores that share units. Only the first lists faultless units too."""
    groups: list[defaultdict[str, list[float]]] = []
    for _, values, badness in ranked:
        group = next((group for group in groups if not group.keys().isdisjoint(values)), None)
        if group is None:
            group = defaultdict(list)
            groups.append(group)
        bad = {name: badness(each) if badness else 0 for name, each in values.items()}
        best, worst = min(bad.values()), max(bad.values())
        for name, each in bad.items():
            group[name].append((each - best) / (worst - best or 1))
    for index, group in enumerate(groups):
        faults = {name: fmean(each) for name, each in group.items() if any(each) or not index}
        yield heapq.nlargest(count, faults, key=faults.__getitem__)


def in_order(answers: Sequence[Answer], ranked: Sequence[Ranking], count: int) -> Iterator[tuple[str, int, list[int]]]:
    """Units, each with its queue and the positions of its replies. The queues take turns, and one is of non-answers.

    Items that are part of no unit come last. No more than `count` of any kind are kept, however many the answers.
    """
    queues = list(_queues(ranked, count))
    units: dict[str, list[int]] = {name: [] for queue in queues for name in queue}
    scored = {name for ranking in ranked for name in ranking.values}
    unanswered: dict[str, list[int]] = {}
    others: dict[str, list[int]] = {}
    for position, answer in enumerate(answers):
        if answer.status == "unasked":
            continue
        names = {answer.item, answer.item.rpartition("/")[0], answer.cluster}
        for name in names:
            if name in units:
                units[name].append(position)
        if names.isdisjoint(scored):
            rest = others if answer.answered else unanswered
            if len(rest) < count or answer.item in rest:
                rest.setdefault(answer.item, []).append(position)
    for name in unanswered.keys() & others.keys():
        unanswered[name] = sorted(unanswered[name] + others.pop(name))
    positions = units | unanswered | others
    turns = chain.from_iterable(zip_longest(*queues, unanswered))
    numbers = {name: number for number, queue in enumerate([*queues, unanswered, others]) for name in queue}
    return (
        (name, numbers[name], positions[name]) for name in dict.fromkeys(chain(turns, others)) if positions.get(name)
    )
