"""Tables with one row a turn."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.sources.tables import Row
from empathometer.transcripts.conversation import Conversation, Said

# The usual headings of each column, the surest first.
SPEAKER = ("speaker", "interlocutor", "speaker_name", "who", "name", "author", "sender", "from", "role", "participant")
TEXT = ("text", "utterance_text", "utterance", "content", "message", "speech", "dialogue", "verbatim", "transcript")
CONVERSATION = (
    *("conversation", "conversation_id", "conv_id", "transcript_id", "dialogue_id", "dialog_id", "chat_id"),
    *("session", "session_id", "interview", "interview_id"),
)
_OWNER = ("student", "student_name", "student_id", "trainee", "trainee_name", "trainee_id", "file")
_ROLE = ("role", "speaker_role")
_OWN_CODE = ("own_code", "my_code", "code", "main_therapist_behaviour", "behaviour", "behavior", "miti_code", "label")
_NOT_SPEAKERS = {"system", "developer", "tool", "function"}


def lacking(header: Sequence[str]) -> list[str]:
    return [usual[0] for usual in (SPEAKER, TEXT) if not set(usual) & set(header)]


def read(path: Path) -> list[Conversation]:
    rows, missing = tables.find_table(path, lacking)
    if missing:
        raise _no_header(path, missing)
    return from_rows(rows)


def read_workbook(path: Path) -> list[Conversation]:
    """Every sheet that holds a transcript, since a class is often kept one to a sheet."""
    found, missing, offset = {}, lacking([]), 0
    for name, grid in tables.sheets(path):
        rows, lacks = tables.find_in_grids(Path(f"{path}, sheet {name}"), [grid], lacking)
        missing = min(missing, lacks, key=len)
        if rows:
            found[name], offset = from_rows(rows, offset), offset + rows[-1].number
    if not found:
        raise _no_header(path, missing)
    return [
        replace(conversation, id=f"{name} {conversation.id}".strip()) if len(found) > 1 else conversation
        for name, conversations in found.items()
        for conversation in conversations
    ]


def _no_header(path: Path, missing: Sequence[str]) -> InputError:
    return InputError(
        f"{path} has no column {' or '.join(map(repr, missing))}. It needs a header row with: speaker, text."
    )


def from_rows(rows: Sequence[Row], offset: int = 0) -> list[Conversation]:
    header = {name for row in rows for name in row.cells}

    def column(usual: Iterable[str]) -> str:
        return next((name for name in usual if name in header), "")

    codes = sorted(
        name for name in header if re.fullmatch(r"(human|manual|hand|expert|rater|teacher|coder)_?\d*_code", name)
    )
    speaker, text, own_code = map(column, (SPEAKER, TEXT, (*_OWN_CODE, *codes)))
    conversation = column(name for name in (*CONVERSATION, "transcript", "dialogue") if name != text)
    # Each student of a class may have a session 1. A column with nothing in it tells nothing apart.
    current = {name: "" for name in (column(_OWNER), conversation) if any(row.get(name) for row in rows)}
    role = column(name for name in _ROLE if name != speaker)
    # AnnoMI's full file repeats a turn for each expert who coded it.
    repeated = {"annotator_id", "utterance_id"} <= header
    groups: dict[str, dict[object, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for index, row in enumerate(rows):
        # People write these once, or merge their cells.
        current = {name: row.get(name) or above or row[name] for name, above in current.items()}
        if row.get(text) and not _NOT_SPEAKERS & {row.get(speaker).casefold(), row.get(role).casefold()}:
            groups[" ".join(current.values())][row["utterance_id"] if repeated else index].append(row)

    def said(same: Sequence[Row]) -> Said:
        row, own = same[0], _majority(row.get(own_code) for row in same)
        return Said(row[speaker], row[text], row.get(role), own, offset + row.number)

    trained_on = {"mi_quality", "main_therapist_behaviour"} <= header
    flattering = "This looks like AnnoMI, which the assessor was trained on: agreement with it is flattering."
    notes = [flattering] if trained_on else []
    return [Conversation([said(same) for same in turns.values()], id, notes) for id, turns in groups.items()]


def _majority(codes: Iterable[str]) -> str:
    """The commonest code, or none if two tie."""
    (code, most), *others = Counter(codes).most_common(2)
    return "" if others and others[0][1] == most else code
