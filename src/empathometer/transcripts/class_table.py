"""class.csv: a row for each conversation that was coded into a folder, by this run or an earlier one."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from empathometer import assessor
from empathometer.assessor.assessment import Sentence
from empathometer.errors import InputError
from empathometer.report import data
from empathometer.stats.intervals import Estimate
from empathometer.transcripts import dates, keys, readers, records, summaries
from empathometer.transcripts.coded import Coded, Figures, Utterance

Row = dict[str, Any]

DETAILS = {"open_questions": "open-question", "closed_questions": "closed-question", "affirmations": "affirmation"}
_ENDS = ("", "_low", "_high")
_FIGURES = ("reflection_share", "reflection_share_without_other", "ratio")
_SENTENCES = tuple(f"{code}_sentences" for code in assessor.CODES)
_DECIMALS = tuple(name + end for name in (*_FIGURES, "kappa") for end in _ENDS)
COLUMNS = (
    *("conversation", "helper", "file", "helper_turns", *assessor.CODES, *_DECIMALS),
    *("own_codes", *_SENTENCES, "notes", "page", "harmful_turns", "student", "date", "case", "retry"),
    *(*DETAILS, "corrected_turns", "assessor_version", "file_key"),
)
_COUNTS = (
    *("helper_turns", *assessor.CODES, "own_codes", *_SENTENCES),
    *("harmful_turns", *DETAILS, "corrected_turns", "assessor_version"),
)
_MAX_SENTENCES = 10 * readers.MAX_TURNS
_ESCAPE = re.compile(r"^'(?=\s*[-=+@])")  # The apostrophe that keeps a cell from being run as a formula.


def _figure_cells(figures: Figures) -> Row:
    cells: Row = {"helper_turns": sum(figures.counts.values()), **figures.counts}
    for name in _FIGURES:
        cells |= _estimate_cells(name, getattr(figures, name))
    return cells


def _estimate_cells(name: str, estimate: Estimate) -> Row:
    return {name + end: value for end, value in zip(_ENDS, estimate, strict=True)}


def rows(coded: Coded) -> Iterator[Row]:
    """A row for each conversation, with none of its text."""
    for summary in coded.summaries:
        yield {
            **dict.fromkeys(COLUMNS),
            **_figure_cells(summary),
            **_estimate_cells("kappa", summary.agreement.kappa if summary.agreement else Estimate()),
            **dict(zip(_SENTENCES, summary.sentence_counts.values(), strict=True)),
            "conversation": summary.conversation,
            "helper": summary.helper,
            "file": str(summary.file),
            "own_codes": summary.agreement.n if summary.agreement else 0,
            "notes": " ".join(summary.notes),
            "page": summary.page,
            "harmful_turns": summary.harmful_turns,
            "student": summary.student,
            "date": summary.date,
            "case": summary.case,
            "retry": "yes" if summary.retry else "",
            **{name: summary.sentence_details[detail] for name, detail in DETAILS.items()},
            "corrected_turns": summary.corrected_turns,
            "assessor_version": summary.assessor_version,
            "file_key": summary.file_key,
        }


def is_coded(row: Mapping[str, Any]) -> bool:
    return all(row[code] is not None for code in assessor.CODES)


def is_pooled(row: Row) -> bool:
    return not row["retry"] and row["assessor_version"] == assessor.VERSION


def figures(table: Sequence[Row]) -> Figures:
    """Pool these rows from their counts, since the figures in the file are rounded."""
    turns = [turn for number, row in enumerate(table) for turn in _stand_ins(str(number), row)]
    return replace(summaries.figures(turns), harms={})


def _stand_ins(conversation: str, row: Row) -> Iterator[Utterance]:
    """Turns with the row's counts. No figure depends on which turn has a harm or a sentence."""
    details = [detail for name, detail in DETAILS.items() for _ in range(row[name] or 0)]
    if row["affirmations"] is not None:
        details += ["courtesy"] * (sum(row[name] or 0 for name in _SENTENCES) - len(details))
    sentences = [Sentence("", assessor.DETAILS[detail], detail) for detail in details]
    codes = [code for code in assessor.CODES for _ in range(row[code])]
    for number, code in enumerate(codes):
        harms = ["any"] if number < (row["harmful_turns"] or 0) else []
        yield Utterance(conversation, "", "", code, sentences=sentences if number == 0 else (), harms=harms)


