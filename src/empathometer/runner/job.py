"""A plan that is being run, round by round."""

from collections.abc import Sequence
from dataclasses import replace

from empathometer.analysis.answers import answers_of
from empathometer.errors import CannotSee
from empathometer.questions import Round
from empathometer.runner.plan import Plan
from empathometer.store import Store


class Job:
    """All of a round's questions are listed before any is asked.

    `listed` counts the questions so far. `cut` is the number of units that --max-cost limits the job to, if any.
    """

    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan, self._store = plan, store
        self.round: Round | None = None
        self.cut: int | None = None
        with store.transaction():
            self.id = store.begin_plan(plan.slot, plan.record)
            self._begin(None, failed=True)

    def restart(self, cut: int | None, *, failed: bool = True) -> None:
        """List the questions afresh, as `--limit` would. With `failed`, failed requests count as still to ask."""
        with self._store.transaction():
            self._store.clear_questions(self.id)
            self._begin(cut, failed=failed)

    def missing(self, role: str, *, failed: bool = True) -> Sequence[int]:
        return self._store.missing(self.id, self._start, role, failed=failed)

    def advance(self) -> None:
        try:
            self._list(self._rounds.send(answers_of(self._store, self.id, self._start)))
        except StopIteration:
            self._list(None)

    def skip(self, reason: str | CannotSee) -> None:
        if isinstance(reason, CannotSee):
            reason = f"unable to see pictures ({reason})"
        self._store.note_outcome(self.id, skipped=reason)
        self.cut = None
        self._list(None)

    def _begin(self, cut: int | None, *, failed: bool) -> None:
        self.cut = cut
        self._start = self.listed = 0
        self._rounds = self.plan.measure.rounds(replace(self.plan.setup, limit=cut or self.plan.setup.limit))
        if self.plan.skipped:
            self.skip(self.plan.skipped)
        else:
            self._list(next(self._rounds, None))
        self.first_round_size = self.listed
        # Go through the rounds that are already saved, so that stopping early never shrinks a saved result.
        while self.round and not any(self.missing(role, failed=failed) for role in self.plan.models):
            self.advance()

    def _list(self, following: Round | None) -> None:
        self.round, self._start = following, self.listed
        if following is None:
            self._store.note_outcome(self.id, finished=None if self.cut else True, cut=self.cut)
        else:
            asked = ((question, self.plan.request(question)) for question in following.questions)
            self.listed = self._store.add_questions(self.id, self._start, asked)
