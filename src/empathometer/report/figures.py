"""The geometry and colours of the report's figures. templates/figures.html draws them."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from empathometer.report import wording
from empathometer.results import HeatMap, Score

# Okabe and Ito's colours. Every mark also has its name beside it, so nothing rests on colour.
COLOURS = ("#0072b2", "#009e73", "#a6508a", "#3d9bd3", "#1c2430")
PEOPLE = "#d55e00"
PALE, DEEP = (244, 248, 252), (8, 69, 128)  # A ramp of lightness survives grey print and any colour blindness.
WIDTH, GUTTER = 340, 22  # Sizes are in pixels. A panel fits a phone.
LINE_HEIGHT = 13
MAX_LABEL_CHARACTERS = 22  # On one line.
VALUE_WIDTH = 58  # For the figure at the end of a row.


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def at(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[float]:
        span = self.high - self.low
        step = next((span / parts for parts in (4, 3, 2) if span % parts == 0), None) if span > 2 else None
        step = step or _round_up(span / 4)
        first = self.low if (self.low * 2) % 1 == 0 and span % step == 0 else math.ceil(self.low / step) * step
        return [round(first + step * n, 9) for n in range(int((self.high - first) / step + 1e-9) + 1)]


def _round_up(size: float) -> float:
    power = 10.0 ** math.floor(math.log10(size))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if size <= step * power * (1 + 1e-9))


def axis(score: Score, peers: Iterable[Score]) -> Axis:
    """A score's whole scale, stretched to hold every mark. A gap gets a symmetric axis that fits it and its peers."""
    kind = score.measure, score.score, score.scale
    alike = [score, *(peer for peer in peers if (peer.measure, peer.score, peer.scale) == kind)]
    marks = [(each.value, each.low, each.high, each.people, each.people_low, each.people_high) for each in alike]
    ends = [end for mark in marks for end in mark if end is not None]
    scales = list(score.scale or ())
    if scales and score.direction != "nearer zero is better":
        return Axis(min(scales + ends), max(scales + ends))
    least = min(1, max(scales) / 10) if scales else 1  # So that a tiny difference does not look large.
    reach = 2 * _round_up(max([least, *map(abs, ends)]) / 2)
    return Axis(-reach, reach)


class Row(NamedTuple):
    """`floor` is chance or, for a gap, zero. A row of `people` has a diamond."""

    label: Sequence[str]
    top: float
    height: float
    score: Score
    colour: str
    floor: float | None
    people: bool

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


@dataclass(frozen=True)
class Panel:
    title: Sequence[str]
    subtitle: Sequence[str]
    axis: Axis
    rows: Sequence[Row]
    left: float

    @property
    def bottom(self) -> float:
        return self.rows[-1].top + self.rows[-1].height + 2

    @property
    def height(self) -> float:
        return self.bottom + 24

    def x(self, value: float) -> float:
        return round(self.left + self.axis.at(value) * (WIDTH - VALUE_WIDTH - self.left), 1)


class Mark(NamedTuple):
    label: str
    score: Score
    colour: str


def _width(text: str) -> float:
    """Roughly, in Helvetica of the labels' size."""

    def of(letter: str) -> float:
        if letter in "fijlrtI.,:;/-() ":
            return 3.6
        return 11 if letter in "mwMW…" or letter > "\u2e7f" else 8 if letter.isupper() else 6.5

    return sum(map(of, text))


def margin(labels: Iterable[str]) -> float:
    """The width that all these labels need, so that a figure's panels line up."""
    widths = (_width(line) for label in set(labels) for line in _lines(label))
    return round(min(max(widths, default=0), WIDTH / 2) + 16)


def panel(title: str, subtitle: str, marks: Sequence[Mark], scale: Axis, left: float) -> Panel:
    heading, below = textwrap.wrap(title, 44), textwrap.wrap(subtitle, 58)
    top, rows = 15 * len(heading) + LINE_HEIGHT * len(below) + 8.0, []
    for label, score, colour in marks:
        lines = _lines(label) or [""]
        floor = 0 if score.direction == "nearer zero is better" or not score.scale else score.traits.chance
        rows.append(Row(lines, top, LINE_HEIGHT * len(lines) + 6, score, colour, floor, colour == PEOPLE))
        top += rows[-1].height
    return Panel(heading, below, scale, rows, left)


class Placed(NamedTuple):
    x: float
    y: float
    what: Panel | str


@dataclass(frozen=True)
class Figure:
    """Panels under headings. The page lets them flow, and `placed` sets them out for a file of their own."""

    groups: Mapping[str, Sequence[Panel]]

    @property
    def columns(self) -> int:
        return 3 if sum(map(len, self.groups.values())) > 8 else 2

    @property
    def width(self) -> float:
        return self.columns * (WIDTH + GUTTER)

    @property
    def placed(self) -> tuple[list[Placed], float]:
        """Each heading and panel with its corner, and the height of them all."""
        placed, y = [], 8.0
        for heading, panels in self.groups.items():
            if heading:
                placed.append(Placed(GUTTER / 2, y, heading))
                y += 32
            for start in range(0, len(panels), self.columns):
                line = panels[start : start + self.columns]
                placed += [Placed(GUTTER / 2 + n * (WIDTH + GUTTER), y, each) for n, each in enumerate(line)]
                y += max(each.height for each in line) + 10
        return placed, y


class Shading(Axis):
    """A heat map's colour scale."""

    def colour(self, value: float) -> str:
        mixed = (round(a + (b - a) * self.at(value)) for a, b in zip(PALE, DEEP, strict=True))
        return "#" + "".join(f"{part:02x}" for part in mixed)

    def ink(self, value: float) -> str:
        return "#fff" if self.at(value) > 0.68 else "#000"


def shading(heat: HeatMap) -> Shading:
    """Ratings are shaded over at least two points, so that a tiny difference does not look large."""
    values = [cell for row in heat.cells for cell in row if cell is not None]
    if heat.kind == "shares" or not values:
        return Shading(0, 1)
    spare = max(0, 2 - (max(values) - min(values))) / 2
    return Shading(min(values) - spare, max(values) + spare)


def heat_cell(heat: HeatMap, value: float | None) -> str:
    if value is None:
        return "–"
    return wording.percent(value).removesuffix("%") if heat.kind == "shares" else f"{value:.1f}"


def _lines(label: str) -> list[str]:
    """A long facet such as family/task breaks after its slash, and not within a word."""
    return textwrap.wrap(
        label if len(label) <= MAX_LABEL_CHARACTERS else label.replace("/", "/ "), MAX_LABEL_CHARACTERS
    )
