"""The values on the path from a measure to a model and back: question, request, reply, answer."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

from empathometer.questions.formats import Format, Reading, Status

Readout = Literal["text", "probability"]
Finish = Literal["stop", "length", "filter", "error"]


class Message(TypedDict):
    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Question:
    """What a measure asks."""

    item: str
    text: str
    answer: Format
    cluster: str
    key: Any = None  # Whatever the measure's scoring needs later, as JSON data.
    facet: str | None = None
    system: str | None = None
    repeat: int = 0
    pictures: Sequence[bytes] = ()
    role: str = "subject"  # Or "judge", the assessor's, or one that the measure declares.
    history: Sequence[Message] = ()  # The turns before `text`.
    max_tokens: int | None = None  # Used unless the user gives a limit.

    def messages(self, system: str | None = None) -> list[Message]:
        """The chat to send. The user's own `system` prompt comes before the question's."""
        opening = "\n\n".join(filter(None, [system, self.system]))
        turns = [*self.history, Message(role="user", content=self.text)]
        return [Message(role="system", content=opening), *turns] if opening else turns


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is sent. `id` is a digest of the model and of everything that can change its reply."""

    id: bytes
    messages: Sequence[Message]
    answer: Format
    readout: Readout
    reason: bool
    max_tokens: int
    temperature: float
    pictures: Sequence[bytes] = ()  # They go with the last message.
    # For a generated reply, the id that it would have under another length limit.
    id_under: Callable[[int], bytes] | None = field(default=None, compare=False, repr=False)

    @property
    def seed(self) -> int:
        """Differs by prompt and repeat: one seed for all would correlate the noise of different items."""
        return int.from_bytes(self.id[:4]) >> 1


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model gave back."""

    text: str = ""
    finish: Finish = "stop"
    probabilities: Sequence[float] | None = None
    notes: Sequence[str] = ()  # A failure's message, a filter's code, or how the request was adapted.
    input_tokens: int | None = None  # Including cached ones.
    output_tokens: int | None = None  # Including reasoning.
    cached: tuple[int, int] = (0, 0)  # Input tokens read from a cache, and written to it.

    def read(self, answer: Format) -> Reading:
        if self.finish == "error":
            return Reading("failed")
        if self.finish == "filter":
            return Reading("refused")
        if self.probabilities is not None:
            return answer.from_probabilities(self.probabilities)
        reading = answer.read(self.text, cut_off=self.finish == "length")
        return Reading("truncated") if reading.status == "unreadable" and self.finish == "length" else reading


@dataclass(frozen=True, slots=True)
class Answer:
    """A question with its reading and without its text: what a measure scores."""

    item: str
    cluster: str
    status: Status
    value: Any = None
    key: Any = None
    facet: str | None = None
    repeat: int = 0
    mass: float | None = None  # Under the probability readout, the total probability of the permitted answers.
    role: str = "subject"
    format: Format | None = None

    @property
    def answered(self) -> bool:
        return self.status == "answered"


class Round(NamedTuple):
    """Questions that can be asked together, and a note on progress."""

    questions: Iterable[Question]
    note: str = ""


Rounds = Generator[Round, Sequence[Answer], None]


class KnownCase(NamedTuple):
    """A question that tests a judge. Its right answers run from `lowest` to `highest`."""

    check: str
    question: Question
    lowest: float
    highest: float
