"""Coded transcripts as JSON, and as a folder with the class's table and pages."""

import json
import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from empathometer import assessor
from empathometer.assessor import counsellors
from empathometer.errors import InputError
from empathometer.report import data
from empathometer.sources.tables import read_start
from empathometer.transcripts import class_table, corrections, pages
from empathometer.transcripts.class_table import COLUMNS, Row
from empathometer.transcripts.coded import Coded, Record
from empathometer.transcripts.corrections import Corrections
from empathometer.transcripts.records import plain

INDEX, TABLE = "index.html", "class.csv"
_HEADER = ",".join(COLUMNS)
# How each output begins, so that it is not taken for a transcript. The table may have any separator.
_OUTPUT_START = re.compile(
    r'<!doctype html>\s*<html lang="en" data-made-by="empathometer code">'
    r'|\{\s*"format": \d+,\s*"utterances"'
    r'|\{\s*"empathometer": "kept corrections"'
    r"|conversation.helper.file.helper_turns."
)


def _start(path: Path) -> str:
    return read_start(path, len(_HEADER) + 1)


def is_ours(path: Path) -> bool:
    return bool(_OUTPUT_START.match(_start(path)))


def as_json(coded: Coded) -> str:
    whole = {
        "format": data.FORMAT,
        "utterances": coded.utterances,
        "summaries": coded.summaries,
        "overall": coded.overall,
        "agreements": [{"file": file, **vars(agreement)} for file, agreement in coded.agreements.items()],
        "counsellors": {"high": counsellors.HIGH, "low": counsellors.LOW},
        "coder": {"version": assessor.VERSION, "accuracy": assessor.CODING_ACCURACY},
        "failures": coded.failures,
        "notes": coded.notes,
    }
    return json.dumps(plain(whole), allow_nan=False, indent=1, default=os.fspath)


def read_earlier(folder: Path, others: Iterable[Path] = ()) -> list[Row]:
    """The folder's earlier rows. Raises if writing would destroy a user's file, or a column that they added."""
    for path in (folder / INDEX, folder / TABLE, *others):
        header, ended, _ = _start(path).partition("\n")
        unchanged = is_ours(path) and (path.name != TABLE or (bool(ended) and set(header.split(",")) <= set(COLUMNS)))
        if os.path.lexists(path) and not unchanged:
            raise class_table.overwrite_error(path)
    return class_table.read(folder / TABLE)


def write(coded: Coded, records: Sequence[Record], known: Corrections, revised: Collection[str], folder: Path) -> int:
    """Add these conversations to the folder's class. Return how many it keeps from earlier runs."""
    earlier = read_earlier(folder, [folder / summary.page for summary in coded.summaries])
    table, kept = class_table.merged(earlier, coded, revised)
    if known:
        corrections.keep(known, folder)
    # The pages come last: a page that lacks a correction is what tells the next run to apply it.
    _write(folder / TABLE, class_table.as_csv(table))
    _write(folder / INDEX, pages.of_class(coded, table, kept))
    for record, summary in zip(records, coded.summaries, strict=True):
        _write(folder / summary.page, pages.of_conversation(record, summary, known.get(summary.key, {})))
    return kept


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open, or choose a folder with -o."
        ) from error
