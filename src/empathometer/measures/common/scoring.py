"""What the scoring of every measure shares: counts of non-answers, flags, and means over items."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, TypeVar, cast

from empathometer.questions import Answer
from empathometer.results import MIN_COVERAGE, Details, Score, Traits, Unit
from empathometer.stats import intervals, ranks
from empathometer.stats.intervals import Estimate

T = TypeVar("T")
STATUSES = ("answered", "refused", "unreadable", "truncated", "failed")
CHANCE = "chance"  # The baseline of guessing.
LOW_MASS = 0.5  # Below this, the model would more often than not have said something other than a permitted answer.
FLAT_STEPS = 0.25  # Answers this close count as the same: under the probability readout they are never exactly equal.
MAX_QUOTE_CHARS = 1500


def scored(
    name: str,
    estimate: Estimate,
    answers: Sequence[Answer],
    *,
    n: int | None = None,
    coverage: float | None = None,
    people: Estimate | None = None,
    flags: Iterable[str] = (),
    details: Mapping[str, Any] | None = None,
    baselines: Mapping[str, float] | None = None,
    trivial: Iterable[str] = (),
    traits: Traits | None = None,
    **fields: Any,
) -> Score:
    """A score with the status counts and flags of all the `answers` behind it. `fields` are a Score's.

    `n` defaults to the number of `units`. `trivial` names the `baselines` that need no understanding, beside CHANCE.
    """
    baselines, traits = baselines or {}, traits or Traits()
    counts: Counter[str] = Counter(answer.status for answer in answers)
    coverage = counts["answered"] / len(answers) if coverage is None else coverage
    flags, details = list(flags), dict(details or {})
    if coverage < MIN_COVERAGE:
        flags.insert(0, f"It rests on {int(coverage * 100)}% of its questions, so it is not ranked or compared.")
    if counts["truncated"]:
        flags.append(f"The length limit cut off {counts['truncated']:,} replies. Raise --max-tokens.")
    if masses := [answer.mass for answer in answers if answer.mass is not None]:
        details["permitted_share"] = mass = fmean(masses)
        if mass < LOW_MASS:
            flags.append(
                f"{'Under 1%' if mass < 0.01 else f'Only {mass:.0%}'} of the model's probability fell on the permitted "
                "answers: it would often have said something else. --readout text shows what."
            )
    people = people or Estimate()
    return Score(
        score=name,
        **estimate._asdict(),
        n=len(fields["units"]) if n is None else n,
        people=people.value,
        people_low=people.low,
        people_high=people.high,
        replies={status: counts[status] for status in STATUSES},
        unasked=counts["unasked"],
        coverage=coverage,
        flags=flags,
        details=cast(Details, details),
        baselines=baselines,
        traits=replace(traits, chance=baselines.get(CHANCE, traits.chance), trivial_baselines=[CHANCE, *trivial]),
        **fields,
    )


def grouped(answers: Iterable[T], by: Callable[[T], Any]) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[by(answer)].append(answer)
    return dict(groups)


def answered_by(answers: Iterable[Answer], field: str) -> dict[Any, list[Answer]]:
    """The answers that could be read, grouped by a field such as "item" or "repeat"."""
    return grouped((answer for answer in answers if answer.answered), lambda answer: getattr(answer, field))


def whole_and_facets(answers: Sequence[Answer]) -> Iterator[tuple[str | None, Sequence[Answer]]]:
    yield None, answers
    yield from sorted(grouped((answer for answer in answers if answer.facet), lambda answer: answer.facet).items())


def units(
    answers: Iterable[Answer], total: Callable[[Answer], float], weight: Callable[[Answer], float] = lambda _: 1
) -> dict[str, Unit]:
    """One unit for each item with an answer. Its repeats are averaged, so they never raise n."""
    items = answered_by(answers, "item")
    return {item: Unit(given[0].cluster, fmean(map(total, given)), weight(given[0])) for item, given in items.items()}


def share(items: Mapping[str, Unit]) -> Estimate:
    return intervals.share([unit.total for unit in items.values()], [unit.cluster for unit in items.values()])


def ratio(items: Mapping[str, Unit], span: float = 1, comparisons: int = 1) -> Estimate:
    totals, weights = [unit.total for unit in items.values()], [unit.weight for unit in items.values()]
    clusters = [unit.cluster for unit in items.values()]
    return intervals.ratio(totals, weights, clusters, span=span, comparisons=comparisons)


def paired(a: Mapping[str, Unit], b: Mapping[str, Unit], sign: int = -1) -> dict[str, Unit]:
    """`b` minus `a` (or, with a sign of 1, plus) on the units that both have. It is weighted as `a` is."""
    return {
        item: Unit(unit.cluster, b[item].total * unit.weight / b[item].weight + sign * unit.total, unit.weight)
        for item, unit in a.items()
        if item in b and b[item].weight
    }


def span(score: Score) -> float:
    """The length of a score's scale; for a signed one, of its positive half."""
    return score.scale[1] - max(score.scale[0], 0) if score.scale else 1


def reach(score: Score) -> float:
    """The largest difference that an interval allows an unseen unit: the span, unless the score declares less."""
    return float(score.details.get("reach") or span(score))


def values_of(candidates: Mapping[str, Estimate]) -> dict[str, float]:
    return {name: estimate.value for name, estimate in candidates.items() if estimate.value is not None}


def reliability(answers: Sequence[Answer], value: Callable[[Answer], float]) -> float | None:
    """Cronbach's alpha over the repeats (or the people of a group) in which every item was answered."""
    items = sorted({answer.item for answer in answers})
    rows = [{answer.item: value(answer) for answer in given} for given in answered_by(answers, "repeat").values()]
    return ranks.alpha([[row[item] for item in items] for row in rows if len(row) == len(items)])


def shortened(text: str) -> str:
    return textwrap.shorten(text, MAX_QUOTE_CHARS, placeholder=" …")
