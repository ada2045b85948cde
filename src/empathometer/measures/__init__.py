"""The measures. Each is one module or package, and is found by the same contract as another package's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import cast

from empathometer.errors import unknown
from empathometer.measures.common import user_tables
from empathometer.measures.common.measure import Measure, Settings
from empathometer.sources.tables import SUFFIXES

ENTRY_POINTS = "empathometer.measures"
BUILT_IN = {  # Each name is public and saved in run folders. The module that has its MEASURE may move.
    "affective-cognition": "affective_cognition",
    "situations": "situations",
    "empathic-accuracy": "empathic_accuracy",
    "strange-stories": "strange_stories",
    "steu": "steu",
    "see-48": "see_48",
    "eyes": "eyes",
    "faces": "faces",
    "eq-bench": "eq_bench",
    "emobench": "emobench",
    "tombench": "tombench",
    "teq": "teq",
    "iri": "iri",
    "batson": "batson",
    "concern": "concern",
    "empathy-gap": "empathy_gap",
    "support": "support",
    "reply-gap": "reply_gap",
    "conversation": "conversation",
}
JUDGE_CHECKS = {  # These are of a judge, so they are not listed among the measures.
    "judge-check": "judge_checks.stories_check",
    "ratings-check": "judge_checks.ratings_check",
    "controls-check": "judge_checks.controls_check",
    "empathy-check": "judge_checks.empathy_check",
}
ASSESSOR_CHECKS = ("controls-check", "empathy-check")
ASSESSOR_SETTINGS = {f"{check}.reader": "assessor" for check in ASSESSOR_CHECKS}


@dataclass(frozen=True)
class Entry:
    """A measure as a suite runs it. The user's own `--limit` and `--set` take precedence."""

    measure: str
    limit: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)


_STANDARD = "affective-cognition empathic-accuracy strange-stories eyes faces eq-bench emobench tombench teq iri"
SUITES = {
    "starter": (  # The sizes are for two cores.
        Entry("support", limit=24),
        Entry("situations", limit=120),
        Entry("concern", limit=12),
        Entry("empathy-gap", limit=20, settings={"design": "grid", "dimension": "religion", "events": "built-in"}),
    ),
    "standard": (*map(Entry, _STANDARD.split()), Entry("empathy-gap")),
}


def entries(what: Iterable[str]) -> list[Entry]:
    """Measures and suites, as measures."""
    return [entry for name in what for entry in SUITES.get(name, [Entry(name)])]


@cache
def _registry() -> dict[str, EntryPoint]:
    own = BUILT_IN | JUDGE_CHECKS
    built_in = {name: EntryPoint(name, f"{__name__}.{module}:MEASURE", ENTRY_POINTS) for name, module in own.items()}
    return built_in | {each.name: each for each in entry_points(group=ENTRY_POINTS) if each.name not in own}


def names() -> list[str]:
    """The built-in measures, then those that other packages add."""
    return [name for name in _registry() if name not in JUDGE_CHECKS]


def find(name: str) -> Measure:
    """A measure by its name, or a user's test by the path of its file."""
    if name in _registry():
        return cast(Measure, _registry()[name].load())
    if name.lower().endswith(SUFFIXES) or Path(name).is_file():
        return user_tables.from_file(name)
    raise unknown("measure", name, [*names(), *SUITES])


def saved(name: str, settings: Settings) -> Measure:
    """The measure that scores a saved plan. A user's test no longer needs its file."""
    if {"file", "layout", "kind"} <= settings.keys():
        return user_tables.measure(name, settings["file"], settings["layout"], settings["kind"])
    return find(name)
