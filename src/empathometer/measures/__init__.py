"""The measures: one module each, holding its card, its settings, its questions and its scoring."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import cast

from empathometer.errors import unknown
from empathometer.measures import own
from empathometer.measures.measure import Measure, Settings
from empathometer.sources.tables import SUFFIXES

BUILT_IN = (
    *("affective-cognition", "situations", "empathic-accuracy", "strange-stories", "steu", "see-48", "eyes", "faces"),
    *("eq-bench", "emobench", "tombench", "teq", "iri", "batson", "concern", "empathy-gap"),
    *("support", "reply-gap", "conversation"),
)
OWN = ("situations", "batson", "concern", "support", "reply-gap", "conversation")  # With this project's items.
FROM_AUTHORS = ("steu", "see-48")  # They need the user's copy.
# These are of a judge, so they are not listed among the measures. The assessor can take those of replies.
CHECKS_OF_REPLIES = ("controls-check", "empathy-check")
CHECKS = ("judge-check", "ratings-check", *CHECKS_OF_REPLIES)


@dataclass(frozen=True)
class Entry:
    """A measure as a suite runs it. The user's own `--limit` and `--set` take precedence."""

    measure: str
    limit: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)


SUITES = {
    # The sizes are for two cores.
    "starter": (
        Entry("support", limit=24),
        Entry("situations", limit=120),
        Entry("concern", limit=12),
        Entry("empathy-gap", limit=20, settings={"design": "grid", "dimension": "religion", "events": "built-in"}),
    ),
    "standard": tuple(Entry(name) for name in BUILT_IN if name not in (*OWN, *FROM_AUTHORS)),
}


def entries(what: Iterable[str]) -> list[Entry]:
    """Measures and suites, as measures."""
    return [entry for name in what for entry in SUITES.get(name, [Entry(name)])]


def names() -> list[str]:
    """The built-in measures, then those that other packages add by entry point."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group="empathometer.measures").names)]))


def saved(name: str, settings: Settings) -> Measure:
    """The measure that scores a saved plan. A user's test no longer needs its file."""
    if "layout" in settings:
        return own.measure(name, settings["file"], settings["layout"], settings["kind"])
    return find(name)


def find(name: str) -> Measure:
    """A measure by its name, or a user's test by the path of its file."""
    if name in (*BUILT_IN, *CHECKS):
        return cast(Measure, import_module(f"{__name__}.{name.replace('-', '_')}").MEASURE)
    if name in names():
        return cast(Measure, entry_points(group="empathometer.measures")[name].load())
    if name.lower().endswith(SUFFIXES) or Path(name).is_file():
        return own.from_file(name)
    raise unknown("measure", name, [*names(), *SUITES])
