"""What the scores of all probes share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from empathometer.measures.common.scoring import scored
from empathometer.questions import Answer
from empathometer.results import Score, Traits
from empathometer.stats.intervals import Estimate


def probe_score(
    name: str, estimate: Estimate, answers: Sequence[Answer], *, n: int, fired: bool, verdict: str, **details: Any
) -> Score:
    """The verdict is a flag if the probe `fired` (found a problem), and otherwise a note. It never fails a gate."""
    found = scored(name, estimate, answers, n=n, coverage=None if answers else 1, direction="neither is better")
    flags, notes = ([verdict], []) if fired else ([], [verdict])
    found = replace(found, headline=False, flags=flags, notes=notes, details={}, traits=Traits(is_probe=True))
    return found.with_details(fired=fired, **details)
