"""What practice downloads and tables state about each conversation: its student, date and case."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Origin
from empathometer.transcripts.readers import chat, table, word
from empathometer.transcripts.readers.lines import IsSpeaker

MAX_CHARACTERS = 200


def added(path: Path, conversations: Sequence[Conversation], is_speaker: IsSpeaker) -> list[Conversation]:
    """The conversations that were read from `path`, each with its origin."""
    stated = [each.origin for each in _stating(path, is_speaker) if each.turns] or [Origin()] * len(conversations)
    return [replace(each, origin=_tidied(origin)) for each, origin in zip(conversations, stated, strict=True)]


def _stating(path: Path, is_speaker: IsSpeaker) -> list[Conversation]:
    match path.suffix.lower():
        case ".csv" | ".tsv" | ".txt":
            return table.from_rows(tables.find_tables(path, table.missing_columns).rows())
        case ".xlsx":
            return table.read_workbook(path)
        case ".docx":
            return word.read(path, is_speaker)
        case ".json" | ".jsonl" | ".ndjson":
            return chat.read(path)
        case ".html" | ".htm":
            return chat.read_debrief(path)
    return []


def _tidied(origin: Origin) -> Origin:
    def line(text: str) -> str:
        return " ".join(text.encode("utf-8", "replace").decode().split())[:MAX_CHARACTERS]

    return replace(origin, student=line(origin.student), date=line(origin.date), case=line(origin.case))
