"""How figures and conditions are written, the same in every output."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from empathometer.measures.common.scoring import CHANCE
from empathometer.records import ASSESSOR
from empathometer.results import Card, Comparison, Excerpt, Score

SCOPE = (
    "empathometer does not measure crisis handling or clinical safety, and no score shows that a model feels anything."
)
STATUSES = ("answered", "refused", "unreadable", "truncated", "failed")
ROUNDING_ERROR = 1e-9


def number(value: float | None, scale: tuple[float, float] | None = None, *, signed: bool = False) -> str:
    if value is None:
        return "–"
    digits = 3 if scale and scale[1] <= 1 else 0 if isinstance(value, int) else 2
    sign = "+" if signed or (scale and scale[0] < 0) else ""
    return f"{value:{sign}z.{digits}f}"


def interval(
    low: float | None, high: float | None, scale: tuple[float, float] | None = None, *, signed: bool = False
) -> str:
    ends = [number(float(end), scale, signed=signed) for end in (low, high) if end is not None]
    return " to ".join(ends) or "none"


def name(score: Score | Comparison) -> str:
    return f"{score.score}: {score.facet}" if score.facet else score.score


def title(score: Score | Comparison) -> str:
    """A score's name with its measure's, less a word that adds nothing."""
    word = "" if score.score == "score" or score.measure.endswith(f"-{score.score}") else f" {score.score}"
    return score.measure + word + (f": {score.facet}" if score.facet else "")


def short(text: str, length: int = 60) -> str:
    """Both ends are kept, as two system prompts often share their start."""
    text, head = " ".join(text.split()), (length + 4) // 2
    return text if len(text) <= length else f"{text[:head]} … {text[head + 4 - length :]}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def percent(share: float) -> str:
    """A whole percentage that is never rounded to 0% or 100%."""
    whole = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(whole, whole) if 0 < share < 1 else whole


def replies_in(excerpts: Iterable[Excerpt]) -> int:
    """Count each reply once, although it can be part of two excerpts."""
    return len({exchange.position for excerpt in excerpts for exchange in excerpt.exchanges})


def card(shown: Card) -> dict[str, str]:
    """The fields of a card that a reader is shown."""
    fields = {name: str(value) for name, value in vars(shown).items() if type(value) in (str, int)}
    return fields | ({"references": " ".join(map(str, shown.references))} if shown.references else {})


def role(name: str) -> str:
    return "assessor" if name == ASSESSOR else name


def condition(settings: Mapping[str, Any]) -> str:
    return ", ".join(key if value is True else f"{key}={short(str(value))}" for key, value in settings.items())


def non_answers(score: Score) -> str:
    counts = {**score.replies, "answered": 0, "unasked": score.unasked}
    return ", ".join(f"{count:,} {status}" for status, count in counts.items() if count) or "0"


def score_cells(score: Score) -> list[str]:
    """What follows a score's value in a table: its interval, people's figure, n and non-answers."""
    people = "none" if score.people is None else number(score.people, score.scale)
    return [interval(score.low, score.high, score.scale), people, f"{score.n:,}", non_answers(score)]


def difference_cells(pair: Comparison) -> tuple[str, str]:
    return number(pair.difference, pair.scale, signed=True), interval(pair.low, pair.high, pair.scale, signed=True)


def _p(value: float) -> str:
    return "p < 0.0001" if value < 0.0001 else f"p = {value:.2g}"


def remarks(score: Score) -> list[str]:
    """A score's rank among people and its standing against chance, in words, followed by its notes."""
    sentences = []
    if standing := score.details.get("among_people"):
        below, low, high = standing["below"].values()
        around = "" if low is None else f" (95% interval {percent(low)} to {percent(high)})"
        runs = "1 distinct run" if standing["runs"] == 1 else f"{standing['runs']} runs"
        share = percent(below).replace(">", "more than ").replace("<", "less than ")
        sentences.append(
            f"Above {share} of {standing['people']:,} people{around}; "
            f"Mann-Whitney U = {standing['u']:g}, {_p(standing['p'])}, on {runs}."
        )
        if standing["sign_p"] is not None:
            sentences[-1] += f" Sign test of the people against this total: {_p(standing['sign_p'])}."
    chance = score.baselines.get(CHANCE)
    if chance is not None and score.low is not None and score.low <= chance and not score.traits.baselines_tested:
        sentences.append(f"Not reliably above chance ({number(chance, score.scale)}).")
    return [*sentences, *score.notes]


def cell(value: Any) -> str:
    """A cell of a view's table. An estimate and its ends share their decimals."""
    if isinstance(value, tuple):
        figures = [None if each is None or math.isnan(each) else each for each in value]
        if figures[0] is None:
            return "–"
        digits = _digits([each for each in figures if each is not None])
        estimate, low, high = (None if each is None else _fixed(each, digits) for each in figures)
        return f"{estimate}" if low is None else f"{estimate} ({low} to {high})"
    if value is None or isinstance(value, float):
        return f"{value:,.0f}" if value and value % 1 == 0 and abs(value) >= 100 else cell((value, None, None))
    return f"{value:,}" if isinstance(value, int) and not isinstance(value, bool) else str(value)


def _digits(figures: Sequence[float]) -> int:
    """Two decimals; one for large figures, and up to four so that a small one keeps two digits, or its sign."""
    sizes = [abs(figure) for figure in figures if abs(figure) > ROUNDING_ERROR] or [1]
    usual = 1 if max(sizes) >= 100 else 2 if max(sizes) >= 0.1 else 3 if max(sizes) >= 0.01 else 4
    return next((digits for digits in range(usual, 4) if round(min(sizes), digits)), 4)


def _fixed(figure: float, digits: int) -> str:
    if abs(figure) > ROUNDING_ERROR and not round(figure, digits):
        return "<0.0001" if figure > 0 else ">-0.0001"
    return f"{figure:z,.{digits}f}"
