"""JSON: lists of messages, exported chats, the segments of speech recognisers, and the practice page's debriefs."""

import io
import json
from collections.abc import Iterable
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Said, from_captions
from empathometer.transcripts.readers import histories, table

DEBRIEF_ID = "empathometer-transcript"
_LISTS = ("messages", "conversation", "conversations", "dialog", "dialogue", "turns", "utterances", "contents")
_SEGMENTS = ("segments", "audio_segments", "utterances")  # WhisperX, Amazon Transcribe, Deepgram.
_SHAPE = 'It must hold a list of messages, such as [{"role": "user", "content": "..."}].'


def read(path: Path) -> list[Conversation]:
    return _conversations(path, _parse(tables.read_text(path), str(path)))


def read_lines(path: Path) -> list[Conversation]:
    """One message a line, or one whole chat a line."""
    lines = enumerate(io.StringIO(tables.read_text(path), newline=None), start=1)
    return _conversations(path, [_parse(line.rstrip(), str(path), number) for number, line in lines if line.strip()])


def read_debrief(path: Path) -> list[Conversation]:
    page = _Debrief()
    page.feed(tables.read_text(path))
    if not page.found:
        raise InputError(f"{path} is not a debrief from `empathometer practice`. Save other pages as plain text.")
    debrief = _parse(page.found, f"{path}, in its transcript")
    if not isinstance(debrief, dict) or debrief.get("format") != 1:
        raise InputError(f"{path} is a debrief in a format that this version cannot read. Upgrade empathometer.")
    return _conversations(path, debrief.get("messages"))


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
        raise InputError(f"{where} cannot be read as JSON. {_SHAPE}") from error


def _inner(value: Any) -> list[Any] | None:
    """The list that `value` is or holds."""
    candidates = map(value.get, _LISTS) if isinstance(value, dict) else [value]
    return next((candidate for candidate in candidates if isinstance(candidate, list)), None)


def _conversations(path: Path, whole: Any) -> list[Conversation]:
    if segments := _segments(whole):
        return [_recognised(path, segments)]
    if not (items := _inner(histories.as_chat(path, whole))):
        raise InputError(f"{path} holds no messages. {_SHAPE}")
    items = [histories.as_chat(path, item) for item in items]
    if _inner(items[0]) is None:
        return table.from_rows(_rows(path, items))
    ids = [_first(chat, (*table.CONVERSATION, "id", "title")) for chat in items]
    if not all(ids) or len(set(ids)) < len(ids):
        ids = [str(number) for number in range(1, len(items) + 1)]
    rows: list[tables.Row] = []
    for id, chat in zip(ids, items, strict=True):
        messages = _inner(chat)
        rows += _rows(Path(f"{path}, chat {id}"), [chat] if messages is None else messages, id, len(rows))
    return table.from_rows(rows)


def _segments(whole: Any) -> list[Any]:
    """A speech recogniser's pieces, which have times, as messages do not."""
    if not isinstance(whole, dict):
        return []
    holder = whole["results"] if isinstance(whole.get("results"), dict) else whole
    for key in _SEGMENTS:
        found = holder.get(key)
        if isinstance(found, list) and found and (key == "segments" or _first(found[0], ("start", "start_time"))):
            return found
    return []


def _recognised(path: Path, segments: list[Any]) -> Conversation:
    pieces = []
    for number, segment in enumerate(segments, start=1):
        if not isinstance(segment, dict) or not set(table.TEXT) & set(segment):
            raise InputError(f"{path}, segment {number}: it has no 'text'.")
        if text := _first(segment, table.TEXT):
            pieces.append(Said(_first(segment, ("speaker", "speaker_label", "speaker_id", *table.SPEAKER)), text))
    if not any(piece.speaker for piece in pieces):
        raise InputError(f"{path} names no speakers. Transcribe it again with them, as WhisperX's --diarize does.")
    return from_captions(pieces)


def _rows(path: Path, messages: list[Any], chat: str = "", offset: int = 0) -> list[tables.Row]:
    rows = []
    for number, message in enumerate(messages, start=1):
        # A service's `name` is optional and comes and goes, so the role stands for the speaker.
        if not (speaker := _first(message, ("speaker", "role", *table.SPEAKER))):
            raise InputError(f"{path}, message {number}: it has no 'role' or 'speaker'. {_SHAPE}")
        keys = [key for key in (*table.TEXT, "value", "parts") if key in message]
        if not keys and not {"tool_calls", "function_call"} & set(message):
            raise InputError(f"{path}, message {number}: it has no 'content' or 'text'. {_SHAPE}")
        cells = {key: _first(message, [key]) for key in message}
        cells |= {"speaker": speaker, "text": _text(message[keys[0]]) if keys else ""}
        if cells.get("role") == speaker:
            del cells["role"]
        rows.append(tables.Row(path, offset + number, cells | ({"conversation": chat} if chat else {})))
    return rows


def _first(record: Any, keys: Iterable[str]) -> str:
    values = map(record.get, keys) if isinstance(record, dict) else []
    return next((str(value).strip() for value in values if isinstance(value, str | int | float) and value != ""), "")


def _text(content: Any) -> str:
    """Of content in parts, only the text that was shown: no pictures, tool calls or reasoning."""
    parts = content if isinstance(content, list) else [content]
    texts = (_first(part if isinstance(part, dict) else {"text": part}, ["text"]) for part in parts if _shown(part))
    return "\n".join(filter(None, texts))


def _shown(part: Any) -> bool:
    return not isinstance(part, dict) or (
        part.get("type", "text") in ("text", "input_text", "output_text") and not part.get("thought")
    )
