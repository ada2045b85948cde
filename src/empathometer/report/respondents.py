"""Item scores as one row a respondent, under variable names that R and SPSS both accept."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from empathometer.results import Section

MAX_NAME_LENGTH = 64  # SPSS's limit.
RESPONDENT_CONDITIONS = ("system", "reason")  # Other conditions belong to one measure.
ID_COLUMNS = ("model", "system_prompt", "reasoning", "repeat_or_person")


def variables(labels: Iterable[str]) -> dict[str, str]:
    """A name that would be too long or shared gets a digest of its label, so the order of labels never matters."""

    def plain(label: str) -> str:
        letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode().lower()
        name = "_".join(re.findall(r"[a-z0-9]+", letters))
        return name if re.match(r"[a-z].*_", name) else f"v_{name}"  # No reserved word has an underscore.

    names = {label: plain(label) for label in labels}
    uses = Counter([*ID_COLUMNS, *names.values()])
    return {
        label: name
        if uses[name] == 1 and len(name) <= MAX_NAME_LENGTH and not name.endswith("_")
        else f"{name[: MAX_NAME_LENGTH - 9].rstrip('_')}_{hashlib.sha256(label.encode()).hexdigest()[:8]}"
        for label, name in names.items()
    }


def rows(sections: Sequence[Section]) -> Iterator[dict[str, Any]]:
    """A respondent is a person, or one repeat of a model under one system prompt and reasoning setting.

    `MEASURE_asked` holds the readout and the measure's own conditions. One who took a measure in two such ways has a
    second row, so that conditions are never pooled.
    """
    found: dict[tuple[str, str, int, int, int], dict[str, Any]] = {}
    ways: dict[tuple[object, ...], list[str]] = {}
    for section in sections:
        measure, condition = section.card.name, section.condition
        who = section.model, condition.get("system", ""), int(bool(condition.get("reason")))
        own = (f"{key}={value}" for key, value in condition.items() if key not in RESPONDENT_CONDITIONS)
        way, known = ", ".join([section.readout, *own]), ways.setdefault((*who, measure), [])
        if way not in known:
            known.append(way)
        for repeat, scores in section.item_scores.items():
            row = found.setdefault((*who, repeat + 1, known.index(way)), {})
            row[f"{measure} asked"] = way
            row |= {f"{measure} {item}": score for item, score in scores.items()}
    names = variables(sorted({label for row in found.values() for label in row}, key=_column_order))
    for respondent, row in found.items():
        yield dict(zip(ID_COLUMNS, respondent, strict=False)) | {name: row.get(label) for label, name in names.items()}


def _column_order(label: str) -> tuple[object, ...]:
    """By measure, its `asked` column first, and item 2 before item 10."""
    measure, _, rest = label.partition(" ")
    return measure, rest != "asked", re.sub(r"\d+", lambda digits: digits[0].zfill(12), rest), rest
