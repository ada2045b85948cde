"""The report's tables, each as it is read, as CSV and as LaTeX."""

import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from empathometer.report import data, figures, wording
from empathometer.report.naming import Names
from empathometer.results import Comparison, HeatMap, Score, Table

MAX_CELL_CHARACTERS = 1600
MAX_ROWS_SHARING_WARNING = 4  # A warning that more rows share becomes a footnote.
MAX_LATEX_LINES = 44  # A longer table runs over pages.
WRAP_WIDTH = 32  # A column with more characters than this wraps in LaTeX.
_FIGURE = re.compile(r"(?:[-+<>\d.,%–!() ]|(?<=\d)e|none|to)*")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a line break, a bracket or a star would be read as its argument.
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "×": r"$\times$",
    "±": r"$\pm$",
    "…": r"\ldots{}",
}


@dataclass(frozen=True)
class DisplayTable:
    """`rows` are text, rounded for reading. `records` hold the same at full precision, under their `fields`.

    The last column refers to the `notes` by number. Each row's `remarks` are its own, to be shown beside it.
    """

    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    fields: Sequence[str]
    records: Sequence[Sequence[Any]]
    notes: Sequence[str] = ()
    remarks: Sequence[Sequence[str]] = ()

    @property
    def numeric(self) -> list[bool]:
        return [all(_FIGURE.fullmatch(row[index]) for row in self.rows) for index in range(len(self.columns))]

    def csv(self) -> str:
        file = io.StringIO()
        data.write_rows([self.fields, *self.records], file)
        return file.getvalue()

    def latex(self) -> str:
        widths = [max(len(row[index]) for row in (self.columns, *self.rows)) for index in range(len(self.columns))]
        kinds = list(map(_latex_column, self.numeric, widths))

        def line(row: Sequence[str]) -> str:
            cells = (
                re.sub(r"(?<![e\d])-(?=\d)", "−", cell) if kind == "r" else cell
                for cell, kind in zip(row, kinds, strict=True)
            )
            return " & ".join(map(latex, cells)) + r" \\"

        warnings = [
            f"{row[0]}, {row[1]}: {remark.removeprefix('! ')}"
            for row, remarks in zip(self.rows, self.remarks, strict=False)
            for remark in remarks
            if remark.startswith("!")
        ]
        footnotes = [*(f"{n}. {note}" for n, note in enumerate(self.notes, 1)), *(f"! {each}" for each in warnings)]
        columns, caption = "".join(kinds), rf"\caption{{{latex(f'{self.title}. {self.caption}')}}}"
        head, body = [r"\toprule", line(self.columns), r"\midrule"], [*map(line, self.rows), r"\bottomrule"]
        below = [rf"\par{{\footnotesize\raggedright {latex(note)}\par}}" for note in footnotes]
        height = sum(1 + max(map(len, row)) // WRAP_WIDTH for row in self.rows) + 2 * len(below)
        if height > MAX_LATEX_LINES:
            lines = [
                r"% Needs \usepackage{booktabs,longtable}",
                r"{\scriptsize\setlength{\tabcolsep}{3pt}",
                *(rf"\begin{{longtable}}{{{columns}}}", caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead"),
                *(*body, r"\end{longtable}}", *below),
            ]
        else:
            lines = [
                r"% Needs \usepackage{booktabs,graphicx}",
                *(r"\begin{table}", r"\centering", caption),
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                *(rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}}", *below, r"\end{table}"),
            ]
        return "\n".join(lines) + "\n"


def _latex_column(numeric: bool, width: int) -> str:
    if numeric:
        return "r"
    return rf"p{{{0.3 if width < 2 * WRAP_WIDTH else 0.5}\linewidth}}" if width > WRAP_WIDTH else "l"


def latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in " ".join(text.split()))
    return re.sub(r"[0-9a-f]{16}(?=[0-9a-f]{8})", r"\g<0>\\allowbreak{}", escaped)  # A checksum outruns a line.


def _note_if_cut(shown: Sequence[Any], whole: Sequence[Any]) -> str:
    note = f" Only the first {len(shown):,} of {len(whole):,} rows fit here; --json has all."
    return note if len(shown) < len(whole) else ""


def of_view(view: Table, most: int) -> DisplayTable:
    """In CSV, an estimate takes three columns."""
    rows = view.rows[:most]
    triples = [any(isinstance(row[index], tuple) for row in rows) for index in range(len(view.columns))]

    def flattened(row: Iterable[Any], ends: Callable[[Any], tuple[Any, ...]]) -> list[Any]:
        parts = (part for cell, triple in zip(row, triples, strict=True) for part in (ends(cell) if triple else [cell]))
        return [None if isinstance(part, float) and math.isnan(part) else part for part in parts]

    return DisplayTable(
        view.title,
        view.caption + _note_if_cut(rows, view.rows),
        view.columns,
        [[wording.short(wording.cell(cell), MAX_CELL_CHARACTERS) for cell in row] for row in rows],
        flattened(view.columns, lambda name: (name, f"{name} low", f"{name} high")),
        [flattened(row, lambda cell: cell if isinstance(cell, tuple) else (cell, None, None)) for row in rows],
    )


