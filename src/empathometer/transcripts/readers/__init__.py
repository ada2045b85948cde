"""From a file of any kind that users bring to its conversations. One module reads each kind."""

import unicodedata
from dataclasses import replace
from pathlib import Path

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Said
from empathometer.transcripts.readers import captions, chat, labels, script, table, word
from empathometer.transcripts.readers.lines import Knows, tidy

MAX_TURNS = tables.MAX_ROWS
MAX_CHARACTERS = 100_000  # In a turn: some two hours of unbroken speech.
TITLE_LINES = 12
SUFFIXES = (
    ".csv",
    ".tsv",
    ".xlsx",
    ".txt",
    ".md",
    ".docx",
    ".json",
    ".jsonl",
    ".ndjson",
    ".vtt",
    ".srt",
    ".html",
    ".htm",
)
# These may well hold a transcript, so in a folder they are reported rather than passed over.
UNREADABLE = (".doc", ".docm", ".odt", ".rtf", ".pages", ".pdf", ".xls", ".ods", ".numbers", ".zip")


def read(path: Path, knows: Knows) -> list[Conversation]:
    """`knows` says whether a label is a speaker's for certain."""
    conversations = [conversation for conversation in _read(path, knows) if conversation.turns]
    if not conversations:
        raise InputError(f"{path} holds no speech.")
    if sum(len(conversation.turns) for conversation in conversations) > MAX_TURNS:
        raise InputError(f"{path} has more than the limit of {MAX_TURNS:,} turns. Split it.")
    return [_finished(path, conversation) for conversation in conversations]


def _finished(path: Path, conversation: Conversation) -> Conversation:
    turns = [_checked(path, turn) for turn in conversation.turns]
    forms = labels.full_forms(path, (turn.speaker for turn in turns))
    return Conversation(
        [replace(turn, speaker=forms.get(turn.speaker, turn.speaker)) for turn in turns],
        _whole(conversation.id),
        [*conversation.notes, *labels.merged_note(forms)],
        [_whole(line.strip()[:200]) for line in conversation.title if line.strip()][:TITLE_LINES],
    )


def _read(path: Path, knows: Knows) -> list[Conversation]:
    match path.suffix.lower():
        case ".csv" | ".tsv":
            return table.read(path)
        case ".xlsx":
            return table.read_workbook(path)
        case ".txt" | ".md" | "":
            rows, _ = tables.find_table(path, table.lacking)  # Excel saves tab-separated tables as .txt.
            lines = enumerate(tables.read_text(path).splitlines(), start=1)
            return table.from_rows(rows) if rows else [script.parse(path, tidy(lines), knows)]
        case ".docx":
            return word.read(path, knows)
        case ".json":
            return chat.read(path)
        case ".jsonl" | ".ndjson":
            return chat.read_lines(path)
        case ".html" | ".htm":
            return chat.read_debrief(path)
        case ".vtt" | ".srt":
            return captions.read(path, knows)
        case ".zip":
            raise InputError(f"{path} is an archive. Unpack it, and name the folder.")
        case other:
            raise InputError(f"{path}: {other} files cannot be read. Save it as .docx, .xlsx, CSV or plain text.")


def _checked(path: Path, turn: Said) -> Said:
    if len(turn.text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: a turn by {turn.speaker[:60]!r} is over the limit of {MAX_CHARACTERS:,} characters. "
            "Check that every turn starts with its speaker."
        )
    return Said(_whole(turn.speaker), _whole(turn.text), _whole(turn.role), _whole(turn.own_code), turn.position)


def _whole(text: str) -> str:
    """The same text from any kind of file. JSON can hold half an emoji, which nothing else can."""
    return unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode()).replace("\xa0", " ")
