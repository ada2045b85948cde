"""What the runner needs of a provider's batch API."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from empathometer.errors import Error
from empathometer.questions import Reply, Request


class Status(NamedTuple):
    ended: bool
    answered: int
    trouble: str = ""  # Why the batch failed or was cancelled, in which case no other should follow it.


class Result(NamedTuple):
    request: Request
    reply: Reply
    again: bool = False  # It failed, and is worth sending again.
    error: Error | None = None  # What would have ended a run of single requests.


class Unconfirmed(Exception):
    """The service may or may not hold a batch, and only the user can find out."""


class Batches(Protocol):
    listed_at: str  # Where a user can see their batches.

    @property
    def notes(self) -> list[str]:
        """The changes being made to requests, to save with a batch, as a later run may collect it."""

    def prepare(self, requests: Iterable[Request]) -> Iterator[tuple[int, Any]]:
        """Split the requests, in order, and yield each batch's size and what `create` needs. Nothing is paid yet."""

    def create(self, prepared: Any) -> str:
        """Submit a batch and return its id. An Error means that no batch was made."""

    def status(self, batch: str) -> Status: ...

    def results(self, batch: str, requests: Sequence[Request]) -> list[Result]:
        """Return a result for each request, whether or not the batch has a row for it."""
