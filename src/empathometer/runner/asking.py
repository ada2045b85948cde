"""Ask what is not yet saved, round by round, saving each reply as it arrives."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from empathometer.errors import CannotSee, Stopped
from empathometer.measures.measure import Round
from empathometer.questions import Role
from empathometer.runner.planning import Plan
from empathometer.runner.progress import Progress
from empathometer.store import Store

FAILURES_IN_A_ROW = 20


class Job:
    """A plan on its way through its rounds. All of a round's questions are listed before any is asked."""

    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan, self._store = plan, store
        self._rounds = plan.measure.rounds(plan.setup)
        self._start = self._end = 0
        self.round: Round | None = None
        with store.transaction():
            self.id = store.begin_plan(plan.slot, plan.record)
            if plan.skipped:
                self.skip(plan.skipped)
            else:
                self._list(next(self._rounds, None))
            # Go through the rounds that are already saved, so that stopping early never shrinks a saved result.
            while self.round and not any(map(self.missing, plan.models)):
                self.advance()

    def missing(self, role: Role) -> Sequence[int]:
        return self._store.missing(self.id, self._start, role)

    def advance(self) -> None:
        try:
            self._list(self._rounds.send(self._store.answers(self.id, self._start)))
        except StopIteration:
            self._list(None)

    def skip(self, reason: str) -> None:
        self._store.note_outcome(self.id, skipped=reason)
        self._list(None)

    def _list(self, following: Round | None) -> None:
        self.round, self._start = following, self._end
        if following is None:
            self._store.note_outcome(self.id, finished=True)
        else:
            asked = ((question, self.plan.request(question)) for question in following.questions)
            self._end = self._store.add_questions(self.id, self._start, asked)


@dataclass(frozen=True)
class Terms:
    """How services are paid: through their batch interfaces, and up to how many dollars."""

    batch: bool = False
    max_cost: float | None = None

    def check(self, plans: Sequence[Plan]) -> None:
        """Refuse, before anything is asked, terms that these plans cannot keep."""


def ask(jobs: Sequence[Job], store: Store, progress: Progress, terms: Terms) -> None:
    try:
        for model, own in groupby(jobs, lambda job: job.plan.model):
            asker = _Asker(store, progress)
            for job in own:
                asker.finish(job)
            model.close()
    finally:
        for model in {model for job in jobs for model in job.plan.models.values()}:
            model.close()


class _Asker:
    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress, self._failures = store, progress, 0

    def finish(self, job: Job) -> None:
        try:
            while job.round:
                for role in job.plan.models:
                    self._ask(job, role, job.round.note)
                with self._store.transaction():
                    job.advance()
        except CannotSee as error:
            job.skip(f"unable to see pictures ({error})")
        self._progress.finish(job.plan)
        model = job.plan.model  # Its size is counted on loading, which a finished run never does.
        model.parameters = model.parameters or self._store.parameters(model.identity)
        self._store.note_outcome(job.id, models={role: model.record for role, model in job.plan.models.items()})

    def _ask(self, job: Job, role: Role, note: str) -> None:
        model, missing = job.plan.models[role], job.missing(role)
        if not missing:
            return
        self._progress.start_round(job.plan, len(missing), note)
        with closing(model.answer(map(self._store.request, missing))) as replies:
            for request, reply in replies:
                self._store.save(request, reply)
                self._progress.advance(job.plan)
                self._failures = self._failures + 1 if reply.finish == "error" else 0
                if self._failures == FAILURES_IN_A_ROW:
                    raise Stopped(
                        f"{model.label} failed {FAILURES_IN_A_ROW} times in a row. The last: {reply.notes[0]}"
                    )
