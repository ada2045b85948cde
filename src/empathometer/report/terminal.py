"""The table that a person takes in at a glance: headline scores, with their warnings as footnotes."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from empathometer.report import wording
from empathometer.report.naming import Names
from empathometer.results import Findings, Section

PIPED_WIDTH = 110


def console(file: TextIO | None = None) -> Console:
    made = Console(file=file, markup=False, highlight=False, emoji=False, force_jupyter=False)
    if not made.is_terminal:
        made.width = PIPED_WIDTH
    return made


def safe(text: object) -> str:
    """Text from a model or a server must not be able to drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, figures: Sequence[str] = ()) -> Table:
    """The columns of `figures` are set right and never wrap."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        justify: JustifyMethod = "right" if column in figures else "left"
        made.add_column(safe(column), justify=justify, no_wrap=column in figures, overflow="fold")
    for row in rows:
        made.add_row(*map(safe, row))
    return made


def listing(rows: Iterable[tuple[str, str]]) -> Table:
    made = Table.grid(padding=(0, 1))
    made.add_column(style="bold", no_wrap=True)
    made.add_column(overflow="fold")
    for row in rows:
        made.add_row(*map(safe, row))
    return made


def show(findings: Findings, out: Console) -> None:
    for model in dict.fromkeys(section.model for section in findings.sections):
        _model(model, [section for section in findings.sections if section.model == model], out)
    names = Names(findings.sections)
    rows = [
        (f"{pair.measure} {wording.name(pair)}", *names.both(pair), *wording.difference_cells(pair))
        for pair in findings.comparisons
        if pair.headline
    ]
    if rows:
        out.print(Text("Paired differences", style="bold"))
        out.print(table(("score", "a", "b", "b - a", "95% interval"), rows, figures=("b - a", "95% interval")))
        out.print(listing((name, wording.short(text, 80)) for text, name in names.systems.items()), "")
    for view in findings.views:
        out.print(Text(view.title, style="bold"))
        cells = [list(map(wording.cell, row)) for row in view.rows]
        out.print(table(view.columns, cells), safe(view.caption), "", sep="\n")
    for note in findings.notes:
        out.print(safe(note))


def _model(model: str, sections: Sequence[Section], out: Console) -> None:
    readouts = list(dict.fromkeys(section.readout for section in sections))
    footnotes: dict[str, int] = {}
    rows: list[Sequence[Any]] = []

    def marks(remarks: Iterable[str]) -> str:
        return ",".join(str(footnotes.setdefault(remark, len(footnotes) + 1)) for remark in remarks)

    for section in sections:
        asked = [f"Asked with {wording.condition(section.condition)}."] if section.condition else []
        if section.readout != readouts[0]:
            asked.append(f"Read as {section.readout}.")
        if section.skipped:
            rows.append((section.card.name, "skipped", "", "", "", "", "", marks([f"Skipped: {section.skipped}."])))
            continue
        for score in (score for score in section.scores if score.headline):
            value = wording.number(score.value, score.scale) + ("!" if score.flags else " ")
            notes = marks([*asked, *(f"! {flag}" for flag in score.flags), *wording.remarks(score), *section.notes])
            rows.append((score.measure, wording.name(score), value, *wording.score_cells(score), notes))
    out.print(Text(f"{safe(model)} ({readouts[0]} readout)", style="bold"))
    columns = ("measure", "score", "value", "95% interval", "people", "n", "non-answers", "notes")
    out.print(table(columns, rows, figures=columns[2:6]))
    out.print()
    if footnotes:
        out.print(listing((str(number), remark) for remark, number in footnotes.items()))
        out.print()


def show_released(findings: Findings, out: Console) -> None:
    """Many models on one measure, a line each."""
    rows = [
        (
            score.model,
            wording.name(score),
            wording.number(score.value, score.scale),
            wording.interval(score.low, score.high, score.scale),
            "none" if score.people is None else f"{score.people:.4f}",
            score.n,
            " ".join(score.notes),
        )
        for score in sorted(findings.scores, key=lambda score: score.facet or "")
        if score.headline
    ]
    columns = ("released run", "score", "value", "95% interval", "people", "n", "notes")
    out.print(table(columns, rows, figures=columns[2:6]))


def captured(draw: Callable[[Console], None]) -> str:
    """What `draw` prints, as plain text."""
    text = io.StringIO()
    draw(console(text))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
