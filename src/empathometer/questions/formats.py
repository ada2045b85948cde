"""Answer formats: how the permitted answers are shown, and how a reply becomes a value."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from string import ascii_uppercase
from typing import Any, ClassVar, Literal

from empathometer.errors import InputError
from empathometer.questions.parsing import numbers, options
from empathometer.questions.parsing.extract import extract
from empathometer.questions.parsing.refusals import refuses
from empathometer.questions.parsing.text import plain

Status = Literal["answered", "refused", "unreadable", "truncated", "failed", "unasked"]
NON_ANSWERS = ("refused", "unreadable", "truncated")  # A reply came, and holds no answer.


@dataclass(frozen=True, slots=True)
class Reading:
    """A parsed reply. Only an `answered` one has a value, except that a `Written` reply always keeps its words."""

    status: Status
    value: Any = None


class Format(ABC):
    """A kind of answer. Subclasses are frozen dataclasses, so they can be saved and compared.

    Each gives the name that it is saved and hashed under, as in `class Choice(Format, saved_as="Choice")`.
    """

    saved_as: ClassVar[str]
    kinds: ClassVar[dict[str, type["Format"]]] = {}
    # Prefilled before the options are scored. The quotation mark prompts for an option's text and not its letter.
    lead_in: ClassVar[str] = 'Answer: "'
    reads_json: ClassVar[bool] = False  # Otherwise a JSON object in a reply is first reduced to its answer.

    def __init_subclass__(cls, saved_as: str) -> None:
        if saved_as in Format.kinds:
            raise TypeError(f"Two answer formats are saved as {saved_as!r}.")
        cls.saved_as, Format.kinds[saved_as] = saved_as, cls

    @property
    def permitted(self) -> Sequence[str]:
        """The texts that the probability readout scores. With none, the reply is always generated."""
        return ()

    def read(self, reply: str, *, cut_off: bool = False) -> Reading:
        """Read a model's words. In a reply that a length limit `cut_off`, only a stated answer counts."""
        text = plain(reply, keep_json=self.reads_json)
        if (value := self._value(text, cut_off)) is not None:
            return Reading("answered", value)
        return Reading("refused" if refuses(text) else "unreadable")

    def from_probabilities(self, probabilities: Sequence[float]) -> Reading:
        """Read a model's probabilities for the `permitted` texts."""
        total = math.fsum(probabilities)
        if not total > 0:  # Also true of NaN, which an overflow in half precision gives.
            return Reading("unreadable")
        return Reading("answered", self._summary([p / total for p in probabilities]))

    @abstractmethod
    def _value(self, text: str, cut_off: bool) -> Any:
        """The value that the text commits to, or None."""

    def _summary(self, shares: Sequence[float]) -> float:
        return math.fsum(index * share for index, share in enumerate(shares))

    @cached_property
    def json(self) -> str:
        return json.dumps({"kind": self.saved_as, **asdict(self)}, ensure_ascii=False)  # type: ignore[call-overload]


@lru_cache(maxsize=4096)
def format_from_json(saved: str) -> Format:
    fields = json.loads(saved)
    return Format.kinds[fields.pop("kind")](**fields)


@dataclass(frozen=True)
class Options(Format, saved_as="Options"):
    """A list of texts, each shown after a label."""

    options: Sequence[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", tuple(self.options))
        if not 2 <= len(self.options) <= len(ascii_uppercase):
            raise InputError(f"A question needs from 2 to {len(ascii_uppercase)} options, not {len(self.options)}.")

    @property
    def permitted(self) -> Sequence[str]:
        return self.options

    @property
    @abstractmethod
    def labels(self) -> Sequence[str]: ...

    def shown(self) -> str:
        return "\n".join(f"{label}. {option}" for label, option in zip(self.labels, self.options, strict=True))

    def _value(self, text: str, cut_off: bool) -> float | None:
        if (quoted := options.exactly(text, tuple(self.options))) is not None:
            return quoted
        return extract(text, options.mentions(text, tuple(self.options), self.labels), cut_off)


@dataclass(frozen=True)
class Choice(Options, saved_as="Choice"):
    """One of several options, shown as A, B, ... The value is the option's index."""

    @property
    def labels(self) -> Sequence[str]:
        return ascii_uppercase[: len(self.options)]

    def _summary(self, shares: Sequence[float]) -> int:
        return shares.index(max(shares))


@dataclass(frozen=True)
class Likert(Options, saved_as="Likert"):
    """A point on a labelled scale, shown numbered from 1. The value counts from 0."""

    @property
    def labels(self) -> Sequence[str]:
        return [str(number) for number in range(1, len(self.options) + 1)]


@dataclass(frozen=True)
class Rating(Format, saved_as="Rating"):
    """A number from `low` to `high`, both included."""

    low: int
    high: int
    lead_in: ClassVar[str] = "Rating: "

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise InputError(f"A rating scale must rise, and {self.low} to {self.high} does not.")

    @cached_property
    def permitted(self) -> Sequence[str]:
        return tuple(str(number) for number in range(self.low, self.high + 1))

    def _value(self, text: str, cut_off: bool) -> float | None:
        return extract(text, numbers.mentions(text, self.low, self.high, cut_off), cut_off)

    def _summary(self, shares: Sequence[float]) -> float:
        return self.low + super()._summary(shares)


@dataclass(frozen=True)
class Verdict(Rating, saved_as="Verdict"):
    """A judge's grade: a whole number, and under the probability readout the likeliest one."""

    lead_in: ClassVar[str] = "Score: "

    def _value(self, text: str, cut_off: bool) -> float | None:
        value = super()._value(text, cut_off)
        return value if value is not None and value % 1 == 0 else None

    def _summary(self, shares: Sequence[float]) -> int:
        return self.low + shares.index(max(shares))


YES_OR_NO = Choice(("No", "Yes"))
