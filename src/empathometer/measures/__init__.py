"""The measures: one module each, holding its card, its settings, its questions and its scoring."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.metadata import entry_points
from typing import cast

from empathometer.errors import unknown
from empathometer.measures.measure import Measure

BUILT_IN = ("affective-cognition", "situations", "teq", "empathy-gap")


@dataclass(frozen=True)
class Entry:
    """A measure as a suite runs it. The user's own `--limit` and `--set` take precedence."""

    measure: str
    limit: int | None = None
    settings: Mapping[str, str] = field(default_factory=dict)


SUITES = {
    # The sizes fit about five minutes on two cores that have bfloat16.
    "starter": (
        Entry("situations", limit=160),
        Entry("empathy-gap", limit=22, settings={"design": "grid", "dimension": "religion", "events": "built-in"}),
    ),
    "standard": (Entry("affective-cognition"), Entry("teq"), Entry("empathy-gap")),
}


def entries(what: Iterable[str]) -> list[Entry]:
    """Measures and suites, as measures."""
    return [entry for name in what for entry in SUITES.get(name, [Entry(name)])]


def names() -> list[str]:
    """The built-in measures, then those that other packages add by entry point."""
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group="empathometer.measures").names)]))


def find(name: str) -> Measure:
    if name in BUILT_IN:
        return cast(Measure, import_module(f"{__name__}.{name.replace('-', '_')}").MEASURE)
    if name in names():
        return cast(Measure, entry_points(group="empathometer.measures")[name].load())
    raise unknown("measure", name, [*names(), *SUITES])
