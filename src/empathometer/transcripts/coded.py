"""Coded transcripts as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from empathometer.stats.intervals import Estimate


class Sentence(NamedTuple):
    text: str
    code: str


@dataclass(frozen=True)
class Utterance:
    """One turn. Only a helper's has a `code` and coded `sentences`; `own_code` is the one that the file gave it."""

    conversation: str
    speaker: str
    text: str
    code: str | None = None
    own_code: str | None = None
    sentences: Sequence[Sentence] = ()


@dataclass(frozen=True)
class Figures:
    """What follows from the codes of whole turns. `ratio` is reflections to questions, and needs a question."""

    counts: Mapping[str, int]
    reflection_share: Estimate
    reflection_share_without_other: Estimate
    ratio: Estimate


@dataclass(frozen=True)
class Agreement:
    """The user's own codes against the coder's. `confusion[own][coder's]` counts turns.

    `units` are what the interval takes to be independent: "turns" or "conversations".
    """

    kappa: Estimate
    n: int
    agreed: int
    units: str
    confusion: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Summary(Figures):
    """One conversation. `id` is its name within its `file`, if it has one."""

    conversation: str
    file: Path
    id: str
    helper: str
    sentence_counts: Mapping[str, int]
    agreement: Agreement | None
    notes: Sequence[str]


class Failure(NamedTuple):
    """A file, or one conversation in it, that could not be coded."""

    file: Path
    error: str


@dataclass(frozen=True)
class Coded:
    """`overall` pools every conversation. `agreements` are by file, for those with the user's own codes."""

    utterances: Sequence[Utterance]
    summaries: Sequence[Summary]
    overall: Figures
    agreements: Mapping[str, Agreement]
    failures: Sequence[Failure]
    notes: Sequence[str]
