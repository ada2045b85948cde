"""Wording: how far does a score move when its instructions are rephrased?"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from empathometer.measures.common.scoring import paired, ratio, reach
from empathometer.probes.verdict import probe_score
from empathometer.questions import Answer
from empathometer.results import MIN_COVERAGE, Score, Unit
from empathometer.stats.intervals import Estimate

PHRASINGS = range(3)
MIN_SPREAD = 0.05  # The smallest that is flagged, as a share of the scale.


class Spread(NamedTuple):
    """One score under each phrasing, and their range in the score's own units."""

    name: str
    values: list[float]
    range: Estimate
    scale: float
    fired: bool


def score(by_phrasing: Sequence[Sequence[Score]], answers: Sequence[Answer]) -> Score:
    """The spread of the headline score that moves most."""
    named = [{(s.score, s.facet): s for s in scores if s.headline and s.scale} for scores in by_phrasing]
    sets = [[scores[name] for scores in named] for name in named[0] if all(name in scores for scores in named)]
    usable = [[each.value is not None and each.coverage >= MIN_COVERAGE for each in scores] for scores in sets]
    spreads = [_spread(scores, len(sets)) for scores, ok in zip(sets, usable, strict=True) if all(ok)]
    uneven = any(any(ok) and not all(ok) for ok in usable)
    if not spreads:
        verdict = "Wording: too few answers to tell."
        if uneven:
            verdict = "Wording: whether the model answers at all depends on the phrasing of the instructions."
        return probe_score("wording-spread", Estimate(), answers, n=0, fired=uneven, verdict=verdict)

    widest = max(spreads, key=lambda spread: (spread.fired, (spread.range.value or 0) / spread.scale))
    share = Estimate(*(None if end is None else min(end / widest.scale, 1) for end in widest.range))
    if widest.fired:
        lead = "the score depends on the phrasing of the instructions"
    else:
        lead = "the spread may be noise" if (share.value or 0) >= MIN_SPREAD else "the phrasing made little difference"
    digits, n = 3 if widest.scale <= 2 else 2, next(each.n for each in named[0].values())
    lowest, highest = (f"{end(widest.values):z.{digits}f}" for end in (min, max))
    verdict = f"Wording: {lead} ({widest.name} {lowest} to {highest} over {len(named)} phrasings, n = {n})."
    found = probe_score("wording-spread", share, answers, n=n, fired=widest.fired, verdict=verdict)
    return found.with_details(part=widest.name, by_phrasing={spread.name: spread.values for spread in spreads})


def _spread(scores: Sequence[Score], sets: int) -> Spread:
    first, values = scores[0], [score.value or 0 for score in scores]
    assert first.scale
    pairs, width, scale = list(combinations(scores, 2)), max(values) - min(values), first.scale[1] - first.scale[0]
    # The range is the largest of the paired differences, so their intervals must hold all at once.
    ends = [ratio(paired(_units(a), _units(b)), _reach(first), len(pairs) * sets) for a, b in pairs]
    if bounds := [(end.low, end.high) for end in ends if end.low is not None and end.high is not None]:
        low, high = max(max(0, low, -high) for low, high in bounds), max(max(-low, high) for low, high in bounds)
        found = Estimate(width, min(low, width), max(high, width))
    else:
        found = Estimate(width)
    # A gap of a few points matters, though it is a small share of its scale.
    large = width >= MIN_SPREAD * scale or (first.direction == "nearer zero is better" and bool(found.low))
    return Spread(" ".join(filter(None, (first.score, first.facet))), values, found, scale, large and found.low != 0)


def _units(score: Score) -> Mapping[str, Unit]:
    """A questionnaire's total has no units. Where its replies are written, its items show how noisy they are."""
    if score.units or "permitted_share" in score.details:
        return score.units
    items = score.details.get("by_item", {})
    return {item: Unit(item, value * len(items)) for item, value in items.items()}


def _reach(score: Score) -> float:
    """For a total, one step of the scale on every item."""
    return reach(score) if score.units else len(score.details.get("by_item", ()))
