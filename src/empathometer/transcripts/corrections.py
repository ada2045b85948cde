"""Files of a teacher's corrections: those that the pages save, and the one that a class's folder keeps."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from empathometer import assessor
from empathometer.errors import InputError
from empathometer.sources import tables

KEPT = "corrections.json"
FORMAT = 1
NOT_A_HARM = "not-a-harm"
_START = re.compile(r'\s*\{\s*"empathometer":\s*"(kept )?corrections"')


class Correction(NamedTuple):
    time: int  # In milliseconds since 1970. The latest wins.
    value: str  # A detail, or NOT_A_HARM. Empty where the teacher went back to the assessor's code.


ForConversation = Mapping[str, Correction]  # By the key of a turn, a sentence or a harm.
Corrections = Mapping[str, ForConversation]  # By the key of a conversation.


def is_corrections(path: Path) -> bool:
    """By how the file begins, whatever a browser or a teacher has named it."""
    return bool(_START.match(tables.read_start(path, 100)))


def read(path: Path) -> Corrections:
    try:
        whole = json.loads(tables.read_text(path))
        if whole["format"] != FORMAT:
            raise InputError(f"{path} holds corrections in a format that is too new. Upgrade empathometer.")
        return {
            conversation: {key: _checked(Correction(**fields)) for key, fields in made.items()}
            for conversation, made in whole["conversations"].items()
        }
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole file of corrections. Move it, and save them again.") from error


def _checked(correction: Correction) -> Correction:
    if not isinstance(correction.time, int) or correction.value not in ("", NOT_A_HARM, *assessor.DETAILS):
        raise ValueError("not a correction")
    return correction


def in_folder(folder: Path) -> Corrections:
    """Those that the folder keeps, and any download that was put into it."""
    found = [path for path in sorted(folder.glob("*.json")) if path.name == KEPT or is_corrections(path)]
    return merged(map(read, found))


def merged(sets: Iterable[Corrections]) -> Corrections:
    """The latest correction of each thing, so the order of the files does not matter."""
    latest: dict[str, dict[str, Correction]] = {}
    for corrections in sets:
        for conversation, made in corrections.items():
            so_far = latest.setdefault(conversation, {})
            so_far |= {key: max(correction, so_far.get(key, correction)) for key, correction in made.items()}
    return latest


def keep(corrections: Corrections, folder: Path) -> None:
    """Written beside the old file and then moved over it, so that an interrupted run loses none."""
    made = {key: {item: each._asdict() for item, each in items.items()} for key, items in corrections.items()}
    text = json.dumps({"empathometer": "kept corrections", "format": FORMAT, "conversations": made}, indent=1)
    draft = folder / f".{KEPT}.{os.getpid()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8")
        draft.replace(folder / KEPT)
    except OSError as error:
        raise InputError(f"Cannot write {folder / KEPT}: {error.strerror}.") from error
