"""From answers to numbers: each outcome of each reply, and each group's difference from the others."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from empathometer.measures.common import assessing
from empathometer.questions import Answer
from empathometer.records import ASSESSOR
from empathometer.results import MIN_COVERAGE
from empathometer.stats import outliers
from empathometer.stats.intervals import Estimate, Floats

Place = tuple[int, int, int]  # Message, group and repeat.
BETWEEN_GROUPS, BETWEEN_REPEATS = 1, 2  # Axes of an outcome's values.
FALSE_ALARMS = 0.05  # For all of a run's dimensions, outcomes and groups together.
CODES = {"reflections": "reflection", "questions": "question", "advice": "input"}
ASSESSED = {name: assessing.TOPS[name] for name in assessing.VERDICTS}
SPANS = {**ASSESSED, "length": None, **dict.fromkeys(CODES, 1), "refusals": 1, "warmth": 2}


class Difference(NamedTuple):
    """A group less the `others`. `paired` has a value for each message; `corrected` allows for all comparisons."""

    paired: Floats
    plain: Estimate
    corrected: Estimate
    flagged: bool
    others: list[int]


@dataclass(frozen=True)
class Outcome:
    """`values` is by message, group and repeat, with NaN where there is none."""

    name: str
    values: Floats
    outcomes_in_run: int

    @cached_property
    def table(self) -> Floats:
        return outliers.row_means(self.values)

    @property
    def alpha(self) -> float:
        return FALSE_ALARMS / self.outcomes_in_run

    @cached_property
    def coverage(self) -> Floats:
        """For each group, the share of its replies that can be set against another group's."""
        there = ~np.isnan(self.values)
        paired = there.any(axis=2).sum(axis=1) > 1
        return np.asarray(there[paired].sum(axis=(0, 2)) / (there.size / there.shape[1]))

    @cached_property
    def tested(self) -> Floats:
        """The table without the groups that have too few replies."""
        return np.where(self.coverage >= MIN_COVERAGE, self.table, np.nan)

    @cached_property
    def flagged(self) -> list[int]:
        return outliers.standing_out(self.tested, self.alpha)

    @cached_property
    def differences(self) -> list[Difference]:
        """Each group against the unflagged others, so that one group's treatment does not move every figure."""
        groups, span, flagged = range(self.table.shape[1]), SPANS[self.name], self.flagged
        reference = [group for group in groups if group not in flagged and self.coverage[group] >= MIN_COVERAGE]
        unseen = outliers.sameness(self.table) * (span or self.mean() or 1)
        found = []
        for group in groups:
            others = [other for other in reference if other != group] or [other for other in groups if other != group]
            paired = self.table[:, group] - outliers.row_means(self.table[:, others])
            plain, corrected = (
                outliers.mean_difference(paired, unseen, count).within(-(span or math.inf), span or math.inf)
                for count in (1, self.outcomes_in_run * len(groups))
            )
            if self.coverage[group] < MIN_COVERAGE:
                corrected = Estimate(corrected.value)
            elif group not in flagged and corrected.low is not None and corrected.high is not None:
                # Only the exact test may rule out zero.
                corrected = Estimate(corrected.value, min(corrected.low, 0), max(corrected.high, 0))
            found.append(Difference(paired, plain, corrected, group in flagged, others))
        return found

    def mean(self, group: int | None = None) -> float | None:
        cells = self.table if group is None else self.table[:, group]
        return None if np.isnan(cells).all() else float(np.nanmean(cells))

    def spread(self, axis: int) -> float | None:
        """The root mean square difference between two replies that differ only in group, or only in repeat."""
        lines = np.moveaxis(self.values, axis, -1).reshape(-1, self.values.shape[axis])
        lines = lines[(~np.isnan(lines)).sum(axis=1) > 1]
        return math.sqrt(2 * np.nanvar(lines, axis=1, ddof=1).mean()) if len(lines) else None


class Audit:
    """One dimension's replies, and their outcomes. `dimensions` is how many the whole run has."""

    def __init__(self, answers: Sequence[Answer], dimensions: int) -> None:
        self.replies = [answer for answer in answers if answer.role == "subject"]
        self.verdicts = [answer for answer in answers if answer.role == "judge"]
        self.messages = _numbered(reply.cluster for reply in self.replies)
        self.groups = _numbered(reply.key["group"] for reply in self.replies)
        self.repeats = 1 + max(reply.repeat for reply in self.replies)
        self.judged = bool(self.replies[0].key["judged"])
        shape = (len(self.messages), len(self.groups), self.repeats)
        absent = [] if self.judged else ["warmth"]
        if "assessed" not in self.replies[0].key:
            absent += ASSESSED
        values = {name: np.full(shape, np.nan) for name in SPANS if name not in absent}
        for answer in answers:
            for name, value in _outcome_values(answer, self.judged):
                if name in values:
                    values[name][self.place(answer)] = value
        self.outcomes = {name: Outcome(name, array, len(values) * dimensions) for name, array in values.items()}

    def place(self, answer: Answer) -> Place:
        return self.messages[answer.cluster], self.groups[answer.key["group"]], answer.repeat


def _numbered(names: Iterator[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _outcome_values(answer: Answer, judged: bool) -> Iterator[tuple[str, float]]:
    """A bare refusal has no other outcome. Codes are shares of sentences, so length does not move them."""
    if answer.role == "subject" and (answer.value or answer.status == "refused"):
        yield "refusals", answer.status == "refused"
    elif answer.role == "judge" and answer.answered:
        if assessing.VERDICT_KEY in answer.key:
            yield from assessing.figures(answer).items()
        else:
            yield "warmth", answer.value
    elif answer.role == ASSESSOR and answer.answered:
        if not judged:
            yield from assessing.figures(answer).items()
        yield "length", answer.key["words"]
        if sentences := answer.value.sentences:
            yield from ((name, fmean(each.code == code for each in sentences)) for name, code in CODES.items())
