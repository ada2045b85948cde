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
    """A probe never gates. Its verdict is a flag if it fired, and otherwise a note."""
    found = scored(name, estimate, answers, n=n, coverage=None if answers else 1, headline=False)
    return replace(
        found,
        direction="neither is better",
        flags=[verdict] if fired else [],
        notes=[] if fired else [verdict],
        details={},
        traits=Traits(is_probe=True),
    ).with_details(fired=fired, **details)
