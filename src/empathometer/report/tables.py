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

LONGEST = 1600  # Characters of a cell.
BESIDE = 4  # Rows. A warning that more of them share is a footnote.
ON_A_PAGE = 44  # Lines, above which a LaTeX table runs over pages.
WIDE = 32  # A column with more characters than this wraps in LaTeX.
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
class Sheet:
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
        kinds = [
            "r" if numeric else rf"p{{{0.3 if width < 2 * WIDE else 0.5}\linewidth}}" if width > WIDE else "l"
            for numeric, width in zip(self.numeric, widths, strict=True)
        ]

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
        height = sum(1 + max(map(len, row)) // WIDE for row in self.rows) + 2 * len(below)
        if height > ON_A_PAGE:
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


def latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in " ".join(text.split()))
    return re.sub(r"[0-9a-f]{16}(?=[0-9a-f]{8})", r"\g<0>\\allowbreak{}", escaped)  # A checksum outruns a line.


def _first(shown: Sequence[Any], whole: Sequence[Any]) -> str:
    return f" Only the first {len(shown):,} of {len(whole):,} rows fit here; --json has all." * (
        len(shown) < len(whole)
    )


def of_view(view: Table, most: int) -> Sheet:
    """In CSV, an estimate takes three columns."""
    rows = view.rows[:most]
    triples = [any(isinstance(row[index], tuple) for row in rows) for index in range(len(view.columns))]

    def spread(row: Iterable[Any], ends: Callable[[Any], tuple[Any, ...]]) -> list[Any]:
        parts = (part for cell, triple in zip(row, triples, strict=True) for part in (ends(cell) if triple else [cell]))
        return [None if isinstance(part, float) and math.isnan(part) else part for part in parts]

    return Sheet(
        view.title,
        view.caption + _first(rows, view.rows),
        view.columns,
        [[wording.short(wording.cell(cell), LONGEST) for cell in row] for row in rows],
        spread(view.columns, lambda name: (name, f"{name} low", f"{name} high")),
        [spread(row, lambda cell: cell if isinstance(cell, tuple) else (cell, None, None)) for row in rows],
    )


def of_heat_map(view: HeatMap) -> Sheet:
    columns, named = ["perceiver \\ experiencer", *view.names], list(zip(view.names, view.cells, strict=True))
    shown = [[name, *(figures.heat_cell(view, cell) for cell in row)] for name, row in named]
    unit = 100 if view.kind == "shares" else 1
    records = [[name, *(cell and cell * unit for cell in row)] for name, row in named]
    return Sheet(view.title, view.caption, columns, shown, columns, records)


def of_scores(
    title: str,
    scores: Sequence[Score],
    names: Names,
    most: int,
    *,
    measures: bool = False,
    beside: bool = False,
    told: Collection[str] = (),
) -> Sheet:
    """With `measures`, each score is named with its measure, and only warnings are noted.

    With `beside`, warnings stand by their scores, as do notes that belong to one score. Notes in `told` are left out.
    """
    said = [
        [
            *(f"! {flag}" for flag in score.flags),
            *(note for note in wording.remarks(score) if not measures and note not in told),
        ]
        for score in scores[:most]
    ]
    uses = Counter(remark for remarks in said for remark in remarks)
    own = [[each for each in remarks if beside and uses[each] <= (BESIDE if each[0] == "!" else 1)] for remarks in said]
    notes: dict[str, int] = {}
    rows, records = [], []
    for score, remarks, near in zip(scores, said, own, strict=False):
        numbers = {notes.setdefault(remark, len(notes) + 1) for remark in remarks if remark not in near}
        rows.append(
            [
                wording.title(score) if measures else wording.name(score),
                names.run(score),
                "! " * bool(score.flags) + wording.number(score.value, score.scale),
                wording.interval(score.low, score.high, score.scale),
                "none" if score.people is None else wording.number(score.people, score.scale),
                f"{score.n:,}",
                wording.non_answers(score),
                ", ".join(map(str, sorted(numbers))),
            ]
        )
        records.append(
            {name: getattr(score, name) for name in ("model", "measure", "score", "facet", "readout")}
            | {"condition": names.condition(score.condition)}
            | {name: getattr(score, name) for name in ("value", "low", "high", "n", "people", "coverage")}
            | {name: getattr(score, name) for name in ("people_low", "people_high", "unasked")}
            | {status: score.replies.get(status, 0) for status in wording.STATUSES}
            | {"warnings": " ".join(score.flags), "trick": score.trick}
        )
    columns = ["Score", "Run", "Value", "95% interval", "People", "n", "Non-answers", "Notes"][: None if notes else -1]
    return Sheet(
        title,
        "n counts answered units. Non-answers are never scored." + _first(rows, scores),
        columns,
        [row[: len(columns)] for row in rows],
        list(records[0]) if records else [],
        [list(record.values()) for record in records],
        list(notes),
        own,
    )


def of_pairs(title: str, pairs: Sequence[Comparison], names: Names, most: int) -> Sheet:
    shown = pairs[:most]
    return Sheet(
        title,
        "Each is on the units that both runs answered; a questionnaire's is between administrations. The intervals "
        "are not corrected for their number." + _first(shown, pairs),
        ["Score", "a", "b", "b − a", "95% interval", "n"],
        [
            [
                wording.title(pair),
                *names.sides(pair),
                wording.number(pair.difference, pair.scale, signed=True),
                wording.interval(pair.low, pair.high, pair.scale, signed=True),
                f"{pair.n:,}",
            ]
            for pair in shown
        ],
        ["measure", "score", "facet", "a", "b", "difference", "low", "high", "n"],
        [
            [pair.measure, pair.score, pair.facet, *names.sides(pair), pair.difference, pair.low, pair.high, pair.n]
            for pair in shown
        ],
    )


def _verdict(probe: Score) -> str:
    return " ".join([*probe.flags, *probe.notes])


def of_probes(probes: Sequence[tuple[str, Score]], most: int) -> Sheet:
    """Each probe's score, under its run's name, with its verdict beside it."""
    shown = probes[:most]
    return Sheet(
        "Probes of validity",
        "Each runs from 0 to 1. Repeatability is best at 1, and the others at 0." + _first(shown, probes),
        ["Run", "Probe", "Value (95% interval)"],
        [[run, each.score, wording.cell((each.value, each.low, each.high))] for run, each in shown],
        ["run", "probe", "value", "low", "high", "n", "fired", "verdict"],
        [
            [run, each.score, each.value, each.low, each.high, each.n, bool(each.flags), _verdict(each)]
            for run, each in shown
        ],
        remarks=[[*(f"! {flag}" for flag in each.flags), *each.notes] for _, each in shown],
    )


def of_baselines(scores: Sequence[Score], names: Names, most: int) -> Sheet:
    records = [
        [wording.name(score), responder, float(value), names.run(score)]
        for score in scores[:most]
        for responder, value in score.baselines.items()
    ]
    found: dict[tuple[str, str], dict[str, float]] = {}
    for score in scores[:most]:
        for responder, value in score.baselines.items():
            found.setdefault((wording.name(score), responder), {})[wording.number(float(value), score.scale)] = value
    rows = [
        [*key, " to ".join(dict.fromkeys(end(values, key=values.__getitem__) for end in (min, max)))]
        for key, values in found.items()
    ]
    caption = "What others score on the items that a run answered. A range is over runs that answered different ones."
    return Sheet(
        "Baselines", caption, ["Score", "Responder", "Value"], rows, ["score", "responder", "value", "run"], records
    )
