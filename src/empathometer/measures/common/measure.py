"""What a measure declares. The runner does the asking. docs/architecture.md walks through one."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from empathometer.errors import InputError, unknown
from empathometer.questions import Answer, Message, Question, Readout, Round, Rounds
from empathometer.results import Card, Finding, Line, Score, Section, Table
from empathometer.sources.published import Source

T = TypeVar("T")
Settings = Mapping[str, Any]
BANKS = Path(__file__).parents[1] / "banks"
# What a value other than the default is. A `condition` is never pooled with another. A `facet` picks one part of the
# measure. An `effort` changes only how much is asked, so a later run replaces an earlier one. A `fixed` one has none.
Effect = Literal["condition", "facet", "effort", "fixed"]


@dataclass(frozen=True)
class Setting:
    """One `--set MEASURE.KEY=VALUE`. With a float default it takes a positive number."""

    default: str | float | None
    help: str
    choices: Sequence[str] = ()  # For a file, the words that may stand in place of a path.
    type: Literal["text", "file", "model"] = "text"
    effect: Effect = "condition"
    changes_items: bool = False  # Under another value, an item's id names another item.
    source: Source | None = None  # The files that the value `published` brings in.

    def parse(self, name: str, value: object) -> str | float:
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value).strip()
        if isinstance(self.default, float):
            try:
                number = float(text)
            except ValueError:
                number = math.nan
            if not 0 < number < math.inf:
                raise InputError(f"{name} must be a positive number, not {text!r}.")
            return number
        if text.lower() in self.choices:
            return text.lower()
        if self.choices and self.type != "file":
            raise unknown(f"value of {name}", text, self.choices)
        if not text:
            raise InputError(f"{name} needs a value: {self.help}")
        return text

    def names_a_file(self, value: object) -> bool:
        return self.type == "file" and value is not None and str(value).lower() not in self.choices


class Role(NamedTuple):
    """A further model that a measure asks. The setting of the same name chooses it."""

    name: str
    default_model: str | None  # With None, the role is filled only if the user names a model.
    job: str  # For the methods paragraph, as in "The help-seeker was played by".


@dataclass(frozen=True)
class Setup:
    """All that a measure's questions may depend on."""

    settings: Settings = field(default_factory=dict)
    seed: int = 0
    limit: int | None = None
    repeats: int = 1
    reason: bool = False
    judge: bool = False
    phrasing: int = 0

    def worded(self, usual: T, second: T, third: T) -> T:
        """One of three phrasings of an instruction. An item's own text is never reworded."""
        return (usual, second, third)[self.phrasing]

    def rng(self, *names: object) -> Random:
        """A generator of its own for each name, so that a larger limit leaves earlier draws as they were."""
        return Random("/".join(map(str, (self.seed, *names))))

    def shuffled(self, options: Sequence[T], *names: object) -> list[T]:
        return self.rng(*names).sample(options, k=len(options))

    def stratified_sample(
        self, units: Iterable[T], facet: Callable[[T], Hashable] = lambda _: None, cluster: Callable[[T], Hashable] = id
    ) -> list[T]:
        """The first `limit` units of an order in which every start is a fair sample.

        Facets come up in proportion to their sizes, and each gives a unit from the cluster that has been used least.
        """
        rng = self.rng("deal")
        strata: defaultdict[Hashable, list[tuple[int, float, T]]] = defaultdict(list)
        for unit in units:
            heapq.heappush(strata[facet(unit)], (0, rng.random(), unit))
        turns = [((rank + rng.random()) / len(each), each) for each in strata.values() for rank in range(len(each))]
        used: Counter[Hashable] = Counter()
        sample = []
        for _, stratum in islice(sorted(turns, key=lambda turn: turn[0]), self.limit):
            count, order, unit = heapq.heappop(stratum)
            while count != used[cluster(unit)]:
                count, order, unit = heapq.heappushpop(stratum, (used[cluster(unit)], order, unit))
            used[cluster(unit)] += 1
            sample.append(unit)
        return sample


class PaperForm(NamedTuple):
    """A test as people take it: every item, in a fixed order, with its options in a fixed order."""

    instruction: str
    questions: Sequence[Question]


class Transcript(NamedTuple):
    """How the report shows a cluster as a dialogue. `lines` is given its answers, and a way to get each one's chat."""

    lines: Callable[[Sequence[Answer], Callable[[Answer], Sequence[Message]]], Iterable[Line]]
    covers: Callable[[Answer], bool]  # Such an answer is not listed again.


