"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Self

from rich import progress
from rich.console import Console

from empathometer.records import ASSESSOR
from empathometer.runner.estimate import CostEstimate
from empathometer.runner.plan import Plan

LOG_INTERVAL_SECONDS = 30


class Progress:
    """One bar for each model, as their speeds differ too much for one estimate of the time left."""

    def __init__(self, plans: Sequence[Plan], estimates: Sequence[CostEstimate], *, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False)
        self._live = self._console.is_terminal or self._console.is_jupyter
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=self._console,
            transient=True,
            disable=not self._live,
            refresh_per_second=2,
            speed_estimate_period=120,
        )
        self._plans = plans
        self._expected = {id(plan): estimate.prompts for plan, estimate in zip(plans, estimates, strict=True)}
        self._done: Counter[int] = Counter()
        self._tasks: dict[str, progress.TaskID] = {}
        self._printed: set[str] = set()
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bars.stop()

    def say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    @contextmanager
    def step(self, plan: Plan, role: str, requests: int, note: str) -> Iterator[Callable[[], None]]:
        """Yield a function to call on each reply. The assessor is not counted in prompts, and has its own bar."""
        self._start_round(plan, 0 if role == ASSESSOR else requests, note)
        if role != ASSESSOR:
            yield partial(self._count_prompt, plan)
            return
        task_id = self._bars.add_task("assessing", total=requests)
        try:
            yield partial(self._advance, task_id, plan.title, "replies assessed")
        finally:
            self._bars.remove_task(task_id)

    def _start_round(self, plan: Plan, prompts: int, note: str) -> None:
        label = plan.model.label
        self._expected[id(plan)] = max(self._expected[id(plan)], self._done[id(plan)] + prompts)
        if label not in self._tasks:
            self._tasks[label] = self._bars.add_task(label)
            self.say(f"Asking {label}" + (f" at {plan.model.identity.address}" if plan.model.remote else ""))
        self._bars.update(self._tasks[label], total=self._total(plan), description=plan.title)
        if note and (line := f"  {plan.title}: {note}") not in self._printed:  # --max-cost repeats rounds.
            self._printed.add(line)
            self.say(line)

    def _count_prompt(self, plan: Plan) -> None:
        self._done[id(plan)] += 1
        self._advance(self._tasks[plan.model.label], plan.title, "prompts")

    def _advance(self, task_id: progress.TaskID, title: str, unit: str) -> None:
        self._bars.advance(task_id)
        if not self._live and time.monotonic() - self._logged > LOG_INTERVAL_SECONDS:
            self._logged, task = time.monotonic(), next(task for task in self._bars.tasks if task.id == task_id)
            left = "" if task.time_remaining is None else f", about {timedelta(seconds=task.time_remaining)} left"
            self.say(f"  {title}: {task.completed:,.0f} of {task.total:,.0f} {unit}{left}")

    def finish(self, plan: Plan) -> None:
        self._expected[id(plan)] = self._done[id(plan)]

    def _total(self, plan: Plan) -> int:
        return sum(self._expected[id(other)] for other in self._plans if other.model is plan.model)
