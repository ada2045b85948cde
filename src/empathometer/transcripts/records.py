"""The record that each page carries, so that it can be corrected without its transcript or the assessor."""

import json
import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, NamedTuple

from empathometer.assessor.assessment import Sentence
from empathometer.transcripts import keys
from empathometer.transcripts.coded import Record, Source, Utterance
from empathometer.transcripts.corrections import Correction, ForConversation

_EMBEDDED = re.compile(r'<script type="application/json" id="record">(.*?)</script>', re.DOTALL)


class OnPage(NamedTuple):
    record: Record
    corrections: ForConversation  # Those that the page shows.


def plain(value: Any) -> Any:
    """Named tuples become objects, where `json` would make lists of them."""
    if is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def embedded(record: Record, made: ForConversation) -> dict[str, Any]:
    """Without the file's path, since a page may be handed to its student."""
    source = {name: value for name, value in vars(record.source).items() if name != "file"}
    return {"source": source, "utterances": plain(record.utterances), "corrections": plain(made)}


def read(folder: Path, row: Mapping[str, Any]) -> OnPage | None:
    """The record on the page of a row of class.csv. None if the page is gone, or has none."""
    if not keys.PAGE.fullmatch(row["page"]):
        return None
    try:
        found = _EMBEDDED.search((folder / row["page"]).read_text(encoding="utf-8"))
        whole = json.loads(found[1] if found else "")
        # The row's student stands, since a teacher may have mended it there.
        source = Source(**whole["source"] | {name: row[name] for name in ("page", "student")}, file=Path(row["file"]))
        turns = [
            Utterance(**turn | {"sentences": [Sentence(**sentence) for sentence in turn["sentences"]]})
            for turn in whole["utterances"]
        ]
        return OnPage(Record(source, turns), {key: Correction(**each) for key, each in whole["corrections"].items()})
    except (OSError, ValueError, KeyError, TypeError):
        return None