def read(path: Path) -> list[Row]:
    """The rows that earlier runs left, if any."""
    if not os.path.lexists(path):
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            table = [_parsed(cells) for cells in csv.DictReader(file, restval="") if any(cells.values())]
    except (OSError, ValueError, csv.Error) as error:
        raise overwrite_error(path) from error
    return [row | {"date": _date(path.parent, row)} for row in table]


def _date(folder: Path, row: Row) -> str:
    """A spreadsheet rewrites dates in its own way when it saves. The page still has the original."""
    if not row["date"] or dates.read(row["date"]):
        return dates.read(row["date"])
    kept = records.read(folder, row)
    return kept.record.source.date if kept else ""


def overwrite_error(path: Path) -> InputError:
    return InputError(f"{path} holds work of your own, which would be lost. Move it, or choose a folder with -o.")


def _parsed(cells: Mapping[str, str]) -> Row:
    if not set(cells) <= set(COLUMNS):
        raise ValueError("a cell is under no known heading")
    row: Row = {name: _ESCAPE.sub("", cells.get(name, "")) for name in COLUMNS}
    row |= {name: int(row[name]) if row[name] else None for name in _COUNTS}
    row |= {name: float(row[name]) if row[name] else None for name in _DECIMALS}
    row["file_key"] = row["file_key"] or keys.of_file(Path(row["file"]))
    if not is_coded(row):
        return row
    if not all(0 <= row[code] <= readers.MAX_TURNS for code in assessor.CODES):
        raise ValueError("a count is impossible")
    if not all(0 <= (row[name] or 0) <= _MAX_SENTENCES for name in (*_SENTENCES, *DETAILS)):
        raise ValueError("a count of sentences is impossible")
    return row | _figure_cells(figures([row]))


def merged(earlier: Sequence[Row], coded: Coded, revised: Collection[str]) -> tuple[list[Row], int]:
    """The whole table, and how many coded conversations in it are from earlier runs.

    A file's new rows take the place of its old ones. A conversation whose page is in `revised` was not read again but
    only corrected, so it replaces its own row alone. A file that failed gets a row too, so that no trainee drops out
    of the class unseen.
    """
    corrected = {row["page"]: row for row in rows(coded) if row["page"] in revised}
    new = [row for row in rows(coded) if row["page"] not in revised]
    for file, error in coded.failures:
        cells = {"conversation": file.name, "file": str(file), "notes": f"Not coded. {error}"}
        new.append(dict.fromkeys(COLUMNS) | cells | {"file_key": keys.of_file(file)})
    files = {row["file_key"] for row in new} | {keys.of_file(Path(row["file"])) for row in new}
    pages = {row["page"] for row in new if row["page"]}
    kept = [row for row in earlier if row["file_key"] not in files and row["page"] not in pages and not _is_gone(row)]
    places = {key: place for place, key in enumerate(dict.fromkeys(row["file_key"] for row in earlier))}
    table = [corrected.get(row["page"], row) for row in kept] + new
    untouched = sum(is_coded(row) and row["page"] not in revised for row in kept)
    return sorted(table, key=lambda row: places.get(row["file_key"], len(places))), untouched


def _is_gone(row: Row) -> bool:
    """Whether the row is for a file that could not be coded and does not exist now."""
    file = Path(row["file"])
    return not is_coded(row) and row["file_key"] == keys.of_file(file) and not os.path.lexists(file)


def as_csv(table: Sequence[Row]) -> str:
    text = io.StringIO()
    data.write_csv(({key: round(v, 3) if isinstance(v, float) else v for key, v in row.items()} for row in table), text)
    return "\ufeff" + text.getvalue()  # Without the mark, Excel garbles accents.
