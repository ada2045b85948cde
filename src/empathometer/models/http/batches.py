"""What the batch interfaces share: cutting requests into batches, calling the service, and reading the rows."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from empathometer.errors import Error, InputError, Stopped
from empathometer.models.http.faults import Failure, Fault
from empathometer.questions import Reply, Request

if TYPE_CHECKING:
    from empathometer.models.http.service import Service

T = TypeVar("T")
Row = dict[str, Any]
Outcomes = dict[str, Mapping[str, Any] | Fault]  # By `custom_id`.
EXPIRED = 408  # The status given to a row that was never answered, so that it counts as a passing fault.


class Status(NamedTuple):
    """`trouble` says why a batch that has ended should not be followed at once by another."""

    ended: bool
    answered: int
    trouble: str = ""


class Result(NamedTuple):
    """A failed row is worth sending `again`, or has the `error` that would have ended a run of single requests."""

    request: Request
    reply: Reply
    again: bool = False
    error: Error | None = None


class Unconfirmed(Exception):
    """The service may or may not hold a batch, and only the user can find out."""


class Batches(ABC):
    most_requests: int
    most_bytes: int
    listed_at: str  # Where a user can see their batches.

    def __init__(self, service: "Service") -> None:
        self._service = service

    @property
    def notes(self) -> list[str]:
        """How requests are being adapted. A batch may be collected by a run that never saw why."""
        return list(self._service.adapted.values())

    @abstractmethod
    def _row(self, name: str, body: Mapping[str, Any]) -> Row: ...

    def _prepare(self, rows: Sequence[Row]) -> Any:
        return rows

    @abstractmethod
    async def _create(self, prepared: Any) -> Any: ...

    @abstractmethod
    async def _status(self, batch: str) -> Status: ...

    @abstractmethod
    async def _outcomes(self, batch: str) -> Outcomes: ...

    def prepare(self, requests: Iterable[Request]) -> Iterator[tuple[int, Any]]:
        """Each batch's size and what `create` needs, in the order of `requests`. Nothing is paid for yet."""
        rows: list[Row] = []
        size = 0
        for request in requests:
            row = self._row(request.id.hex(), self._service.body(request))
            length = len(json.dumps(row)) + 2
            if rows and (len(rows) == self.most_requests or size + length > self.most_bytes):
                yield len(rows), self._prepare(rows)
                rows, size = [], 0
            rows.append(row)
            size += length
        if rows:
            yield len(rows), self._prepare(rows)

    def create(self, prepared: Any) -> str:
        """The batch's id. An Error means that no batch was made."""
        batch = getattr(self._call(self._create, prepared), "id", None)
        if not isinstance(batch, str):
            raise Unconfirmed("the reply gave no id")
        return batch

    def status(self, batch: str) -> Status:
        return self._call(self._status, batch)

    def results(self, batch: str, requests: Sequence[Request]) -> list[Result]:
        """One for each request, whether or not the batch has a row for it."""
        outcomes = self._call(self._outcomes, batch)
        if not outcomes.keys() <= {request.id.hex() for request in requests}:
            raise Unconfirmed(f"{batch} holds other requests")
        unanswered = Fault(EXPIRED, "The batch ended without it.")
        results, faults = [], []
        for request in requests:
            outcome = outcomes.get(request.id.hex(), unanswered)
            try:
                if isinstance(outcome, Fault):
                    faults.append((request, outcome))
                else:
                    results.append(Result(request, self._service.vetted(request, self._service.read(outcome))))
            except Fault as fault:
                faults.append((request, fault))
        # Faults come last: one about a picture means less from a model that has seen others.
        sent = [(request, fault, self._service.body(request)) for request, fault in faults]  # Before any is adapted.
        return results + [self._failed(*each) for each in sent]

    def _failed(self, request: Request, fault: Fault, sent: Mapping[str, Any]) -> Result:
        service = self._service
        failure = service.failure(fault)
        if fault.kind in ("rejected", "too long") and (
            service.adapt(fault, request, sent) or any(map(fault.names, service.adapted))
        ):
            return Result(request, failure, again=True)
        try:
            final = service.final(fault, request, attempt=1)
        except Error as error:
            return Result(request, failure, error=error)
        return Result(request, final or failure, final is None, final.error if isinstance(final, Failure) else None)

    def _call(self, work: Callable[[Any], Awaitable[T]], argument: Any) -> T:
        service, paying = self._service, work == self._create
        for attempt in count(1):
            try:
                return service.call(work, argument)
            except Fault as fault:
                if fault.status in (404, 405, 501):
                    if work in (self._status, self._outcomes):
                        raise Unconfirmed(f"the service knows no {argument}, or no longer has its results") from None
                    raise InputError(
                        f"{service.address} has no batch interface ({fault.status}). Leave out --batch."
                    ) from None
                if paying and fault.kind in ("unreachable", "late", "passing") and not fault.unsent:
                    raise Unconfirmed(service.failure(fault).notes[0]) from None
                if final := service.final(fault, None, attempt):
                    if isinstance(final, Failure) and final.error:
                        raise final.error from None
                    raise Stopped(f"The batch interface of {service.label} is not working. {final.notes[0]}") from None
                time.sleep(service.pause(fault, attempt))
        raise AssertionError("unreachable")
