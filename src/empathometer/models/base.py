"""What every back end provides, and how a model is named."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from empathometer.errors import InputError, Stopped, unknown
from empathometer.models.batches import Batches
from empathometer.questions import Readout, Reply, Request
from empathometer.records import Identity

Replies = Generator[tuple[Request, Reply], None, None]
CUT_OFF = "The reply reached the length limit before it ended."
GRACE_SECONDS = 2  # The wait for replies already paid for, once a run must stop.


class Connection(NamedTuple):
    """The flags of a command that say how its models are reached."""

    base_url: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    ray: str | None = None


@dataclass(frozen=True)
class Spec:
    """PROVIDER/NAME, then options after commas."""

    provider: str
    name: str
    options: Mapping[str, str]
    connection: Connection = field(default_factory=Connection)

    @classmethod
    def parse(cls, text: str, label: str | None = None) -> "Spec":
        head, *rest = (part.strip() for part in text.split(","))
        provider, _, name = head.partition("/")
        if not name:
            raise InputError(f"Unknown model {head!r}. Name it as PROVIDER/NAME: openai/gpt-5.5, or hf/ORG/NAME.")
        if not all(re.fullmatch(r"\w+=.+", option) for option in rest):
            raise InputError(f"The options of {head} must each be KEY=VALUE, as in {head},label=ours.")
        options = dict(option.split("=", 1) for option in rest)
        return cls(provider.lower(), name, options | ({"label": label} if label else {}))

    @property
    def label(self) -> str:
        return self.options.get("label", f"{self.provider}/{self.name}")

    @property
    def parameters(self) -> float | None:
        """The size that the user states, as a number or as 135M, 7B."""
        text = self.options.get("parameters")
        if text is None:
            return None
        match = re.fullmatch(r"(\d+(?:\.\d+)?(?:e\d+)?) ?([mbt]?)", text.lower())
        if match is None:
            raise InputError(f"The parameters of {self.label} must be a size such as 360M or 7B, not {text!r}.")
        return float(match[1]) * {"": 1, "m": 1e6, "b": 1e9, "t": 1e12}[match[2]]

    def allow(self, *options: str) -> None:
        for option in self.options:
            if option not in ("label", "parameters", *options):
                raise unknown(f"option of {self.provider}/{self.name}", option, ("label", "parameters", *options))


class Model(ABC):
    """The base class of every back end."""

    label: str
    identity: Identity  # All that can change the model's replies, and never a key.
    spec: Spec | None = None
    readouts: Sequence[Readout] = ("text",)  # The default comes first.
    max_tokens = 1024
    remote = False
    pinned = False  # It cannot change while its identity stays the same.
    answered = False  # It has replied, so it is set up rightly, and an error is taken to be about one prompt.
    parameters: float | None = None
    rates: tuple[float, float] | None = None  # The user's stated dollars for a million input and output tokens.
    batches: Batches | None = None

    @property
    def facts(self) -> Mapping[str, Any]:
        """What a run folder says of the model, once it has run."""
        return {**self.identity.json, "parameters": self.parameters}

    def study_table(self) -> dict[str, Any]:
        """The model's table in a study file, with any default that this run resolved written out."""
        if self.spec is None:
            return {"function": self.label}
        return {"name": f"{self.spec.provider}/{self.spec.name}", **self.spec.options}

    def check(self) -> None:  # noqa: B027
        """Raise any error that is sure to come later, such as a missing key, before any model is asked."""

    @abstractmethod
    def answer(self, requests: Iterable[Request]) -> Replies:
        """Yield each reply as soon as it exists, in any order."""

    def stream(self, request: Request) -> Iterator[str]:
        """One generated reply, piece by piece as it is written. A failure, or an early end, raises an Error."""
        ((_, reply),) = self.answer([request])
        if reply.finish == "error":
            raise Stopped(f"{self.label} failed: {reply.notes[0]}")
        if reply.finish == "length":
            raise Stopped(CUT_OFF)
        yield reply.text

    def price(self, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)) -> float | None:
        """The dollars that one request of this size costs, if known. What runs on this machine is free."""
        return 0

    def close(self) -> None:  # noqa: B027
        """Release memory and connections. The model may be asked again afterwards."""


def overlapped(
    submit: Callable[[Request], Future[Reply]], requests: Iterable[Request], limit: Callable[[], int]
) -> Replies:
    """Keep `limit()` requests in flight. A new one starts only once the caller has taken, and so saved, an old one."""
    waiting, pending, finished = iter(requests), dict[Future[Reply], Request](), SimpleQueue[Future[Reply]]()
    try:
        while True:
            for request in islice(waiting, max(0, limit() - len(pending))):
                pending[future := submit(request)] = request
                future.add_done_callback(finished.put)
            if not pending:
                return
            try:
                done = [finished.get(timeout=0.5)]  # Windows sees Ctrl-C only between waits.
            except Empty:
                continue
            done += [finished.get() for _ in range(finished.qsize())]
            failed = next((future for future in done if future.exception()), None)
            if failed:
                done = list(wait(pending, timeout=GRACE_SECONDS).done)
            yield from ((pending.pop(future), future.result()) for future in done if not future.exception())
            if failed:
                failed.result()
    finally:
        for future in pending:
            future.cancel()
