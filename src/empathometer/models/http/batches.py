"""What the services' batch APIs share: splitting requests into batches, calling the service, and reading rows."""

import json
import time
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

from empathometer.errors import Error, InputError, Stopped
from empathometer.models.batches import Batches, Result, Status, Unconfirmed
from empathometer.models.http.faults import Failure, Fault
from empathometer.models.http.service import Body, Service
from empathometer.questions import Request

T = TypeVar("T")
Row = dict[str, Any]
Outcomes = dict[str, Body | Fault]  # By `custom_id`.
EXPIRED = 408  # The status given to a row that was never answered, so that it counts as a transient fault.


class ServiceBatches(Batches):
    max_requests: int
    max_bytes: int

    def __init__(self, service: Service) -> None:
        self._service = service

    @property
    def notes(self) -> list[str]:
        return list(self._service.adapted.values())

    @abstractmethod
    def _row(self, name: str, body: Body) -> Row: ...

    def _prepare(self, rows: Sequence[Row]) -> Any:
        return rows

    @abstractmethod
    async def _create(self, prepared: Any) -> Any: ...

    @abstractmethod
    async def _status(self, batch: str) -> Status: ...

    @abstractmethod
    async def _outcomes(self, batch: str) -> Outcomes: ...

    def prepare(self, requests: Iterable[Request]) -> Iterator[tuple[int, Any]]:
        rows: list[Row] = []
        size = 0
        for request in requests:
            row = self._row(request.id.hex(), self._service.body(request))
            length = len(json.dumps(row)) + 2
            if rows and (len(rows) == self.max_requests or size + length > self.max_bytes):
                yield len(rows), self._prepare(rows)
                rows, size = [], 0
            rows.append(row)
            size += length
        if rows:
            yield len(rows), self._prepare(rows)

    def create(self, prepared: Any) -> str:
        batch = getattr(self._call(self._create, prepared), "id", None)
        if not isinstance(batch, str):
            raise Unconfirmed("the reply gave no id")
        return batch

    def status(self, batch: str) -> Status:
        return self._call(self._status, batch)

    def results(self, batch: str, requests: Sequence[Request]) -> list[Result]:
        outcomes = self._call(self._outcomes, batch)
        if not outcomes.keys() <= {request.id.hex() for request in requests}:
            raise Unconfirmed(f"{batch} holds other requests")
        unanswered = Fault(EXPIRED, "The batch ended without it.")
        service, results, failed = self._service, [], []
        for request in requests:
            outcome = outcomes.get(request.id.hex(), unanswered)
            try:
                if isinstance(outcome, Fault):
                    failed.append((request, outcome, service.body(request)))
                else:
                    results.append(Result(request, service.accept(request, service.read(outcome))))
            except Fault as fault:
                failed.append((request, fault, service.body(request)))
        # Faults come last: an error about a picture is not fatal once the model has accepted another.
        return results + [self._failed(*each) for each in failed]

    def _failed(self, request: Request, fault: Fault, sent: Body) -> Result:
        service, failure = self._service, self._service.failure(fault)
        rejected = fault.kind in ("rejected", "too long")
        if rejected and (service.adapt(fault, request, sent) or any(map(fault.mentions, service.adapted))):
            return Result(request, failure, again=True)
        try:
            final = service.final_reply(fault, request, attempt=1)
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
                    problem = f"{service.address} has no batch interface ({fault.status})."
                    raise InputError(f"{problem} Leave out --batch.") from None
                if paying and fault.kind in ("unreachable", "late", "transient") and not fault.unsent:
                    raise Unconfirmed(service.failure(fault).notes[0]) from None
                if final := service.final_reply(fault, None, attempt):
                    if isinstance(final, Failure) and final.error:
                        raise final.error from None
                    raise Stopped(f"The batch interface of {service.label} is not working. {final.notes[0]}") from None
                time.sleep(service.pause(fault, attempt))
        raise AssertionError("unreachable")
