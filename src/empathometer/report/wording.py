"""How figures and conditions are written, the same in every output."""

from collections.abc import Mapping
from typing import Any

from empathometer.results import Comparison, Score

SCOPE = (
    "empathometer does not measure crisis handling or clinical safety, and no score shows that a model feels anything."
)


def number(value: float | None, scale: tuple[float, float] | None = None, *, signed: bool = False) -> str:
    if value is None:
        return "–"
    digits = 3 if scale and scale[1] <= 1 else 2
    sign = "+" if signed or (scale and scale[0] < 0) else ""
    return f"{value:{sign}z.{digits}f}"


def interval(
    low: float | None, high: float | None, scale: tuple[float, float] | None = None, *, signed: bool = False
) -> str:
    return "none" if low is None else f"{number(low, scale, signed=signed)} to {number(high, scale, signed=signed)}"


def name(score: Score | Comparison) -> str:
    return f"{score.score}: {score.facet}" if score.facet else score.score


def condition(departures: Mapping[str, Any]) -> str:
    def short(text: str) -> str:  # Both ends are kept, as two system prompts often share their start.
        return text if len(text) <= 60 else f"{text[:32]} … {text[-24:]}"

    return ", ".join(
        key if value is True else f"{key}={short(' '.join(str(value).split()))}" for key, value in departures.items()
    )


def sides(comparison: Comparison) -> tuple[str, str]:
    """What differs between the two sides: the model, or else the condition."""
    if comparison.a != comparison.b:
        shared = f" ({condition(comparison.a_condition)})" if comparison.a_condition else ""
        return comparison.a + shared, comparison.b
    a, b = comparison.a_condition, comparison.b_condition
    own_a, own_b = (
        {key: value for key, value in one.items() if other.get(key) != value} for one, other in ((a, b), (b, a))
    )
    return f"{comparison.a} ({condition(own_a) or 'default'})", f"{comparison.b} ({condition(own_b) or 'default'})"


def non_answers(score: Score) -> str:
    counts = {**score.replies, "answered": 0, "unasked": score.unasked}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count) or "0"


def remarks(score: Score) -> list[str]:
    """A score's notes, after what its details say in words."""
    said = []
    if standing := score.details.get("among_people"):
        below, low, high = standing["below"].values()
        around = "" if low is None else f" (95% interval {low:.0%} to {high:.0%})"
        runs = "1 distinct run" if standing["runs"] == 1 else f"{standing['runs']} runs"
        said.append(
            f"Above {below:.0%} of {standing['people']:,} people{around}; "
            f"Mann-Whitney U = {standing['u']:g}, p = {standing['p']:.2g}, on {runs}."
        )
        if standing["sign_p"] is not None:
            said[-1] += f" Sign test of the people against this total: p = {standing['sign_p']:.2g}."
    chance = score.baselines.get("chance")
    if chance is not None and score.low is not None and score.low <= chance:
        said.append(f"Not reliably above chance ({number(chance, score.scale)}).")
    return [*said, *score.notes]


def cell(value: Any) -> str:
    """A cell of a view's table."""
    if isinstance(value, tuple):
        around = "" if value[1] is None else f" ({interval(*value[1:])})"
        return number(value[0]) + around
    if isinstance(value, float) or value is None:
        return number(value)
    return f"{value:,}" if isinstance(value, int) else str(value)
