"""Read the conversations in a transcript file. One module reads each kind of file."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Turn
from empathometer.transcripts.readers import captions, chat, labels, script, table, word
from empathometer.transcripts.readers.lines import IsSpeaker, tidy
from empathometer.transcripts.recordings import saved

MAX_TURNS = tables.MAX_ROWS
MAX_CHARACTERS = 100_000  # In a turn: some two hours of unbroken speech.
MAX_TITLE_LINES = 12
SUFFIXES = [".csv", ".tsv", ".xlsx", ".txt", ".md", ".docx", ".json", ".jsonl", ".ndjson", ".vtt", ".srt"]
SUFFIXES += [".html", ".htm"]  # Only the debriefs that `empathometer practice` saves.
SUFFIXES += saved.SUFFIXES
# These may well hold a transcript, so in a folder they are reported rather than skipped.
UNREADABLE = [".doc", ".docm", ".odt", ".rtf", ".pages", ".pdf", ".xls", ".ods", ".numbers", ".zip"]


def read(path: Path, is_speaker: IsSpeaker) -> list[Conversation]:
    conversations = [conversation for conversation in _read(path, is_speaker) if conversation.turns]
    if not conversations:
        raise InputError(f"{path} holds no speech.")
    if sum(len(conversation.turns) for conversation in conversations) > MAX_TURNS:
        raise InputError(f"{path} has more than the limit of {MAX_TURNS:,} turns. Split it.")
    return [_normalised(path, conversation) for conversation in conversations]


def _normalised(path: Path, conversation: Conversation) -> Conversation:
    turns = [_checked(path, turn) for turn in conversation.turns]
    forms, origin = labels.full_forms(path, (turn.speaker for turn in turns)), conversation.origin
    return Conversation(
        [replace(turn, speaker=forms.get(turn.speaker, turn.speaker)) for turn in turns],
        _clean(conversation.id),
        [*conversation.notes, *labels.merged_note(forms)],
        [_clean(line.strip()[:200]) for line in conversation.title if line.strip()][:MAX_TITLE_LINES],
        replace(origin, student=_one_line(origin.student), date=_one_line(origin.date), case=_one_line(origin.case)),
    )


def _one_line(text: str) -> str:
    return " ".join(_clean(text).split())[:200]


def _read(path: Path, is_speaker: IsSpeaker) -> list[Conversation]:
    match path.suffix.lower():
        case ".csv" | ".tsv":
            return table.read(path)
        case ".xlsx":
            return table.read_workbook(path)
        case ".txt" | ".md" | "":
            rows = tables.find_tables(path, table.missing_columns).rows()  # Excel saves tables as .txt too.
            lines = enumerate(tables.read_text(path).splitlines(), start=1)
            return table.from_rows(rows) if rows else [script.parse(path, tidy(lines), is_speaker)]
        case ".docx":
            return word.read(path, is_speaker)
        case ".json" | ".jsonl" | ".ndjson":
            return chat.read(path)
        case ".html" | ".htm":
            return chat.read_debrief(path)
        case ".vtt" | ".srt":
            return captions.read(path, is_speaker)
        case suffix if suffix in saved.SUFFIXES:
            return [saved.read(path, is_speaker)]
        case ".zip":
            raise InputError(f"{path} is an archive. Unpack it, and name the folder.")
        case other:
            raise InputError(f"{path}: {other} files cannot be read. Save it as .docx, .xlsx, CSV or plain text.")


def _checked(path: Path, turn: Turn) -> Turn:
    if len(turn.text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: a turn by {turn.speaker[:60]!r} is over the limit of {MAX_CHARACTERS:,} characters. "
            "Check that every turn starts with its speaker."
        )
    return Turn(_clean(turn.speaker), _clean(turn.text), _clean(turn.role), _clean(turn.own_code), turn.position)


def _clean(text: str) -> str:
    """Normalise Unicode, and replace the lone surrogates that JSON can hold."""
    return unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode()).replace("\xa0", " ")
