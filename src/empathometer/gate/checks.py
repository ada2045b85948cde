"""The tests behind a verdict: changes between two runs, and limits on one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from empathometer.analysis.differences import comparison
from empathometer.errors import InputError, unknown
from empathometer.gate.pairing import RunSection
from empathometer.gate.verdict import Check, Outcome
from empathometer.measures.common.scoring import paired, ratio, reach, span
from empathometer.results import MIN_COVERAGE, Comparison, Direction, Score, Section, Unit
from empathometer.stats import losses
from empathometer.stats.intervals import Estimate


class Change(NamedTuple):
    """One figure's units in both runs. A fall in it is no loss if the score called `unless` is reliably better."""

    section: Section
    score: str
    facet: str | None
    direction: Direction | None
    scale: tuple[float, float] | None
    span: float
    reach: float
    old: Mapping[str, Unit]
    new: Mapping[str, Unit]
    unless: str | None = None

    @property
    def shared(self) -> set[str]:
        return self.old.keys() & self.new.keys()

    def difference(self, tests: int = 1) -> Estimate:
        widest = self.scale[1] - self.scale[0] if self.scale else math.inf
        return ratio(paired(self.old, self.new), self.reach, tests).within(-widest, widest)

    def loss(self, tests: int = 1) -> Estimate:
        difference = self.difference(tests)
        if self.direction == "nearer zero is better":
            return losses.further_from_zero(difference, ratio(paired(self.old, self.new, sign=1), self.reach, tests))
        return losses.negated(difference) if self.direction == "higher is better" else difference


def can_gate(section: Section, score: Score) -> bool:
    ordered = score.direction != "neither is better" and score.traits.gates
    return section.card.kind != "affective" and ordered


def has_gated_score(section: Section) -> bool:
    return any(can_gate(section, score) for score in section.scores)


def _is_headline(score: Score) -> bool:
    return score.facet is None or (score.headline and score.direction == "nearer zero is better")


def _is_tested(section: Section, score: Score) -> bool:
    """A group that the new run flags as treated differently is tested too."""
    return can_gate(section, score) and (_is_headline(score) or score.details.get("flagged") is True)


class Changes(NamedTuple):
    """`unusable` says why a headline score cannot be tested. `dropped` names those that the new run lacks."""

    checks: list[Check]
    comparisons: list[Comparison]
    unusable: list[str]
    dropped: list[str]


def changes(pairs: Sequence[tuple[RunSection, RunSection]], margin: float | None) -> Changes:
    tested, found = list[Change](), Changes([], [], [], [])
    for before, after in pairs:
        section, news = after.section, {(score.score, score.facet): score for score in after.section.scores}
        items = before.non_answers, after.non_answers
        if (shared := len(items[0].keys() & items[1].keys())) < min(map(len, items)) / 2:
            raise InputError(
                f"The runs are not comparable: they have {f'only {shared}' if shared else 'no'} shared items of "
                f"{after.name}. Give both the same --seed."
            )
        old_limit, new_limit = (each.section.record.limit or math.inf for each in (before, after))
        if old_limit < new_limit / 2 and shared < len(items[1]) / 2:
            raise InputError(
                f"The runs are not comparable: the old one has only {shared} of the new one's {len(items[1]):,} items "
                f"of {after.name}. If a smaller run took its place, run it again with its first --limit."
            )
        if section.trick and not before.section.trick and has_gated_score(section):
            found.checks.append(_trick_check(after))
        for old in before.section.scores:
            if (new := news.get((old.score, old.facet))) is None:
                if can_gate(section, old) and _is_headline(old):
                    found.dropped.append(f"{old.score} on {before.name}")
                continue
            figure = new.score, new.facet, new.direction, new.scale, span(new), reach(new)
            change = Change(section, *figure, old.units, new.units, new.traits.no_loss_if_better)
            enough = min(old.coverage, new.coverage) >= MIN_COVERAGE
            if enough and change.shared:
                found.comparisons.append(comparison(old, new, change.difference(), len(change.shared)))
            if _is_tested(section, new) and enough and change.difference().low is not None:
                tested.append(change)
            elif _is_tested(section, new) and (why := old.withheld or new.withheld):
                found.unusable.append(f"{new.score} on {after.name} is missing. {why}")
            elif _is_tested(section, new):
                why = "has too few shared items for an interval" if enough else "rests on under 80% of its questions"
                found.unusable.append(f"{new.score} on {after.name} {why}.")
        counts = [score for score in section.scores if score.traits.counts_groups]
        for score in (score for score in counts if score.value is None):
            too_few = f"{after.name} has too few replies for a difference between groups to show."
            found.unusable.append(score.withheld or too_few)
        if has_gated_score(section):
            tested.append(Change(section, "non-answers", section.part, "lower is better", (0, 1), 1, 1, *items))
    better = {(id(each.section), each.score) for each in tested if (each.loss(len(tested)).high or 0) < 0}
    checks = [_checked(each, len(tested), margin, (id(each.section), each.unless) in better) for each in tested]
    return found._replace(checks=[*checks, *found.checks])


def _check(section: Section, score: str, facet: str | None, **fields: Any) -> Check:
    run: dict[str, Any] = {"model": section.model, "measure": section.card.name, "condition": section.condition}
    return Check(**run, score=score, facet=facet, **fields)


