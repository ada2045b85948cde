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
            "r" if numeric else r"p{0.3\linewidth}" if width > WIDE else "l"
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
        lines = [
            r"% Needs \usepackage{booktabs,adjustbox}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex(f'{self.title}. {self.caption}')}}}",
            r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.8\textheight}",
            rf"\begin{{tabular}}{{{''.join(kinds)}}}",
            *(r"\toprule", line(self.columns), r"\midrule", *map(line, self.rows), r"\bottomrule"),
            r"\end{tabular}",
            r"\end{adjustbox}",
            *(rf"\par{{\footnotesize\raggedright {latex(note)}\par}}" for note in footnotes),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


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
            | {"warnings": " ".join(score.flags)}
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
        "Each is on the units that both runs answered. The intervals are not corrected for their number."
        + _first(shown, pairs),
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


def of_probes(scores: Sequence[tuple[str, Score]]) -> Table:
    rows = [
        [
            name,
            each.score,
            (each.value, each.low, each.high),
            " ".join(["!"] * bool(each.flags) + [*each.flags, *each.notes]),
        ]
        for name, each in scores
    ]
    caption = "Each runs from 0 to 1. Repeatability is best at 1, and the others at 0."
    return Table("Probes of validity", caption, ["Run", "Probe", "Value", "Verdict"], rows)


def of_baselines(scores: Sequence[Score], names: Names) -> Table:
    """Runs that answered the same items share a row."""
    runs: dict[tuple[str, str, str], list[Score]] = {}
    for score in scores:
        for responder, value in score.baselines.items():
            runs.setdefault((wording.name(score), responder, wording.number(value, score.scale)), []).append(score)
    rows = []
    for (name, responder, _), alike in runs.items():
        everyone = len(alike) == sum(wording.name(score) == name for score in scores)
        who = "every run" if everyone else wording.listed([names.run(score) for score in alike], 3)
        rows.append([name, responder, float(alike[0].baselines[responder]), who])
    caption = "What other ways of answering score. A model that does no better than a trivial one has shown nothing."
    return Table("Baselines", caption, ["Score", "Responder", "Value", "On the items of"], rows)
