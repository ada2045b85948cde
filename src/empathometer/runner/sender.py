"""Ask what a job lacks, one request at a time, saving each reply as it arrives."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from empathometer.errors import CannotSee, Stopped
from empathometer.models.base import Model
from empathometer.models.http.faults import Failure
from empathometer.questions import Reply, Request
from empathometer.runner.job import Job
from empathometer.runner.ledger import Ledger, is_paid
from empathometer.runner.progress import Progress
from empathometer.store import Store

MAX_FAILURES_IN_A_ROW = 20
MAX_TRUNCATED, MAX_TRUNCATED_AT_START = 20, 5  # Replies in a row.
SILENCE = 30  # Seconds without a reply, after which the user is told.


class Sender:
    def __init__(self, store: Store, progress: Progress, ledger: Ledger) -> None:
        self._store, self._progress, self._ledger = store, progress, ledger
        self._failed: set[bytes] = set()  # They are left to the next run.
        self._failures: Counter[Model] = Counter()
        self._truncated: Counter[Model] = Counter()
        self._within_limit: set[Model] = set()  # Models that have given a reply within the length limit.
        self._loaded: Model | None = None

    def finish(self, job: Job) -> None:
        while job.round:
            self.complete_round(job, job.plan.models)
        if not job.cut:
            self._progress.finish(job.plan)
        model = job.plan.model  # Its size is counted on loading, which a finished run never does.
        model.parameters = model.parameters or self._store.parameters(model.identity)
        self._store.note_outcome(job.id, models={role: model.facts for role, model in job.plan.models.items()})

    def complete_round(self, job: Job, roles: Iterable[str]) -> None:
        """Ask these roles their part of the round, and go on to the next."""
        try:
            for role in roles:
                self._ask(job, role)
        except CannotSee as error:
            job.skip(error)
        else:
            with self._store.transaction():
                job.advance()

    def _ask(self, job: Job, role: str) -> None:
        model, missing = job.plan.models[role], job.missing(role)
        if not missing:
            return
        if role == "subject" and not model.remote and model is not self._loaded:  # One in memory at a time.
            if self._loaded:
                self._loaded.close()
            self._loaded = model
        capped = False

        def requests() -> Iterator[Request]:
            nonlocal capped
            for request in map(self._store.request, missing):
                if request.id in self._failed:
                    continue
                if capped := self._ledger.left <= 0 and is_paid(model):
                    return
                yield request

        step = self._progress.step(job.plan, role, len(missing), job.round.note if job.round else "")
        with step as advance, self._silence_timer(model) as on_reply, closing(model.answer(requests())) as replies:
            for request, reply in replies:
                failed_before = reply.finish == "error" and self._store.has_failed(request)
                self._ledger.save(job.id, role, model, request, reply)
                advance()
                on_reply()
                if reply.finish == "error":
                    self._failed.add(request.id)
                    # A prompt's own fault, or one that an earlier run met too, is no sign that the model is down.
                    if not (failed_before or (isinstance(reply, Failure) and reply.fault.about_prompt)):
                        self._count_failure(model, reply)
                else:
                    self._failures[model] = 0
                    self._count_truncation(model, request, reply)
        if capped:
            raise self._ledger.stop()

    def _count_failure(self, model: Model, reply: Reply) -> None:
        self._failures[model] += 1
        if self._failures[model] == MAX_FAILURES_IN_A_ROW:
            raise Stopped(f"{model.label} failed {MAX_FAILURES_IN_A_ROW} times in a row. The last: {reply.notes[0]}")

    def _count_truncation(self, model: Model, request: Request, reply: Reply) -> None:
        """Stop paying for a service's replies that end, one after another, before they hold an answer."""
        if not (model.remote and reply.finish == "length" and reply.read(request.answer).status == "truncated"):
            self._truncated[model] = 0
            self._within_limit.add(model)
            return
        self._truncated[model] += 1
        if self._truncated[model] == (MAX_TRUNCATED if model in self._within_limit else MAX_TRUNCATED_AT_START):
            raise Stopped(
                f"{model.label} reached the length limit before it answered, {self._truncated[model]} times in a row.\n"
                f"Raise --max-tokens above {request.max_tokens:,}, which keeps the replies that were not cut, or have "
                "it think less with ,reasoning_effort=low."
            )

    @contextmanager
    def _silence_timer(self, model: Model) -> Iterator[Callable[[], None]]:
        """Say when a model is long silent. Yield a function to call on each reply."""
        last, over = time.monotonic(), threading.Event()

        def on_reply() -> None:
            nonlocal last
            last = time.monotonic()

        def watch() -> None:
            wait: float = SILENCE
            while not over.wait(wait):
                silent = time.monotonic() - last
                if silent >= SILENCE:
                    self._progress.say(f"  Still waiting for {model.label}: no reply for {silent:.0f} seconds.")
                wait = SILENCE - silent % SILENCE

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield on_reply
        finally:
            over.set()