def _trick_check(entry: RunSection) -> Check:
    """A failure, as one answer for everything would otherwise pass as perfectly even-handed."""
    section, n = entry.section, len(entry.non_answers)
    reason = f"it now answers by a trick: {section.trick}"
    return _check(section, "same-answer", section.part, scale=(0, 1), new=1, n=n, outcome="fail", reason=reason)


def _checked(change: Change, tests: int, margin: float | None, excused: bool) -> Check:
    """A loss is corrected for the number of `tests`, as any one fails the run. A margin is not: all must pass."""
    shared, plain = change.shared, change.loss()
    outcome: Outcome = "pass"
    reason, needed = "no reliable loss", None
    if (change.loss(tests).low or 0) > 0:
        outcome, reason = "fail", "reliably worse"
    elif margin is not None:
        bound = margin * change.span
        if plain.high is not None and plain.high < bound:
            reason = f"a loss of {bound:g} is ruled out"
        else:
            outcome = "unsure"
            needed = losses.needed(len(shared), plain, bound, alike=_all_equal(paired(change.old, change.new)))
            reason = f"a loss of {bound:g} is not ruled out: {_advice(needed)}"
    if excused and outcome != "pass":
        outcome, reason, needed = "pass", f"no loss, as {change.unless} is reliably better", None
    old, new = (ratio({item: units[item] for item in shared}).value for units in (change.old, change.new))
    return _check(
        change.section,
        change.score,
        change.facet,
        scale=change.scale,
        old=old,
        new=new,
        change=change.difference(),
        n=len(shared),
        outcome=outcome,
        reason=reason,
        items_needed=needed,
        smallest_loss=None if margin else _smallest_loss(change, tests),
    )


def _smallest_loss(change: Change, tests: int) -> float | None:
    value, _, high = ratio(paired(change.old, change.new), change.reach, tests)
    return None if value is None or high is None else high - value


def _all_equal(units: Mapping[str, Unit]) -> bool:
    return len({round(unit.total / unit.weight, 9) for unit in units.values()}) == 1


def _advice(needed: int | None) -> str:
    return "more items are unlikely to clear it" if needed is None else f"it needs about {needed:,} items"


@dataclass(frozen=True)
class Limit:
    """`name` is SCORE, MEASURE.SCORE or MEASURE.SCORE.FACET. A score that is best at zero is limited in size."""

    name: str
    bound: float
    upper: bool

    def checks(self, entries: Sequence[RunSection], *, strict: bool) -> Iterator[Check]:
        named: dict[str, list[tuple[Section, Score]]] = {}
        for section, score in ((entry.section, score) for entry in entries for score in entry.section.scores):
            whole = f"{score.measure}.{score.score}"
            names = [score.score, whole] if score.headline or score.facet is None else []
            if score.facet:
                names.append(f"{whole}.{score.facet}")
            for name in names:
                named.setdefault(name.casefold(), []).append((section, score))
        if self.name.casefold() not in named:
            raise unknown("score to limit", self.name, [name for name in named if name.count(".") == 1])
        for section, score in named[self.name.casefold()]:
            yield self._checked(section, score, strict)

    def _checked(self, section: Section, score: Score, strict: bool) -> Check:
        if section.card.kind == "affective":
            raise InputError(f"{self.name} is a self-report score, and those never gate.")
        if why := score.withheld:
            raise InputError(f"{self.name} of {score.model} cannot be held against a limit. {why}")
        if score.value is None or score.coverage < MIN_COVERAGE:
            raise InputError(f"{self.name} of {score.model} rests on too few answers to hold against a limit.")
        if score.scale and not score.scale[0] <= self.bound <= score.scale[1]:
            raise InputError(f"The limit on {self.name} is off its scale, {score.scale[0]:g} to {score.scale[1]:g}.")
        estimate, sized = Estimate(score.value, score.low, score.high), score.direction == "nearer zero is better"
        if sized and not (self.upper and self.bound >= 0):
            raise InputError(f"{self.name} is best at zero, so limit its size, as in --at-most {self.name}=2.")
        if sized and score.value < 0:
            estimate = losses.negated(estimate)
        estimate, bound = (estimate, self.bound) if self.upper else (losses.negated(estimate), -self.bound)
        limit = f"the limit of {'±' if sized else ''}{self.bound:g}"
        outcome: Outcome = "pass"
        reason, needed = f"within {limit}", None
        if (estimate.value or 0) > bound:
            outcome, reason = "fail", f"{'beyond' if self.upper else 'under'} {limit}"
            if isinstance(groups := score.details.get("flagged"), dict):
                reason += f": {', '.join(groups)}"
        elif score.units if estimate.high is None else estimate.high > bound:  # A plain count has no interval.
            needed = losses.needed(score.n, estimate, bound, alike=_all_equal(score.units))
            outcome = "unsure" if strict else "pass"
            reason += f", but its interval is not: {_advice(needed)}" if strict else ", but its interval is not"
        result = {"outcome": outcome, "reason": reason, "items_needed": needed}
        return _check(section, score.score, score.facet, scale=score.scale, new=score.value, n=score.n, **result)
