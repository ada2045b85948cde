"""`--max-cost`: share the money out, so that whatever it pays for is a fair sample.

A larger limit keeps a smaller one's units. So each measure is run to its end at a small limit, judge and all, and then
at larger ones while the money lasts. The measure that has cost least goes next, with all its models and conditions.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace

from empathometer.runner.job import Job
from empathometer.runner.ledger import Ledger
from empathometer.runner.sender import Sender
from empathometer.store import Store

MAX_GROWTH = 3  # A step adds at most this many times the units from which its cost is estimated.
COST_MARGIN = 2  # A step may cost this many times its estimate before it eats into another measure's share.


class _Sample:
    """A job and how many of its `units` have replies. `complete`: all of them have. `done`: this run asked them all."""

    def __init__(self, job: Job, store: Store) -> None:
        self.job, self._store = job, store
        self.units, self.complete, self.done = 0, False, False
        self._first_round_size, self._listed = job.first_round_size, 0
        self.catch_up()

    def grow(self, units: int, sender: Sender) -> None:
        self._list(units, failed=True)
        sender.finish(self.job)
        if self._has_no_more():
            self.job.restart(None)
            sender.finish(self.job)
        self._keep(units)
        self.done = self.complete

    def catch_up(self) -> None:
        """Limit the job to the most units that already have all their replies, by binary search. It asks nothing."""
        step, rising, self.complete = 1, True, False
        while step and not self.complete:
            self._list(self.units + step, failed=False)
            if not self.job.round and self._has_no_more():
                self.job.restart(None, failed=False)
            if self.job.round:
                rising = False
            else:
                self._keep(self.units + step)
            step = step * 2 if rising else step // 2
        if self.job.round:
            self._list(max(self.units, 1), failed=False)
        self.cost = self._store.cost(self.job.id)

    def _list(self, units: int, *, failed: bool) -> None:
        limit = self.job.plan.setup.limit or math.inf
        self.job.restart(units if units < limit else None, failed=failed)
        if self.job.first_round_size > self._first_round_size:  # This is past the measure's own limit.
            self.job.restart(None, failed=failed)

    def _has_no_more(self) -> bool:
        """Whether the last rise in the limit brought no new question."""
        return bool(self.job.cut) and self.job.listed <= self._listed

    def _keep(self, units: int) -> None:
        self.units, self.complete, self._listed = units, not self.job.cut, self.job.listed
        self.cost = self._store.cost(self.job.id)


def share_out(jobs: Sequence[Job], sender: Sender, ledger: Ledger, store: Store) -> None:
    samples = [_Sample(job, store) for job in jobs]
    try:
        while step := _next_step(samples, ledger.left):
            behind, units = step
            for sample in behind:
                sample.grow(units, sender)
    finally:  # The replies of an unfinished step stay saved for a higher cap, but are not scored.
        for sample in samples:
            if not sample.done:
                sample.catch_up()
            store.note_outcome(sample.job.id, capped=not sample.complete)
    if not all(sample.complete for sample in samples):
        raise ledger.stop()


def _next_step(samples: Sequence[_Sample], left: float) -> tuple[list[_Sample], int] | None:
    """The samples to grow and their new size, or None if the money will not pay for another unit of any."""
    parts, spent = defaultdict(list), defaultdict[str, float](float)
    for sample in samples:
        spent[sample.job.plan.measure.card.name] += sample.cost
        if not sample.done:
            parts[_part(sample)].append(sample)
    steps: list[tuple[tuple[float, ...], list[_Sample], int]] = []  # Each with its place in the queue.
    for part in parts.values():
        units = min(sample.units for sample in part)
        behind = [sample for sample in part if sample.units == units]
        cost = sum(sample.cost for sample in behind)
        if not units:  # Every measure gets its first unit before any gets a second, and the smallest go first.
            steps.append(((0, sum(map(_first_unit_prompts, behind))), behind, 1))
        elif round(cost / units, 10) <= left:
            affordable = left / len(parts) / COST_MARGIN / (cost / units) if cost else math.inf
            ahead = [sample.units for sample in part if sample.units > units]
            target = min([units + max(1, int(min(affordable, MAX_GROWTH * units))), *ahead])
            steps.append(((1, spent[part[0].job.plan.measure.card.name], cost), behind, target))
    return min(steps, key=lambda step: step[0])[1:] if steps and left > 0 else None


def _first_unit_prompts(sample: _Sample) -> int:
    """The number of prompts in the first unit. A measure of many rounds has listed only those of the first."""
    plan = sample.job.plan
    return plan.measure.prompts(replace(plan.setup, limit=1))[0] if plan.measure.prompts else sample.job.listed


def _part(sample: _Sample) -> tuple[str, str]:
    """The same for jobs that differ only by model or system prompt, so that they are compared on the same units."""
    plan = sample.job.plan
    return plan.title, json.dumps(asdict(plan.setup), sort_keys=True)