def of_heat_map(view: HeatMap) -> DisplayTable:
    columns, named = ["perceiver \\ experiencer", *view.names], list(zip(view.names, view.cells, strict=True))
    shown = [[name, *(figures.heat_cell(view, cell) for cell in row)] for name, row in named]
    unit = 100 if view.kind == "shares" else 1
    records = [[name, *(None if cell is None else cell * unit for cell in row)] for name, row in named]
    return DisplayTable(view.title, view.caption, columns, shown, columns, records)


def of_scores(
    title: str,
    scores: Sequence[Score],
    names: Names,
    most: int,
    *,
    measures: bool = False,
    beside: bool = False,
    shown_elsewhere: Collection[str] = (),
) -> DisplayTable:
    """With `measures`, each score is named with its measure, and only warnings are noted.

    With `beside`, warnings stand by their scores, as do notes that belong to one score.
    """
    remarks_by_row = [
        [
            *(f"! {flag}" for flag in score.flags),
            *(note for note in wording.remarks(score) if not measures and note not in shown_elsewhere),
        ]
        for score in scores[:most]
    ]
    uses = Counter(remark for remarks in remarks_by_row for remark in remarks)
    rare = {each for each, count in uses.items() if count <= (MAX_ROWS_SHARING_WARNING if each[0] == "!" else 1)}
    own = [[each for each in remarks if beside and each in rare] for remarks in remarks_by_row]
    notes: dict[str, int] = {}
    rows, records = [], []
    for score, remarks, near in zip(scores, remarks_by_row, own, strict=False):
        numbers = {notes.setdefault(remark, len(notes) + 1) for remark in remarks if remark not in near}
        name = wording.title(score) if measures else wording.name(score)
        value = ("! " if score.flags else "") + wording.number(score.value, score.scale)
        rows.append([name, names.run(score), value, *wording.score_cells(score), ", ".join(map(str, sorted(numbers)))])
        records.append(
            {name: getattr(score, name) for name in ("model", "measure", "score", "facet", "readout")}
            | {"condition": names.condition(score.condition)}
            | {name: getattr(score, name) for name in ("value", "low", "high", "n", "people", "coverage")}
            | {name: getattr(score, name) for name in ("people_low", "people_high", "unasked")}
            | {status: score.replies.get(status, 0) for status in wording.STATUSES}
            | {"warnings": " ".join(score.flags), "trick": score.trick}
        )
    columns = ["Score", "Run", "Value", "95% interval", "People", "n", "Non-answers", *(["Notes"] if notes else [])]
    return DisplayTable(
        title,
        "n counts answered units. Non-answers are never scored." + _note_if_cut(rows, scores),
        columns,
        [row[: len(columns)] for row in rows],
        list(records[0]) if records else [],
        [list(record.values()) for record in records],
        list(notes),
        own,
    )


def of_pairs(title: str, pairs: Sequence[Comparison], names: Names, most: int) -> DisplayTable:
    shown = pairs[:most]
    return DisplayTable(
        title,
        "Each is on the units that both runs answered; a questionnaire's is between administrations. The intervals "
        "are not corrected for their number." + _note_if_cut(shown, pairs),
        ["Score", "a", "b", "b − a", "95% interval", "n"],
        [[wording.title(pair), *names.both(pair), *wording.difference_cells(pair), f"{pair.n:,}"] for pair in shown],
        ["measure", "score", "facet", "a", "b", "difference", "low", "high", "n"],
        [
            [pair.measure, pair.score, pair.facet, *names.both(pair), pair.difference, pair.low, pair.high, pair.n]
            for pair in shown
        ],
    )


def _verdict(probe: Score) -> str:
    return " ".join([*probe.flags, *probe.notes])


def of_probes(probes: Sequence[tuple[str, Score]], most: int) -> DisplayTable:
    """Each probe's score, under its run's name, with its verdict beside it."""
    shown = probes[:most]
    return DisplayTable(
        "Probes of validity",
        "Each runs from 0 to 1. Repeatability is best at 1, and the others at 0." + _note_if_cut(shown, probes),
        ["Run", "Probe", "Value (95% interval)"],
        [[run, each.score, wording.cell((each.value, each.low, each.high))] for run, each in shown],
        ["run", "probe", "value", "low", "high", "n", "fired", "verdict"],
        [
            [run, each.score, each.value, each.low, each.high, each.n, bool(each.flags), _verdict(each)]
            for run, each in shown
        ],
        remarks=[[*(f"! {flag}" for flag in each.flags), *each.notes] for _, each in shown],
    )


def of_baselines(scores: Sequence[Score], names: Names, most: int) -> DisplayTable:
    records = []
    found: dict[tuple[str, str], dict[str, float]] = {}
    for score in scores[:most]:
        for responder, value in score.baselines.items():
            records.append([wording.name(score), responder, float(value), names.run(score)])
            found.setdefault((wording.name(score), responder), {})[wording.number(float(value), score.scale)] = value
    rows = [
        [*key, " to ".join(dict.fromkeys(end(values, key=values.__getitem__) for end in (min, max)))]
        for key, values in found.items()
    ]
    caption = "What others score on the items that a run answered. A range is over runs that answered different ones."
    columns, fields = ["Score", "Responder", "Value"], ["score", "responder", "value", "run"]
    return DisplayTable("Baselines", caption, columns, rows, fields, records)
