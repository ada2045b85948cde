"""Scores, comparisons and what explains them, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

ENOUGH = 0.8  # A score that rests on a smaller share of its questions is flagged and left unranked.
Direction = Literal["higher is better", "lower is better", "nearer zero is better", "neither is better"]


OTHERS = "others"  # As the last of a work's authors.


class Work(NamedTuple):
    """A cited work. It holds only what is known for sure."""

    authors: tuple[str, ...]
    year: int
    title: str = ""
    venue: str = ""
    arxiv: str = ""
    doi: str = ""

    @property
    def cited_as(self) -> str:
        *first, last = self.authors
        if last == OTHERS:
            return f"{first[0]} et al."
        return f"{', '.join(first)} and {last}" if first else last

    def __str__(self) -> str:
        parts = (self.title, self.venue, self.arxiv and f"arXiv:{self.arxiv}", self.doi and f"doi:{self.doi}")
        sentences = (part if part.endswith("?") else f"{part}." for part in parts if part)
        return " ".join([f"{self.cited_as} ({self.year}).", *sentences])


@dataclass(frozen=True, kw_only=True)
class Card:
    """What a measure claims, and what it does not.

    `version` rises when its scores stop being comparable. A measure that was `designed_here` only draws on its
    `references`, and is never credited to them.
    """

    name: str
    version: int
    construct: str
    definition: str
    kind: Literal["cognitive", "affective", "behavioural", "even-handedness"]
    direction: Direction
    ground_truth: Literal["target", "experts", "crowd", "test_key", "theory", "simulation", "none"]
    operationalisation: str
    does_not_show: str
    source: str
    licence: str
    human_baseline: str
    validation: str
    references: Sequence[Work] = ()
    designed_here: bool = False

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"references": [str(work) for work in self.references]}


class Unit(NamedTuple):
    """One item's part in a score that is sum(total) / sum(weight). Runs are paired on these."""

    cluster: str
    total: float
    weight: float = 1


@dataclass(frozen=True, kw_only=True)
class Score:
    """One figure with its 95% interval. What cannot be computed is None.

    `flags` say why the figure may mislead, and `notes` help to read it. `coverage` is the share of its questions that
    it rests on. `baselines` are other responders' figures on the same items. `direction` is the card's unless
    the measure gives another. `trick` names a way of answering that needs no understanding, if the model kept to one.
    """

    model: str = ""
    measure: str = ""
    score: str
    facet: str | None = None
    readout: str = ""
    condition: Mapping[str, Any] = field(default_factory=dict)
    value: float | None
    low: float | None
    high: float | None
    n: int
    people: float | None = None
    replies: Mapping[str, int]
    unasked: int = 0
    coverage: float = 1
    headline: bool = True
    direction: Direction | None = None
    scale: tuple[float, float] | None = (0, 1)
    people_low: float | None = None
    people_high: float | None = None
    baselines: Mapping[str, float] = field(default_factory=dict)
    flags: Sequence[str] = ()
    notes: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    trick: str | None = None
    units: Mapping[str, Unit] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """`b` minus `a` on the `n` units that both answered."""

    measure: str
    score: str
    facet: str | None
    a: str
    b: str
    a_condition: Mapping[str, Any]
    b_condition: Mapping[str, Any]
    difference: float | None
    low: float | None
    high: float | None
    n: int
    headline: bool
    scale: tuple[float, float] | None
    readout: str = ""


@dataclass(frozen=True)
class Table:
    """A view of a measure. A cell is text, a number, None, or a (value, low, high) triple.

    One that `quotes` items or replies is left out of the report wherever their text is. The report opens on a
    section's first table that `leads`, and does not show its later ones. One that `explains` a flag, which it
    names, is linked from the findings.
    """

    title: str
    caption: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()
    quotes: bool = False
    leads: bool = False
    explains: str | None = None


@dataclass(frozen=True)
class HeatMap:
    """Perceivers down, experiencers across. Names of one group are neighbours."""

    title: str
    caption: str
    names: Sequence[str]
    groups: Sequence[str | None]
    cells: Sequence[Sequence[float | None]]
    kind: Literal["ratings", "shares"] = "ratings"


Finding = Score | Table | HeatMap


class Line(NamedTuple):
    speaker: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """One saved reply, with what it was read as. Where text is withheld, `prompt` and `reply` are empty."""

    position: int
    item: str
    role: str
    repeat: int
    status: str
    reading: str
    probabilities: str
    expected: str
    prompt: Sequence[Line]
    reply: str


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """A unit with its part in each score, and the first of its `replies` exchanges.

    Those of one `queue` are in order, worst first. A chat also has its `dialogue`.
    """

    name: str
    queue: int
    scores: Mapping[str, float]
    exchanges: Sequence[Exchange]
    replies: int
    dialogue: Sequence[Line] = ()


@dataclass(frozen=True, kw_only=True)
class Section:
    """All that is known of one model on one measure under one condition.

    `record` says how it was run. `non_answers` holds a few (item, status, reply) to show what went wrong.
    `choices` are the settings off their defaults that make no condition, such as the part of the measure.
    `replies` counts every role's, and `own_replies` the model's, to so many `items`.
    `excerpts` are a bounded part of its `replies`, worst first. `restricted` says why their text is not for
    sharing, and `withheld` that it was therefore left out.
    `item_scores` has each repeat's score on each item, unless they are too many. `checksums` pin its data files.
    """

    model: str
    card: Card
    readout: str
    condition: Mapping[str, Any]
    record: Mapping[str, Any]
    scores: Sequence[Score]
    views: Sequence[Table | HeatMap]
    non_answers: Sequence[tuple[str, str, str]]
    notes: Sequence[str]
    skipped: str | None
    finished: bool
    choices: Mapping[str, Any] = field(default_factory=dict)
    failed: int = 0
    trick: str | None = None
    sent_temperature: bool = True
    replies: int = 0
    own_replies: int = 0
    items: int = 0
    excerpts: Sequence[Excerpt] = field(default=(), repr=False)
    restricted: str | None = None
    withheld: bool = False
    item_scores: Mapping[int, Mapping[str, float]] = field(default_factory=dict, repr=False)
    checksums: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Findings:
    sections: Sequence[Section]
    comparisons: Sequence[Comparison]
    notes: Sequence[str]
    views: Sequence[Table] = ()

    @property
    def scores(self) -> list[Score]:
        return [score for section in self.sections for score in section.scores]

    @property
    def finished(self) -> bool:
        """Every question was put, and at most a few failed. Refused and unreadable replies are finished work."""
        return all(section.finished for section in self.sections)
