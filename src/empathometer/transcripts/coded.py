"""Coded transcripts as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from empathometer.assessor.assessment import Sentence
from empathometer.stats.intervals import Estimate


class Reading(NamedTuple):
    """What the assessor made of a turn."""

    code: str | None
    detail: str | None
    harms: Sequence[str]
    sentences: Sequence[Sentence]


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
    key: str = ""  # What a correction names it by.
    assessor: Reading | None = None  # The assessor's own codes, if a teacher has corrected any.

    @property
    def assessed(self) -> Reading:
        return self.assessor or Reading(self.code, self.detail, self.harms, self.sentences)


@dataclass(frozen=True)
class Figures:
    """Counts and shares of the codes of whole turns, except where sentences are named."""

    counts: Mapping[str, int]
    reflection_share: Estimate
    reflection_share_without_other: Estimate
    ratio: Estimate  # Reflections to questions. It needs at least one question.
    harms: Mapping[str, int]  # The turns with each harm.
    harmful_turns: int  # The turns with any.
    harmful_share: Estimate
    sentence_details: Mapping[str, int]  # The sentences with each finer detail.
    open_share: Estimate  # Of the sentences that are questions.
    affirmation_share: Estimate  # Of all sentences.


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
class Source:
    """Where a conversation comes from, and what is known of it beside its turns."""

    conversation: str
    file: Path
    id: str  # Its name within the file, if it has one.
    key: str  # What a correction names it by.
    helper: str  # The speaker's label.
    student: str
    date: str  # In ISO form, or empty.
    case: str
    retry: bool
    title: Sequence[str]  # The lines above the first turn.
    page: str  # Within the class's folder.
    file_key: str  # Rows with this key are replaced when it is coded again.
    assessor_version: int
    notes: Sequence[str]


@dataclass(frozen=True)
class Summary(Figures, Source):
    """The figures of one conversation."""

    sentence_counts: Mapping[str, int]
    agreement: Agreement | None
    corrected_turns: int


class Record(NamedTuple):
    """A conversation as the assessor coded it, before any correction."""

    source: Source
    utterances: Sequence[Utterance]


class Failure(NamedTuple):
    """A file, or one conversation in it, that could not be coded."""

    file: Path
    error: str


@dataclass(frozen=True)
class Coded:
    """`overall` pools the conversations, but not retries. `agreements` are by file, for those with own codes."""

    utterances: Sequence[Utterance]
    summaries: Sequence[Summary]
    overall: Figures
    agreements: Mapping[str, Agreement]
    failures: Sequence[Failure]
    notes: Sequence[str]