class ItemWriter(Protocol):
    """Has a model write fresh items. `consider` gives a row of `columns`, or says why the reply is dropped."""

    columns: Sequence[str]
    setting: str  # The one that reads such a table.

    def questions(self, number: int) -> Iterable[Question]: ...
    def consider(self, question: Question, reply: str) -> list[str] | str: ...


def in_one_round(questions: Callable[[Setup], Iterable[Question]]) -> Callable[[Setup], Rounds]:
    def rounds(setup: Setup) -> Rounds:
        yield Round(questions(setup))

    return rounds


def always_text(_: Settings) -> Readout:
    return "text"


def shareable(_: Settings) -> None:
    """The items are this project's own, so a report may show them."""


def quotes_people(_: Settings) -> str:
    """Why a report must not show items that real people wrote."""
    return "it holds real people's own words"


def right_option(answer: Answer) -> int | None:
    """The expected answer, for questions whose key has the right option's index under `right`."""
    right = answer.key.get("right")
    return right if isinstance(right, int) else None


@dataclass(frozen=True, kw_only=True)
class Measure:
    card: Card
    # Yields rounds of questions, and is sent each round's answers.
    rounds: Callable[[Setup], Rounds]
    # Gets nothing but the saved answers and settings.
    score: Callable[[Sequence[Answer], Settings], Iterable[Finding]]
    settings: Mapping[str, Setting] = field(default_factory=dict)
    sources: Sequence[Source] = ()

    # Who is asked, beside the model under test.
    judge: Literal["unused", "optional", "needed"] = "unused"
    uses_assessor: Callable[[Setup], bool] = lambda _: False
    roles: Sequence[Role] = ()

    # Splits settings that hold lists into runs that are scored apart.
    parts: Callable[[Settings], Iterable[Settings]] = lambda settings: [settings]
    # The fewest and most prompts to expect, where playing the rounds through would be wrong or slow.
    prompts: Callable[[Setup], tuple[int, int]] | None = None
    # The readout, if the user has no choice.
    readout: Callable[[Settings], Readout | None] = lambda _: None
    # If it asks in too many rounds for --batch, what the user can do.
    cannot_batch: Callable[[Settings], str | None] = lambda _: None
    takes_limit: bool = True
    # On how many units --probe tries it. Its instructions must then follow `Setup.worded`.
    probed: int | None = None
    # The test as people take it, and whether their answers can stand beside a run with these settings.
    paper: Callable[[Setup], PaperForm] | None = None
    takes_people: Callable[[Settings], bool] = lambda _: True

    # Why a report must not show its items and replies. Those from the user's own files are never shown unasked.
    restricted: Callable[[Settings], str | None] = lambda _: "the test has its own terms of use"
    # The value that a right answer has.
    expected: Callable[[Answer], float | None] = lambda _: None
    transcript: Transcript | None = None
    # One respondent's values for the item export, where the scores' units do not give them.
    item_values: Callable[[Sequence[Answer]], Mapping[str, float]] = lambda _: {}
    # A table that sets it beside other measures.
    cross_table: Callable[[Sequence[Section]], Table] | None = None
    # For `reproduce`: the scores of each model whose answers were published.
    released: Callable[[], Mapping[str, Sequence[Score]]] | None = None
    # For `generate`, given a seed.
    writer: Callable[[int], ItemWriter] | None = None

    def __post_init__(self) -> None:
        models = {
            name: Setting(default, f"The model that plays the {name}.", type="model", effect="effort")
            for name, default, _ in self.roles
        }
        object.__setattr__(self, "settings", models | {**self.settings})

    def configure(self, given: Mapping[str, object]) -> list[Settings]:
        settings = {key: setting.default for key, setting in self.settings.items()}
        for key, value in given.items():
            if key not in self.settings:
                raise unknown(f"setting of {self.card.name}", key, self.settings)
            settings[key] = self.settings[key].parse(f"{self.card.name}.{key}", value)
        return list(self.parts(settings))

    def sources_for(self, settings: Settings) -> Sequence[Source]:
        published = [each for key, each in self.settings.items() if str(settings.get(key)).lower() == "published"]
        return [*self.sources, *(setting.source for setting in published if setting.source)]

    def users_files(self, settings: Settings) -> dict[str, str]:
        return {key: settings[key] for key, each in self.settings.items() if each.names_a_file(settings.get(key))}

    def non_default_settings(self, settings: Settings, *effects: Effect) -> dict[str, Any]:
        return {
            key: settings[key]
            for key, setting in self.settings.items()
            if setting.effect in effects and settings.get(key, setting.default) != setting.default
        }
