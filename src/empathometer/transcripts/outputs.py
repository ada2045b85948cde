"""Coded transcripts as JSON, as one CSV for the class, and as a folder of pages."""

import hashlib
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import jinja2

from empathometer import assessor
from empathometer.assessor import counsellors
from empathometer.errors import InputError
from empathometer.report import data, templating
from empathometer.stats.intervals import Estimate
from empathometer.transcripts import names, wording
from empathometer.transcripts.coded import Coded, Summary

INDEX, TABLE, PAGES = "index.html", "class.csv", "pages"
_FIGURES = ("reflection_share", "reflection_share_without_other", "ratio", "kappa")
COLUMNS = (
    *("conversation", "helper", "file", "helper_turns", *assessor.CODES),
    *(name + end for name in _FIGURES for end in ("", "_low", "_high")),
    *("own_codes", *(f"{code}_sentences" for code in assessor.CODES), "notes", "page", "harmful_turns"),
)
_HEADER = ",".join(COLUMNS)
# How each output begins, so that it is not taken for a transcript. The table's is as any spreadsheet saves it again.
_SIGNS = re.compile(
    r'<!doctype html>\s*<html lang="en" data-made-by="empathometer code">'
    r'|\{\s*"format": \d+,\s*"utterances"'
    r"|conversation.helper.file.helper_turns."
)


def located(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `Path.resolve` would raise on a loop of links.


def _start(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(len(_HEADER) + 1)
    return ""


def is_ours(path: Path) -> bool:
    return bool(_SIGNS.match(_start(path)))


def _plain(value: Any) -> Any:
    """Named tuples become objects, where `json` would make lists of them."""
    if is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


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
    return json.dumps(_plain(whole), allow_nan=False, indent=1)


def rows(coded: Coded) -> Iterator[dict[str, Any]]:
    """One for each conversation. None holds what was said."""
    for summary in coded.summaries:
        agreement = summary.agreement
        estimates = [*(getattr(summary, name) for name in _FIGURES[:-1]), agreement.kappa if agreement else Estimate()]
        cells = (
            *(summary.conversation, summary.helper, str(summary.file), sum(summary.counts.values())),
            *summary.counts.values(),
            *(end for estimate in estimates for end in estimate),
            *(agreement.n if agreement else 0, *summary.sentence_counts.values()),
            *(" ".join(summary.notes), f"{PAGES}/{page_name(summary)}", summary.harmful_turns),
        )
        yield dict(zip(COLUMNS, cells, strict=True))


def _as_csv(coded: Coded) -> str:
    """A file that failed gets a row too, so that no trainee drops out of the class unseen."""
    rounded = [{key: round(v, 3) if isinstance(v, float) else v for key, v in row.items()} for row in rows(coded)]
    failed = [
        dict.fromkeys(COLUMNS) | {"conversation": file.name, "file": str(file), "notes": f"Not coded. {error}"}
        for file, error in coded.failures
    ]
    text = io.StringIO()
    data.write_csv(rounded + failed, text)
    return "\ufeff" + text.getvalue()  # Without the mark, Excel garbles accents.


def page_name(summary: Summary) -> str:
    """Safe on any file system. The digest keeps alike names apart, also between runs into one folder."""
    stem = "-".join(re.findall(r"[a-z0-9]+", " ".join(names.words(f"{summary.file.stem} {summary.id}"))))
    identity = json.dumps([str(located(summary.file)), summary.id])
    return f"{stem[:60] or 'conversation'}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}.html"


def check(folder: Path) -> None:
    """Refuse to write over anything of the user's: an input, or a class.csv to which they have added a column."""
    for path in (folder / INDEX, folder / TABLE):
        _check(path)


def _check(path: Path) -> None:
    header, ended, _ = _start(path).partition("\n")
    unchanged = is_ours(path) and (path.name != TABLE or (bool(ended) and set(header.split(",")) <= set(COLUMNS)))
    if os.path.lexists(path) and not unchanged:
        raise InputError(f"{path} holds work of your own, which would be lost. Move it, or choose a folder with -o.")


def write(coded: Coded, folder: Path) -> None:
    pages = {summary.conversation: folder / PAGES / page_name(summary) for summary in coded.summaries}
    for path in (folder / INDEX, folder / TABLE, *pages.values()):
        _check(path)
    turns = defaultdict(list)
    for utterance in coded.utterances:
        turns[utterance.conversation].append(utterance)
    environment = _environment()
    for summary in coded.summaries:
        page = environment.get_template("conversation.html").render(summary=summary, turns=turns[summary.conversation])
        _write(pages[summary.conversation], page)
    _write(folder / TABLE, _as_csv(coded))
    links = {name: path.relative_to(folder).as_posix() for name, path in pages.items()}
    _write(folder / INDEX, environment.get_template("class.html").render(coded=coded, links=links))


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open, or choose a folder with -o."
        ) from error


def _environment() -> jinja2.Environment:
    environment = templating.for_package(__package__)
    environment.globals.update(wording=wording, assessor=assessor)
    return environment
