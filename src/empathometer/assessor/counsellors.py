"""Summary figures of a helper's codes, and those of AnnoMI's counsellors by the experts' codes of whole turns."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from empathometer.assessor.labels import CODES

# The reflections to a question that MITI 4, the standard coding manual, marks as fair and as good.
FAIR_RATIO = 1.0
GOOD_RATIO = 2.0


@dataclass(frozen=True)
class Summary:
    """Counts by code, and what follows from them. A figure with nothing to divide by is None."""

    reflection: int = 0
    question: int = 0
    input: int = 0
    other: int = 0

    @property
    def counts(self) -> dict[str, int]:
        return {code: getattr(self, code) for code in CODES}

    @property
    def reflection_share(self) -> float | None:
        return _divide(self.reflection, sum(self.counts.values()))

    @property
    def reflection_share_without_other(self) -> float | None:
        """The share to compare typed chat with: speech is full of "Mm-hmm" turns, and chat is not."""
        return _divide(self.reflection, self.reflection + self.question + self.input)

    @property
    def ratio(self) -> float | None:
        """Reflections to questions (R:Q)."""
        return _divide(self.reflection, self.question)


def summarise(codes: Iterable[str]) -> Summary:
    return Summary(**Counter(codes))


def _divide(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class Quartiles(NamedTuple):
    lower: float
    median: float
    upper: float


@dataclass(frozen=True)
class Counsellors:
    """`pooled` counts all their turns together. The rest is by conversation, and R:Q by those `with_question`."""

    conversations: int
    pooled: Summary
    reflection_share: Quartiles
    reflection_share_without_other: Quartiles
    ratio: Quartiles
    with_question: int
    at_least_fair: int
    at_least_good: int


HIGH = Counsellors(
    conversations=110,
    pooled=Summary(reflection=1265, question=1245, input=469, other=1462),
    reflection_share=Quartiles(0.179, 0.268, 0.377),
    reflection_share_without_other=Quartiles(0.2425, 0.417, 0.574),
    ratio=Quartiles(0.5, 1.0, 1.76),
    with_question=103,
    at_least_fair=54,
    at_least_good=24,
)
LOW = Counsellors(
    conversations=23,
    pooled=Summary(reflection=31, question=141, input=145, other=124),
    reflection_share=Quartiles(0.0, 0.0, 0.087),
    reflection_share_without_other=Quartiles(0.0, 0.0, 0.114),
    ratio=Quartiles(0.0, 0.0, 0.173),
    with_question=20,
    at_least_fair=2,
    at_least_good=0,
)
