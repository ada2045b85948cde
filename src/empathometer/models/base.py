"""What every back end provides, and how a model is named."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from empathometer.errors import InputError, Stopped, unknown
from empathometer.questions import Readout, Reply, Request
from empathometer.records import Identity

if TYPE_CHECKING:
    from empathometer.models.http.batches import Batches

Replies = Generator[tuple[Request, Reply], None, None]
GRACE = 2  # Seconds for which replies already paid for are awaited, once a run must stop.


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
    """`identity` holds all that can change the model's replies, and never a key. `readouts` has the default first.

    `rates` are the dollars that the user states for a million tokens in, and for a million out. A model that has
    `answered` is known to be set up rightly, so an error from it is taken to be about one prompt. One that is `pinned`
    cannot change while its identity stays the same.
    """

    label: str
    identity: Identity
    spec: Spec | None = None
    readouts: Sequence[Readout] = ("text",)
    max_tokens = 1024
    remote = False
    pinned = False
    answered = False
    parameters: float | None = None
    rates: tuple[float, float] | None = None
    batches: "Batches | None" = None

    @property
    def facts(self) -> Mapping[str, Any]:
        """What a run folder says of the model, once it has run."""
        return {**self.identity.json, "parameters": self.parameters}

    def study_table(self) -> dict[str, Any]:
        """How a study file names it, with all that the moment decided made explicit."""
        if self.spec is None:
            return {"function": self.label}
        return {"name": f"{self.spec.provider}/{self.spec.name}", **self.spec.options}

    def check(self) -> None:  # noqa: B027
        """Refuse now, before anything is asked of any model, what is sure to fail later."""

    @abstractmethod
    def answer(self, requests: Iterable[Request]) -> Replies:
        """Give each reply as soon as it exists, in any order."""

    def stream(self, request: Request) -> Iterator[str]:
        """One generated reply, piece by piece as it is written. A failure raises an Error."""
        ((_, reply),) = self.answer([request])
        if reply.finish == "error":
            raise Stopped(f"{self.label} failed: {reply.notes[0]}")
        yield reply.text

    def price(self, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)) -> float | None:
        """The dollars that one request of this size costs, if known. What runs on this machine is free."""
        return 0

    def close(self) -> None:  # noqa: B027
        """Free what answering took. The model may be asked again afterwards."""


def overlapped(
    submit: Callable[[Request], Future[Reply]], requests: Iterable[Request], limit: Callable[[], int]
) -> Replies:
    """Keep `limit()` requests in flight. A new one starts only once the caller has taken, and so saved, an old one."""
    waiting, flying, landed = iter(requests), dict[Future[Reply], Request](), SimpleQueue[Future[Reply]]()
    try:
        while True:
            for request in islice(waiting, max(0, limit() - len(flying))):
                flying[future := submit(request)] = request
                future.add_done_callback(landed.put)
            if not flying:
                return
            try:
                done = [landed.get(timeout=0.5)]  # Windows sees Ctrl-C only between waits.
            except Empty:
                continue
            done += [landed.get() for _ in range(landed.qsize())]
            fault = next((future for future in done if future.exception()), None)
            if fault:
                done = list(wait(flying, timeout=GRACE).done)
            yield from ((flying.pop(future), future.result()) for future in done if not future.exception())
            if fault:
                fault.result()
    finally:
        for future in flying:
            future.cancel()
