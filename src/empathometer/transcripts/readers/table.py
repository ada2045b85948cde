"""Tables with one row a turn."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import multimode

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.sources.tables import Row
from empathometer.transcripts.conversation import Conversation, Origin, Turn

# The usual headings of each column, in order of preference.
SPEAKER = ("speaker", "interlocutor", "speaker_name", "who", "name", "author", "sender", "from", "role", "participant")
TEXT = ("text", "utterance_text", "utterance", "content", "message", "speech", "dialogue", "verbatim", "transcript")
CONVERSATION = (
    *("conversation", "conversation_id", "conv_id", "transcript_id", "dialogue_id", "dialog_id", "chat_id"),
    *("session", "session_id", "interview", "interview_id"),
)
_OWNER = ("student", "student_name", "student_id", "trainee", "trainee_name", "trainee_id", "file")
_STUDENT = ("student", "student_name", "trainee", "trainee_name")
_DATE = ("date", "session_date")
_ROLE = ("role", "speaker_role")
_OWN_CODE = ("own_code", "my_code", "code", "main_therapist_behaviour", "behaviour", "behavior", "miti_code", "label")
_RATER_CODE = re.compile(r"(human|manual|hand|expert|rater|teacher|coder)_?\d*_code")
_NOT_SPEAKERS = {"system", "developer", "tool", "function"}


def missing_columns(header: Sequence[str]) -> list[str]:
    return [usual[0] for usual in (SPEAKER, TEXT) if not set(usual) & set(header)]


def read(path: Path) -> list[Conversation]:
    found = tables.find_tables(path, missing_columns)
    if found.missing:
        raise _no_header(path, found.missing)
    return from_rows(found.rows())


def read_workbook(path: Path) -> list[Conversation]:
    """Every sheet that holds a transcript, since a class is often kept one to a sheet."""
    found, missing, offset = {}, missing_columns([]), 0
    for name, grid in tables.sheets(path):
        sheet = tables.find_in_grid(Path(f"{path}, sheet {name}"), grid, missing_columns)
        missing = min(missing, sheet.missing, key=len)
        if rows := sheet.rows():
            found[name], offset = from_rows(rows, offset), offset + rows[-1].number
    if not found:
        raise _no_header(path, missing)
    return [
        replace(conversation, id=f"{name} {conversation.id}".strip()) if len(found) > 1 else conversation
        for name, conversations in found.items()
        for conversation in conversations
    ]


def _no_header(path: Path, missing: Sequence[str]) -> InputError:
    columns = " or ".join(map(repr, missing))
    return InputError(f"{path} has no column {columns}. It needs a header row with: speaker, text.")


def from_rows(rows: Sequence[Row], offset: int = 0) -> list[Conversation]:
    header = {name for row in rows for name in row.cells}

    def column(usual: Iterable[str]) -> str:
        return next((name for name in usual if name in header), "")

    speaker, text = column(SPEAKER), column(TEXT)
    own_code = column([*_OWN_CODE, *sorted(filter(_RATER_CODE.fullmatch, header))])
    conversation = column(name for name in (*CONVERSATION, "transcript", "dialogue") if name != text)
    # Each student of a class may have a session 1. A column with nothing in it tells nothing apart.
    current = {name: "" for name in (column(_OWNER), conversation) if any(row.get(name) for row in rows)}
    role = column(name for name in _ROLE if name != speaker)
    # AnnoMI's full file repeats a turn for each expert who coded it. Their commonest code counts, or none in a tie.
    repeated = {"annotator_id", "utterance_id"} <= header
    groups: dict[str, dict[object, list[Row]]] = defaultdict(lambda: defaultdict(list))
    origins: dict[str, Origin] = {}
    student, date = column(_STUDENT), column(_DATE)
    for index, row in enumerate(rows):
        # People write these once, or merge their cells.
        current = {name: row.get(name) or above or row[name] for name, above in current.items()}
        id = " ".join(current.values())
        if id not in origins or not origins[id].date:
            origins[id] = Origin(current.get(student, ""), row.cells.get(date, ""))
        if row.get(text) and not _NOT_SPEAKERS & {row.get(speaker).casefold(), row.get(role).casefold()}:
            groups[id][row["utterance_id"] if repeated else index].append(row)

    def turn(copies: Sequence[Row]) -> Turn:
        row, (code, *tied) = copies[0], multimode(row.get(own_code) for row in copies)
        return Turn(row[speaker], row[text], row.get(role), "" if tied else code, offset + row.number)

    trained_on = {"mi_quality", "main_therapist_behaviour"} <= header
    warning = "This looks like AnnoMI, which the assessor was trained on: agreement with it is flattering."
    notes = [warning] if trained_on else []
    return [
        Conversation([turn(copies) for copies in turns.values()], id, notes, origin=origins[id])
        for id, turns in groups.items()
    ]
