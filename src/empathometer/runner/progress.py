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
from empathometer.runner.estimate import Forecast
from empathometer.runner.plan import Plan

LOG_EVERY = 30  # Seconds.


class Progress:
    """One bar for each model, as their speeds differ too much for one estimate of the time left."""

    def __init__(self, plans: Sequence[Plan], forecasts: Sequence[Forecast], *, quiet: bool = False) -> None:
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
        self._expected = {id(plan): forecast.prompts for plan, forecast in zip(plans, forecasts, strict=True)}
        self._done: Counter[int] = Counter()
        self._tasks: dict[str, progress.TaskID] = {}
        self._said: set[str] = set()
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
        """Gives what to call on each reply. The assessor's are no prompts, so they get a bar of their own."""
        if role != ASSESSOR:
            self.start_round(plan, requests, note)
            yield partial(self.advance, plan)
            return
        self.start_round(plan, 0, note)
        task_id = self._bars.add_task("assessing", total=requests)
        try:
            yield partial(self._advance, task_id, plan.title, "replies assessed")
        finally:
            self._bars.remove_task(task_id)

    def start_round(self, plan: Plan, prompts: int, note: str) -> None:
        label = plan.model.label
        self._expected[id(plan)] = max(self._expected[id(plan)], self._done[id(plan)] + prompts)
        if label not in self._tasks:
            self._tasks[label] = self._bars.add_task(label)
            self.say(f"Asking {label}" + (f" at {plan.model.identity.address}" if plan.model.remote else ""))
        self._bars.update(self._tasks[label], total=self._total(plan), description=plan.title)
        if note and (line := f"  {plan.title}: {note}") not in self._said:  # A cap on cost takes rounds many times.
            self._said.add(line)
            self.say(line)

    def advance(self, plan: Plan) -> None:
        self._done[id(plan)] += 1
        self._advance(self._tasks[plan.model.label], plan.title, "prompts")

    def _advance(self, task_id: progress.TaskID, title: str, unit: str) -> None:
        self._bars.advance(task_id)
        if not self._live and time.monotonic() - self._logged > LOG_EVERY:
            self._logged, task = time.monotonic(), next(task for task in self._bars.tasks if task.id == task_id)
            left = "" if task.time_remaining is None else f", about {timedelta(seconds=task.time_remaining)} left"
            self.say(f"  {title}: {task.completed:,.0f} of {task.total:,.0f} {unit}{left}")

    def finish(self, plan: Plan) -> None:
        self._expected[id(plan)] = self._done[id(plan)]

    def _total(self, plan: Plan) -> int:
        return sum(self._expected[id(other)] for other in self._plans if other.model is plan.model)
