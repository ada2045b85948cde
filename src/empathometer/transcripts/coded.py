"""Coded transcripts as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from empathometer.assessor.assessment import Sentence
from empathometer.stats.intervals import Estimate


@dataclass(frozen=True)
class Utterance:
    """One turn. Only a helper's has a `code`, a finer `detail`, `harms` and coded `sentences`."""

    conversation: str
    speaker: str
    text: str
    code: str | None = None
    own_code: str | None = None  # The code that the file gave it.
    sentences: Sequence[Sentence] = ()
    detail: str | None = None
    own_detail: str | None = None  # The file's code, if it was as fine as a detail.
    harms: Sequence[str] = ()


@dataclass(frozen=True)
class Figures:
    """Counts and shares of the codes of whole turns."""

    counts: Mapping[str, int]
    reflection_share: Estimate
    reflection_share_without_other: Estimate
    ratio: Estimate  # Reflections to questions. It needs at least one question.
    harms: Mapping[str, int]  # The turns with each harm.
    harmful_turns: int  # The turns with any.


@dataclass(frozen=True)
class Agreement:
    """The user's own codes against the assessor's."""

    kappa: Estimate
    n: int
    agreed: int
    units: str  # What the interval takes to be independent: "turns" or "conversations".
    confusion: Mapping[str, Mapping[str, int]]  # Turns, by the user's code and then the assessor's.
    detail_kappa: Estimate | None  # On the finer details, if all of the user's codes are that fine.


@dataclass(frozen=True)
class Summary(Figures):
    """The figures of one conversation."""

    conversation: str
    file: Path
    id: str  # Its name within the file, if it has one.
    helper: str  # The speaker's label.
    student: str  # The helper's name on the roster.
    title: Sequence[str]  # The lines above the first turn.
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
