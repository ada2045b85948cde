"""`--batch`: send each round to the services' batch interfaces, wait, and collect, without ever paying twice."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from time import sleep

from empathometer.errors import CannotSee, Error, Stopped
from empathometer.models.base import Model
from empathometer.models.batches import Batches, Unconfirmed
from empathometer.runner.job import Job
from empathometer.runner.ledger import BATCH_SHARE, Ledger
from empathometer.runner.progress import Progress
from empathometer.runner.sender import Sender
from empathometer.sources.tables import read_text
from empathometer.store import Batch, Store

TRIES = 4  # Batches that one request may be in, in one run. A model may reject three parameters, one at a time.
FIRST_WAIT, MAX_WAIT = 0.5, 60  # Seconds between polls.


class BatchScheduler:
    """A batch is recorded before it is sent and until its replies are saved, so no request is sent twice."""

    def __init__(self, jobs: Sequence[Job], store: Store, progress: Progress, ledger: Ledger) -> None:
        self._jobs, self._store, self._progress, self._ledger = jobs, store, progress, ledger
        self._services = {_name(model): model for job in jobs for model in job.plan.models.values() if model.batches}
        self._given_up: set[int] = set()  # Failed requests that this run will not send again.

    def collect_earlier(self) -> None:
        """Collect the batches that an earlier run left with this run's services. What failed is asked again."""
        for error in self._collect():
            self._progress.say(f"  {error}")
        self._given_up.clear()

    def finish(self, sender: Sender) -> None:
        """All jobs' rounds go out together, as each wait may take a day."""
        while active := [job for job in self._jobs if job.round]:
            for _ in range(TRIES):
                sent = set(self._given_up)
                for job in active:
                    for role in _roles(job, remote=True):
                        self._send(job, role, sent)
                if errors := self._collect():
                    raise errors[0]
            self._given_up |= sent
            for job in active:
                if job.round:
                    sender.complete_round(job, _roles(job, remote=False))

    def _send(self, job: Job, role: str, sent: set[int]) -> None:
        model, missing = job.plan.models[role], [request for request in job.missing(role) if request not in sent]
        sent.update(missing)
        interface, waiting = _interface(model), iter(missing)
        for size, prepared in interface.prepare(map(self._store.request, missing)):
            batch = self._store.add_batch(job.id, role, _name(model), list(islice(waiting, size)), interface.notes)
            self._id_file(batch).unlink(missing_ok=True)  # Left by an earlier batch with this number.
            try:
                batch = self._store.name_batch(batch, interface.create(prepared))
            except Error:
                self._store.drop_batch(batch)
                raise
            except Unconfirmed as cause:
                raise self._unconfirmed_error(batch, cause) from None
            self._progress.say(f"Sent {size:,} requests of {job.plan.title} to {model.label}: {batch.name}")

    def _collect(self) -> list[Error]:
        """Wait for each batch and save its replies. Errors are returned, so that other batches are still saved."""
        waiting = []
        for batch in self._store.batches():
            if batch.model in self._services:
                self._services[batch.model].check()
                waiting += [batch] if batch.name else self._with_id_from_user(batch, Unconfirmed("it was given no id"))
        if requests := sum(len(batch.requests) for batch in waiting):
            self._progress.say(
                f"Waiting for {requests:,} batched requests, which may take up to 24 hours. You may stop now: the same "
                "command collects them later."
            )
        errors, wait, answered = list[Error](), FIRST_WAIT, dict[int, int]()
        while waiting:
            batches, waiting, before = waiting, [], sum(answered.values())
            for batch in batches:
                try:
                    status = _interface(self._services[batch.model]).status(str(batch.name))
                    answered[batch.id] = status.answered
                    if status.ended:
                        errors += self._save_results(batch, status.trouble)
                    else:
                        waiting.append(batch)
                except Unconfirmed as cause:
                    waiting += self._with_id_from_user(batch, cause)
            if waiting:
                if sum(answered.values()) > before:
                    self._progress.say(f"  {sum(answered.values()):,} of {requests:,} answered")
                sleep(wait)
                wait = min(wait * 1.5, MAX_WAIT)
        return errors

    def _save_results(self, batch: Batch, trouble: str) -> list[Error]:
        model = self._services[batch.model]
        requests = [self._store.request(number) for number in batch.requests]
        numbers = {request.id: number for request, number in zip(requests, batch.requests, strict=True)}
        results, failed = _interface(model).results(str(batch.name), requests), 0
        for request, reply, again, _ in results:
            if reply.finish == "error":
                failed += 1
                if not again:
                    self._given_up.add(numbers[request.id])
            if not self._store.reply(request):  # An earlier run may have been killed while it saved them.
                noted = reply if reply.finish == "error" else replace(reply, notes=[*batch.notes, *reply.notes])
                self._ledger.save(batch.plan, batch.role, model, request, noted, BATCH_SHARE)
        self._store.drop_batch(batch)
        tally = f"{len(results) - failed:,} replies, {failed:,} failed" if failed else f"{len(results):,} replies"
        self._progress.say(f"  {batch.name}: {tally}")

        if trouble:
            return [Stopped(f"The batch {batch.name} of {model.label} {trouble}")]
        errors = [result.error for result in results if result.error]
        if cannot_see := next((error for error in errors if isinstance(error, CannotSee)), None):
            for job in self._jobs:
                if job.id == batch.plan:
                    job.skip(cannot_see)
            return []
        return errors[:1] if failed == len(results) else []  # If others were answered, an error ends no run.

    def _with_id_from_user(self, batch: Batch, cause: Unconfirmed) -> list[Batch]:
        """The batch under the id that the user has found for it, or nothing if they say that there is none."""
        file = self._id_file(batch)
        words = re.findall(r"[\w-]+", read_text(file)) if file.is_file() else []
        if len(words) != 1:
            raise self._unconfirmed_error(batch, cause)
        if words[0].lower() == "none":
            self._store.drop_batch(batch)
            corrected = []
        else:
            corrected = [self._store.name_batch(batch, words[0])]
        file.unlink()
        return corrected

    def _id_file(self, batch: Batch) -> Path:
        return self._store.folder / f"batch-{batch.id}.txt"

    def _unconfirmed_error(self, batch: Batch, cause: Unconfirmed) -> Stopped:
        model = self._services[batch.model]
        return Stopped(
            f"A batch of {len(batch.requests):,} requests to {model.label}, sent at {batch.sent}, is unaccounted for "
            f"({cause}). It is not sent again, as you might pay twice.\nLook for it among your account's batches "
            f"({_interface(model).listed_at}). Write its id, or the word none if there is no such batch, in "
            f"{self._id_file(batch)}, and run again."
        )


def _name(model: Model) -> str:
    return json.dumps(model.identity.json, sort_keys=True)


def _interface(model: Model) -> Batches:
    assert model.batches
    return model.batches


def _roles(job: Job, *, remote: bool) -> list[str]:
    return [role for role, model in job.plan.models.items() if model.remote == remote]
