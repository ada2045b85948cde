"""class.csv: a row for each conversation that was coded into a folder, by this run or an earlier one."""

import csv
import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from empathometer import assessor
from empathometer.errors import InputError
from empathometer.report import data
from empathometer.stats.intervals import Estimate
from empathometer.transcripts import names, readers, summaries
from empathometer.transcripts.coded import Coded, Figures, Summary, Utterance

Row = dict[str, Any]

PAGES = "pages"
_ENDS = ("", "_low", "_high")
_FIGURES = ("reflection_share", "reflection_share_without_other", "ratio")
_SENTENCES = tuple(f"{code}_sentences" for code in assessor.CODES)
_DECIMALS = tuple(name + end for name in (*_FIGURES, "kappa") for end in _ENDS)
COLUMNS = (
    *("conversation", "helper", "file", "helper_turns", *assessor.CODES, *_DECIMALS),
    *("own_codes", *_SENTENCES, "notes", "page", "harmful_turns", "student", "assessor_version", "file_key"),
)
_COUNTS = ("helper_turns", *assessor.CODES, "own_codes", *_SENTENCES, "harmful_turns", "assessor_version")
_ESCAPE = re.compile(r"^'(?=\s*[-=+@])")  # The apostrophe that keeps a cell from being run as a formula.


def _digest(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]


def _file_key(path: Path) -> str:
    """The same from any working folder, without showing the path. The letter keeps it text in a spreadsheet."""
    return "f" + _digest(os.path.realpath(path))


def page_name(summary: Summary) -> str:
    """Safe on any file system. The digest keeps alike names apart, also between runs into one folder."""
    stem = "-".join(re.findall(r"[a-z0-9]+", " ".join(names.words(f"{summary.file.stem} {summary.id}"))))
    return f"{stem[:60] or 'conversation'}-{_digest([os.path.realpath(summary.file), summary.id])}.html"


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
            "page": f"{PAGES}/{page_name(summary)}",
            "harmful_turns": summary.harmful_turns,
            "student": summary.student,
            "assessor_version": assessor.VERSION,
            "file_key": _file_key(summary.file),
        }


def is_coded(row: Mapping[str, Any]) -> bool:
    return all(row[code] is not None for code in assessor.CODES)


def figures(table: Sequence[Row]) -> Figures:
    """Pool these rows from their counts, since the figures in the file are rounded."""
    codes = ((str(n), code) for n, row in enumerate(table) for code in assessor.CODES for _ in range(row[code]))
    pooled = summaries.figures([Utterance(conversation, "", "", code) for conversation, code in codes])
    return replace(pooled, harms={}, harmful_turns=sum(row["harmful_turns"] or 0 for row in table))


def read(path: Path) -> list[Row]:
    """The rows that earlier runs left, if any."""
    if not os.path.lexists(path):
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [_parsed(cells) for cells in csv.DictReader(file, restval="") if any(cells.values())]
    except (OSError, ValueError, csv.Error) as error:
        raise overwrite_error(path) from error


def overwrite_error(path: Path) -> InputError:
    return InputError(f"{path} holds work of your own, which would be lost. Move it, or choose a folder with -o.")


def _parsed(cells: Mapping[str, str]) -> Row:
    if not set(cells) <= set(COLUMNS):
        raise ValueError("a cell is under no known heading")
    row: Row = {name: _ESCAPE.sub("", cells.get(name, "")) for name in COLUMNS}
    row |= {name: int(row[name]) if row[name] else None for name in _COUNTS}
    row |= {name: float(row[name]) if row[name] else None for name in _DECIMALS}
    row["file_key"] = row["file_key"] or _file_key(Path(row["file"]))
    if not is_coded(row):
        return row
    if not all(0 <= row[code] <= readers.MAX_TURNS for code in assessor.CODES):
        raise ValueError("a count is impossible")
    return row | _figure_cells(figures([row]))


def merged(earlier: Sequence[Row], coded: Coded) -> tuple[list[Row], int]:
    """The whole table, and how many coded conversations in it are from earlier runs.

    A file's new rows take the place of its old ones. A file that failed gets a row too, so that no trainee drops out
    of the class unseen.
    """
    new = list(rows(coded))
    for file, error in coded.failures:
        cells = {"conversation": file.name, "file": str(file), "notes": f"Not coded. {error}"}
        new.append(dict.fromkeys(COLUMNS) | cells | {"file_key": _file_key(file)})
    keys, pages = {row["file_key"] for row in new}, {row["page"] for row in new if row["page"]}
    kept = [row for row in earlier if row["file_key"] not in keys and row["page"] not in pages and not _is_gone(row)]
    places = {key: place for place, key in enumerate(dict.fromkeys(row["file_key"] for row in earlier))}
    return sorted(kept + new, key=lambda row: places.get(row["file_key"], len(places))), sum(map(is_coded, kept))


def _is_gone(row: Row) -> bool:
    """Whether the row is for a file that could not be coded and does not exist now."""
    file = Path(row["file"])
    return not is_coded(row) and row["file_key"] == _file_key(file) and not os.path.lexists(file)


def as_csv(table: Sequence[Row]) -> str:
    text = io.StringIO()
    data.write_csv(({key: round(v, 3) if isinstance(v, float) else v for key, v in row.items()} for row in table), text)
    return "\ufeff" + text.getvalue()  # Without the mark, Excel garbles accents.
