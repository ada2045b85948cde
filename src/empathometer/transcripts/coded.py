"""Coded transcripts as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from empathometer.assessor.assessment import Sentence
from empathometer.stats.intervals import Estimate


@dataclass(frozen=True)
class Utterance:
    """One turn. Only a helper's has a `code`, a finer `detail`, `harms` and coded `sentences`.

    `own_code` is the code that the file gave it, and `own_detail` the same more finely if the file was that fine.
    """

    conversation: str
    speaker: str
    text: str
    code: str | None = None
    own_code: str | None = None
    sentences: Sequence[Sentence] = ()
    detail: str | None = None
    own_detail: str | None = None
    harms: Sequence[str] = ()


@dataclass(frozen=True)
class Figures:
    """What follows from the codes of whole turns. `ratio` is reflections to questions, and needs a question.

    `harms` counts the turns with each harm, and `harmful_turns` those with any.
    """

    counts: Mapping[str, int]
    reflection_share: Estimate
    reflection_share_without_other: Estimate
    ratio: Estimate
    harms: Mapping[str, int]
    harmful_turns: int


@dataclass(frozen=True)
class Agreement:
    """The user's own codes against the assessor's. `confusion[own][assessor's]` counts turns.

    `units` are what the interval takes to be independent: "turns" or "conversations". `detail_kappa` is on the finer
    details, where all of the user's codes are that fine.
    """

    kappa: Estimate
    n: int
    agreed: int
    units: str
    confusion: Mapping[str, Mapping[str, int]]
    detail_kappa: Estimate | None


@dataclass(frozen=True)
class Summary(Figures):
    """One conversation. `id` is its name within its `file`, if it has one.

    `helper` is the speaker's label, `student` their name on the roster, and `title` the lines above the first turn.
    """

    conversation: str
    file: Path
    id: str
    helper: str
    student: str
    title: Sequence[str]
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
