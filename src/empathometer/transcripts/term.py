"""A class's rows by student, each student's in date order, and the points of their charts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from empathometer.transcripts import class_table, dates, names, students
from empathometer.transcripts.class_table import Row

MAX_RATIO = 4


class Student(NamedTuple):
    name: str  # Empty for the conversations that name nobody.
    rows: Sequence[Row]


class Point(NamedTuple):
    across: float  # From 0 to 1, like `up`.
    up: float
    label: str
    pooled: bool
    joined: bool  # A line suggests a trend, so it joins only what is dated and pooled.


class Chart(NamedTuple):
    title: str
    top: str
    points: Sequence[Point]


def by_student(rows: Sequence[Row]) -> list[Student]:
    """Names are one student's whatever their case, accents or order, and also as Canvas runs them together."""
    groups: dict[frozenset[str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[frozenset(names.words(_name(row)))].append(row)
    for short in [words for words in groups if len(words) == 1]:
        name = _name(groups[short][0])
        full = [words for words in groups if len(words) > 1 and students.is_run_together(name, _name(groups[words][0]))]
        if len(full) == 1:
            groups[full[0]] += groups.pop(short)
    found = [Student(_name(own[0]) if words else "", sorted(own, key=_order)) for words, own in groups.items()]
    return sorted(found, key=lambda student: (not student.name, names.words(student.name)))


def _name(row: Row) -> str:
    return str(row["student"] or (names.bare(row["helper"]) if students.is_a_name(row["helper"]) else ""))


def _order(row: Row) -> tuple[object, ...]:
    """By date, with a retry after its first try, and then by name, with week 2 before week 10."""
    name = [word.zfill(12) if word.isdigit() else word for word in names.words(f"{row['conversation']} {row['file']}")]
    return dates.order(row["date"]), bool(row["date"] and row["retry"]), name


def _open_share(row: Row) -> float | None:
    asked = (row["open_questions"] or 0) + (row["closed_questions"] or 0)
    return (row["open_questions"] or 0) / asked if asked else None


def charts(student: Student, everyone: Sequence[Row]) -> list[Chart]:
    """Every student's charts have the same scales."""

    def chart(title: str, figure: Callable[[Row], float | None], top: float, form: str) -> Chart:
        points = []
        for place, row in enumerate(student.rows):
            if (value := figure(row)) is not None:
                pooled, label = class_table.is_pooled(row), f"{dates.shown(row['date'])}: {value:{form}}"
                across = place / max(len(student.rows) - 1, 1)
                points.append(Point(across, min(value / top, 1), label, pooled, pooled and bool(row["date"])))
        return Chart(title, f"{top:{form}}", points)

    def count(title: str, column: str) -> Chart:
        return chart(title, lambda row: row[column], max(2, *(row[column] or 0 for row in everyone)), "d")

    ratio = chart("Reflections to a question", lambda row: row["ratio"], MAX_RATIO, ".2g")
    return [
        chart("Questions that are open", _open_share, 1, ".0%"),
        count("Affirmations", "affirmations"),
        ratio._replace(top=f"{MAX_RATIO}+"),
        count("Harmful turns", "harmful_turns"),
    ]
