"""JSON: lists of messages, exported chats, the segments of speech recognisers, and the practice page's debriefs."""

import io
import json
from collections.abc import Iterable
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Origin, Turn, from_captions
from empathometer.transcripts.readers import histories, table

DEBRIEF_ID = "empathometer-transcript"
_LISTS = ("messages", "conversation", "conversations", "dialog", "dialogue", "turns", "utterances", "contents")
_SEGMENTS = ("segments", "audio_segments", "utterances")  # WhisperX, Amazon Transcribe, Deepgram.
_TEXT_TYPES = ("text", "input_text", "output_text")
_EXPECTED = 'It must hold a list of messages, such as [{"role": "user", "content": "..."}].'


def read(path: Path) -> list[Conversation]:
    """One JSON document, or JSON Lines with a message or a whole chat on each line."""
    text = tables.read_text(path)
    if path.suffix.lower() == ".json":
        return _conversations(path, _parse(text, str(path)))
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return _conversations(path, [_parse(line.rstrip(), str(path), number) for number, line in lines if line.strip()])


def read_debrief(path: Path) -> list[Conversation]:
    page = _Debrief()
    page.feed(tables.read_text(path))
    if not page.found:
        raise InputError(f"{path} is not a debrief from `empathometer practice`. Save other pages as plain text.")
    debrief = _parse(page.found, f"{path}, in its transcript")
    if not isinstance(debrief, dict) or debrief.get("format") != 1:
        raise InputError(f"{path} is a debrief in a format that this version cannot read. Upgrade empathometer.")
    student, date, case = (_first_value(debrief, [key]) for key in ("student", "date", "case"))
    origin = Origin(student, date, case, retry=debrief.get("retry") is True, practice=True)
    return [replace(conversation, origin=origin) for conversation in _conversations(path, debrief.get("messages"))]


class _Debrief(HTMLParser):
    found, _inside = "", False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._inside = tag == "script" and ("id", DEBRIEF_ID) in attrs

    def handle_endtag(self, tag: str) -> None:
        self._inside = False

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.found += data


def _parse(text: str, where: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, object_hook=lambda found: {tables.column_name(key): found[key] for key in found})
    except json.JSONDecodeError as error:
        raise InputError(f"{where}, line {first_line + error.lineno - 1}: this is not JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{where} cannot be read as JSON. {_EXPECTED}") from error


def _message_list(value: Any) -> list[Any] | None:
    """The list that `value` is or holds."""
    candidates = map(value.get, _LISTS) if isinstance(value, dict) else [value]
    return next((candidate for candidate in candidates if isinstance(candidate, list)), None)


def _conversations(path: Path, document: Any) -> list[Conversation]:
    if segments := _segments(document):
        return [_from_segments(path, segments)]
    if not (items := _message_list(histories.as_chat(path, document))):
        raise InputError(f"{path} holds no messages. {_EXPECTED}")
    items = [histories.as_chat(path, item) for item in items]
    if _message_list(items[0]) is None:
        return table.from_rows(_rows(path, items))
    ids = [_first_value(chat, (*table.CONVERSATION, "id", "title")) for chat in items]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [str(number) for number in range(1, len(items) + 1)]
    rows: list[tables.Row] = []
    for id, chat in zip(ids, items, strict=True):
        messages = _message_list(chat)
        rows += _rows(Path(f"{path}, chat {id}"), [chat] if messages is None else messages, id, len(rows))
    return table.from_rows(rows)


def _segments(document: Any) -> list[Any]:
    """A speech recogniser's segments, if any. Unlike messages, they have times."""
    if not isinstance(document, dict):
        return []
    holder = document["results"] if isinstance(document.get("results"), dict) else document
    for key in _SEGMENTS:
        found = holder.get(key)
        if isinstance(found, list) and found and (key == "segments" or _first_value(found[0], ("start", "start_time"))):
            return found
    return []


def _from_segments(path: Path, segments: list[Any]) -> Conversation:
    pieces = []
    for number, segment in enumerate(segments, start=1):
        if not isinstance(segment, dict) or not set(table.TEXT) & set(segment):
            raise InputError(f"{path}, segment {number}: it has no 'text'.")
        if text := _first_value(segment, table.TEXT):
            pieces.append(Turn(_first_value(segment, ("speaker", "speaker_label", "speaker_id", *table.SPEAKER)), text))
    if not any(piece.speaker for piece in pieces):
        raise InputError(f"{path} names no speakers. Transcribe it again with them, as WhisperX's --diarize does.")
    return from_captions(pieces)


def _rows(path: Path, messages: list[Any], chat: str = "", offset: int = 0) -> list[tables.Row]:
    rows = []
    for number, message in enumerate(messages, start=1):
        # A service's `name` is optional and comes and goes, so the role stands for the speaker.
        if not (speaker := _first_value(message, ("speaker", "role", *table.SPEAKER))):
            raise InputError(f"{path}, message {number}: it has no 'role' or 'speaker'. {_EXPECTED}")
        keys = [key for key in (*table.TEXT, "value", "parts") if key in message]
        if not keys and not {"tool_calls", "function_call"} & set(message):
            raise InputError(f"{path}, message {number}: it has no 'content' or 'text'. {_EXPECTED}")
        cells = {key: _first_value(message, [key]) for key in message}
        cells |= {"speaker": speaker, "text": _text(message[keys[0]]) if keys else ""}
        if cells.get("role") == speaker:
            del cells["role"]
        rows.append(tables.Row(path, offset + number, cells | ({"conversation": chat} if chat else {})))
    return rows


def _first_value(record: Any, keys: Iterable[str]) -> str:
    values = map(record.get, keys) if isinstance(record, dict) else []
    return next((str(value).strip() for value in values if isinstance(value, str | int | float) and value != ""), "")


def _text(content: Any) -> str:
    """Of content in parts, only the text that was shown: no pictures, tool calls or reasoning."""
    given = content if isinstance(content, list) else [content]
    parts = (part if isinstance(part, dict) else {"text": part} for part in given)
    shown = (part for part in parts if part.get("type", "text") in _TEXT_TYPES and not part.get("thought"))
    return "\n".join(filter(None, (_first_value(part, ["text"]) for part in shown)))
