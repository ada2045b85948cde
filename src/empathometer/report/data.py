"""Results as JSON, and replies as JSON Lines or CSV."""

import csv
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

from empathometer.errors import InputError
from empathometer.results import Findings, HeatMap, Score, Section

FORMAT = 1


def score_fields(score: Score) -> dict[str, Any]:
    return {name: value for name, value in vars(score).items() if name not in ("units", "traits")}


def record_fields(section: Section) -> dict[str, Any]:
    """How a section was run."""
    outcome = section.outcome
    return section.record.json | {"spent": outcome.spent, "started": section.started, "models": outcome.models}


def as_json(findings: Findings) -> str:
    runs = [
        {
            **record_fields(section),
            "model": section.model,
            "finished": section.finished,
            "skipped": section.skipped,
            "notes": section.notes,
            "tables": [asdict(view) for view in section.views if not isinstance(view, HeatMap)],
            "heat_maps": [asdict(view) for view in section.views if isinstance(view, HeatMap)],
        }
        for section in findings.sections
    ]
    whole = {
        "format": FORMAT,
        "scores": [score_fields(score) for score in findings.scores],
        "comparisons": [asdict(comparison) for comparison in findings.comparisons],
        "tables": [asdict(view) for view in findings.views],
        "notes": findings.notes,
        "runs": runs,
    }
    return json.dumps(whole, allow_nan=False, indent=1)


def flat_scores(findings: Findings) -> list[dict[str, Any]]:
    return [score_fields(score) | dict(score.replies) for score in findings.scores]


def write_text(path: str | PathLike[str], text: str) -> None:
    try:
        Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_jsonl(rows: Iterable[Mapping[str, Any]], file: TextIO) -> None:
    file.writelines(json.dumps(row) + "\n" for row in rows)


def write_csv(rows: Iterable[Mapping[str, Any]], file: TextIO) -> None:
    writer = csv.writer(file)
    for index, row in enumerate(rows):
        if index == 0:
            writer.writerow(map(_cell, row))
        writer.writerow(map(_cell, row.values()))


def write_rows(rows: Iterable[Iterable[Any]], file: TextIO) -> None:
    csv.writer(file).writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and (value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))):
        return f"'{value}"
    return value
