"""Coded transcripts as JSON, and as a folder with the class's table and pages."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import jinja2

from empathometer import assessor
from empathometer.assessor import counsellors
from empathometer.errors import InputError
from empathometer.report import data, templating
from empathometer.transcripts import class_table, wording
from empathometer.transcripts.class_table import COLUMNS, PAGES, Row, page_name
from empathometer.transcripts.coded import Coded

INDEX, TABLE = "index.html", "class.csv"
_PAGE = re.compile(rf"{PAGES}/[\w-]+\.html")
_HEADER = ",".join(COLUMNS)
# How each output begins, so that it is not taken for a transcript. The table may have any separator.
_OUTPUT_START = re.compile(
    r'<!doctype html>\s*<html lang="en" data-made-by="empathometer code">'
    r'|\{\s*"format": \d+,\s*"utterances"'
    r"|conversation.helper.file.helper_turns."
)


def _start(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(len(_HEADER) + 1)
    return ""


def is_ours(path: Path) -> bool:
    return bool(_OUTPUT_START.match(_start(path)))


def _plain(value: Any) -> Any:
    """Named tuples become objects, where `json` would make lists of them."""
    if is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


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
    return json.dumps(_plain(whole), allow_nan=False, indent=1, default=os.fspath)


def read_earlier(folder: Path, pages: Iterable[Path] = ()) -> list[Row]:
    """The folder's earlier rows. Raises if writing would destroy a user's file, or a column that they added."""
    for path in (folder / INDEX, folder / TABLE, *pages):
        header, ended, _ = _start(path).partition("\n")
        unchanged = is_ours(path) and (path.name != TABLE or (bool(ended) and set(header.split(",")) <= set(COLUMNS)))
        if os.path.lexists(path) and not unchanged:
            raise class_table.overwrite_error(path)
    return class_table.read(folder / TABLE)


def write(coded: Coded, folder: Path) -> int:
    """Add these conversations to the folder's class. Return how many it keeps from earlier runs."""
    pages = {summary.conversation: folder / PAGES / page_name(summary) for summary in coded.summaries}
    table, kept = class_table.merged(read_earlier(folder, pages.values()), coded)
    turns = defaultdict(list)
    for utterance in coded.utterances:
        turns[utterance.conversation].append(utterance)
    environment = templating.for_package(__package__)
    environment.globals.update(wording=wording, assessor=assessor)
    for summary in coded.summaries:
        page = environment.get_template("conversation.html").render(summary=summary, turns=turns[summary.conversation])
        _write(pages[summary.conversation], page)
    _write(folder / TABLE, class_table.as_csv(table))
    _write(folder / INDEX, _class_page(environment, coded, table, kept))
    return kept


def _class_page(environment: jinja2.Environment, coded: Coded, table: Sequence[Row], kept: int) -> str:
    """From the same rows as class.csv, so that the two cannot differ."""
    rows = list(filter(class_table.is_coded, table))
    return environment.get_template("class.html").render(
        coded=coded,
        kept=kept,
        rows=rows,
        failed=[row for row in table if not class_table.is_coded(row)],
        pooled=[row for row in rows if row["assessor_version"] == assessor.VERSION],
        name_uses=Counter(row["conversation"] for row in rows),
        figures_of=class_table.figures,
        is_page=_PAGE.fullmatch,
    )


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open, or choose a folder with -o."
        ) from error
