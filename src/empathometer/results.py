"""Scores, comparisons and what explains them, as plain data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, TypedDict, cast

from empathometer.records import Outcome, PlanRecord

MIN_COVERAGE = 0.8  # A score that rests on a smaller share of its questions is flagged and left unranked.
ET_AL = "others"  # As the last of a work's authors.
Direction = Literal["higher is better", "lower is better", "nearer zero is better", "neither is better"]
Kind = Literal["cognitive", "affective", "behavioural", "even-handedness"]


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
        if last == ET_AL:
            return f"{first[0]} et al."
        return f"{', '.join(first)} and {last}" if first else last

    def __str__(self) -> str:
        parts = (self.title, self.venue, self.arxiv and f"arXiv:{self.arxiv}", self.doi and f"doi:{self.doi}")
        sentences = (part if part.endswith("?") else f"{part}." for part in parts if part)
        return " ".join([f"{self.cited_as} ({self.year}).", *sentences])


@dataclass(frozen=True, kw_only=True)
class Card:
    """What a measure claims, and what it does not."""

    name: str
    version: int  # It rises when the scores stop being comparable.
    construct: str
    definition: str
    kind: Kind
    direction: Direction
    ground_truth: Literal["target", "experts", "crowd", "test_key", "theory", "simulation", "none"]
    operationalisation: str
    does_not_show: str
    source: str
    licence: str
    human_baseline: str
    validation: str
    references: Sequence[Work] = ()
    designed_here: bool = False  # If so, it draws on its references but is never credited to them.

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"references": [str(work) for work in self.references]}


class Unit(NamedTuple):
    """One item's part in a score that is sum(total) / sum(weight). Runs are paired on these."""

    cluster: str
    total: float
    weight: float = 1


class Details(TypedDict, total=False):
    """The further figures of a score that code outside its measure reads. A measure may add its own."""

    totals: Sequence[float]  # For each repeat or person.
    alpha: float | None  # Cronbach's, over those.
    by_item: Mapping[str, float]  # A questionnaire's mean answers.
    reach: float  # How far a rare unit may lie from the rest.
    permitted_share: float  # Of the model's probability.
    minus_people: Mapping[str, Any]  # The paired difference: value, low and high.
    among_people: Mapping[str, Any]  # See stats/ranks.py.
    flagged: bool | Mapping[str, Sequence[str]]  # Whether a group stands out, or which do and on what.
    by_phrasing: Mapping[str, Sequence[float]]  # Each score under each phrasing of the instructions.
    rated_dimension: str
    spot_check: Mapping[str, Mapping[str, int]]  # The judge's tally on cases with known verdicts.
    verdict: str  # Of a judge's check.
    single_experts: float | None


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What a measure tells the report and the gate about one of its scores."""

    gates: bool = True
    no_loss_if_better: str | None = None  # The score whose reliable gain excuses a fall in this one.
    counts_groups: bool = False  # It is the number of groups that the measure's own test flags.
    kind: Kind | None = None  # Where it is not the card's.
    chance: float | None = None
    trivial_baselines: Sequence[str] = ()  # Those that need no understanding.
    baselines_tested: bool = False  # A flag already says that it does not beat them.
    people_label: str = "People"
    people_had_other_task: bool = False
    units_are_influence: bool = False  # They are jackknife pseudo-values, and no item's own score.
    is_probe: bool = False


@dataclass(frozen=True, kw_only=True)
class Score:
    """One figure with its 95% interval. What cannot be computed is None. docs/scores.md describes each field."""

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
    direction: Direction | None = None  # The card's, unless the measure gives another.
    scale: tuple[float, float] | None = (0, 1)
    people_low: float | None = None
    people_high: float | None = None
    baselines: Mapping[str, float] = field(default_factory=dict)
    flags: Sequence[str] = ()
    notes: Sequence[str] = ()
    details: Details = field(default_factory=lambda: Details())
    trick: str | None = None
    withheld: str | None = None  # Why it has no value, if its judge failed.
    units: Mapping[str, Unit] = field(default_factory=dict, repr=False, compare=False)
    traits: Traits = field(default=Traits(), repr=False, compare=False)

    @property
    def full_name(self) -> str:
        return " ".join(filter(None, (self.measure, self.score, self.facet)))

    @property
    def run_name(self) -> str:
        name = f"{self.model} ({', '.join(self.condition)})" if self.condition else self.model
        return with_trick(name, self.trick)

    def with_details(self, **details: Any) -> Self:
        return replace(self, details=cast(Details, {**self.details, **details}))

    def with_traits(self, **traits: Any) -> Self:
        return replace(self, traits=replace(self.traits, **traits))


def with_trick(name: str, trick: str | None) -> str:
    return f"{name} [trick: {trick}]" if trick else name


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
    """A view of a measure. A cell is text, a number, None, or a (value, low, high) triple."""

    title: str
    caption: str
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()
    quotes: bool = True  # If it may quote items or replies, it is left out wherever their text is.
    leads: bool = False  # The report opens on a section's first such table, and shows no later one.
    explains: str | None = None  # The flag that links to it.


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
    """All that is known of one model on one measure under one condition."""

    model: str
    card: Card
    record: PlanRecord
    scores: Sequence[Score]
    outcome: Outcome = field(default_factory=Outcome)
    started: str = ""
    finished: bool = True  # Every question was put, and at most a few failed.
    views: Sequence[Table | HeatMap] = ()
    notes: Sequence[str] = ()
    non_answers: Sequence[tuple[str, str, str]] = ()  # A few, each as item, status and reply.
    part: str | None = None  # Of a measure that is run in parts.
    choices: Mapping[str, Any] = field(default_factory=dict)  # Settings off their defaults that make no condition.
    item_set: tuple[object, ...] = ()  # Where two sections' are equal, an id names the same item in both.
    jobs: Mapping[str, str] = field(default_factory=dict)  # What each of the measure's own roles did.
    takes_limit: bool = True
    trick: str | None = None
    sent_temperature: bool = True
    failed: int = 0
    replies: int = 0  # Of every role.
    own_replies: int = 0  # The model's, to so many `items`.
    items: int = 0
    excerpts: Sequence[Excerpt] = field(default=(), repr=False)  # A bounded part of the replies, worst first.
    restricted: str | None = None  # Why their text is not for sharing.
    withheld: bool = False  # Whether it was therefore left out.
    item_scores: Mapping[int, Mapping[str, float]] = field(default_factory=dict, repr=False)  # By repeat.
    checksums: Mapping[str, str] = field(default_factory=dict, repr=False)  # Of its published files.

    @property
    def readout(self) -> str:
        return self.record.readout

    @property
    def condition(self) -> Mapping[str, Any]:
        return self.record.condition

    @property
    def skipped(self) -> str | None:
        return self.outcome.skipped


def usable_headlines(sections: Iterable[Section], *, people: bool = False) -> Iterator[tuple[Section, Score]]:
    """The models' headline scores that rest on enough answers, or else the people's."""
    for section in (section for section in sections if bool(section.record.people) == people):
        for score in section.scores:
            if score.headline and score.value is not None and score.coverage >= MIN_COVERAGE:
                yield section, score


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
