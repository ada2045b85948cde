"""Ask what a job lacks, one request at a time, saving each reply as it arrives."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from empathometer.errors import CannotSee, Stopped
from empathometer.models.model import Model
from empathometer.questions import Request, Role
from empathometer.runner.job import Job
from empathometer.runner.progress import Progress
from empathometer.runner.spending import Ledger, is_paid
from empathometer.store import Store

FAILURES_IN_A_ROW = 20


class Asker:
    def __init__(self, store: Store, progress: Progress, ledger: Ledger) -> None:
        self._store, self._progress, self._ledger = store, progress, ledger
        self._failed: set[bytes] = set()  # They are left to the next run.
        self._in_a_row: Counter[Model] = Counter()
        self._loaded: Model | None = None

    def finish(self, job: Job) -> None:
        while job.round:
            self.complete_round(job, job.plan.models)
        if not job.cut:
            self._progress.finish(job.plan)
        model = job.plan.model  # Its size is counted on loading, which a finished run never does.
        model.parameters = model.parameters or self._store.parameters(model.identity)
        self._store.note_outcome(job.id, models={role: model.record for role, model in job.plan.models.items()})

    def complete_round(self, job: Job, roles: Iterable[Role]) -> None:
        """Ask these roles their part of the round, and go on to the next."""
        try:
            for role in roles:
                self._ask(job, role)
        except CannotSee as error:
            job.skip(error)
        else:
            with self._store.transaction():
                job.advance()

    def _ask(self, job: Job, role: Role) -> None:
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
        with step as advance, closing(model.answer(requests())) as replies:
            for request, reply in replies:
                self._ledger.save(job.id, role, model, request, reply)
                advance()
                if reply.finish != "error":
                    self._in_a_row[model] = 0
                    continue
                self._failed.add(request.id)
                self._in_a_row[model] += 1
                if self._in_a_row[model] == FAILURES_IN_A_ROW:
                    raise Stopped(
                        f"{model.label} failed {FAILURES_IN_A_ROW} times in a row. The last: {reply.notes[0]}"
                    )
        if capped:
            raise self._ledger.stop()
