"""What a measure declares. The runner does the asking."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple, TypeVar

from empathometer.errors import InputError, unknown
from empathometer.questions import Answer, Question, Readout, Role
from empathometer.results import Card, Finding
from empathometer.sources.published import Source

T = TypeVar("T")
Settings = Mapping[str, Any]
BANKS = Path(__file__).parent / "banks"


@dataclass(frozen=True)
class Setting:
    """One `--set MEASURE.KEY=VALUE`. With a float default it takes a positive number.

    A value other than the default is a `condition`, never pooled with another. A `facet` picks one part of the measure.
    An `effort` changes only how much is asked, so that a later run replaces an earlier one.
    """

    default: str | float | None
    help: str
    choices: Sequence[str] = ()
    role: str = "condition"
    source: Source | None = None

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
        if self.choices and text.lower() not in self.choices:
            raise unknown(f"value of {name}", text, self.choices)
        if not text:
            raise InputError(f"{name} needs a value: {self.help}")
        return text.lower() if self.choices else text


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

    def deal(
        self, units: Iterable[T], facet: Callable[[T], Hashable], cluster: Callable[[T], Hashable] = id
    ) -> list[T]:
        """The first `limit` units of an order in which every start is a fair sample.

        Facets come up in proportion to their sizes, and each gives a unit from the cluster that has been used least.
        """
        rng = self.rng("deal")
        piles: defaultdict[Hashable, list[tuple[int, float, T]]] = defaultdict(list)
        for unit in units:
            heapq.heappush(piles[facet(unit)], (0, rng.random(), unit))
        turns = [((rank + rng.random()) / len(pile), pile) for pile in piles.values() for rank in range(len(pile))]
        used: Counter[Hashable] = Counter()
        dealt = []
        for _, pile in islice(sorted(turns, key=lambda turn: turn[0]), self.limit):
            count, order, unit = heapq.heappop(pile)
            while count != used[cluster(unit)]:
                count, order, unit = heapq.heappushpop(pile, (used[cluster(unit)], order, unit))
            used[cluster(unit)] += 1
            dealt.append(unit)
        return dealt


class Round(NamedTuple):
    """Questions that can be asked together, and a word on where things stand."""

    questions: Iterable[Question]
    note: str = ""


class Paper(NamedTuple):
    """A test as a form for people: every item, in a fixed order, with its options in a fixed order."""

    instruction: str
    questions: Sequence[Question]


Rounds = Generator[Round, Sequence[Answer], None]


def in_one_round(questions: Callable[[Setup], Iterable[Question]]) -> Callable[[Setup], Rounds]:
    def rounds(setup: Setup) -> Rounds:
        yield Round(questions(setup))

    return rounds


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A measure.

    `rounds` yields questions and is sent each round's answers. `score` must need nothing but saved answers and
    settings. `parts` splits settings that hold lists into runs that are scored apart. `prompts` gives the fewest and
    most prompts to expect, where counting the first round would be wrong or slow. `readout` fixes the readout, and
    `paper` gives the test as people take it. `roles` are those it asks beside the subject and the judge, if the setup
    `needs` them: the setting `seeker` names the seeker's model. A measure that is `stepwise` asks in many rounds, each
    waiting on the last. A measure whose instructions follow `Setup.worded` says on how many units it is `probed`.
    """

    card: Card
    rounds: Callable[[Setup], Rounds]
    score: Callable[[Sequence[Answer], Settings], Iterable[Finding]]
    settings: Mapping[str, Setting] = field(default_factory=dict)
    sources: Sequence[Source] = ()
    parts: Callable[[Settings], Iterable[Settings]] = lambda settings: [settings]
    prompts: Callable[[Setup], tuple[int, int]] | None = None
    judge: Literal["unused", "optional", "needed"] = "unused"
    readout: Readout | None = None
    paper: Callable[[Setup], Paper] | None = None
    roles: Sequence[Role] = ()
    needs: Callable[[Role, Setup], bool] = lambda _role, _setup: True
    probed: int | None = None
    stepwise: Callable[[Settings], bool] = lambda _: False

    def roles_for(self, setup: Setup) -> list[Role]:
        return [role for role in self.roles if self.needs(role, setup)]

    def configure(self, given: Mapping[str, object]) -> list[Settings]:
        settings = {key: setting.default for key, setting in self.settings.items()}
        for key, value in given.items():
            if key not in self.settings:
                raise unknown(f"setting of {self.card.name}", key, self.settings)
            settings[key] = self.settings[key].parse(f"{self.card.name}.{key}", value)
        return list(self.parts(settings))

    def sources_for(self, settings: Settings) -> Sequence[Source]:
        """Published files that only a setting brings in are used when it is `published`."""
        chosen = [each.source for key, each in self.settings.items() if each.source and settings[key] == "published"]
        return [*self.sources, *chosen]

    def departures(self, settings: Settings, role: str) -> dict[str, Any]:
        """The settings of this role that are not at their defaults."""
        return {
            key: settings[key]
            for key, setting in self.settings.items()
            if setting.role == role and settings[key] != setting.default
        }
