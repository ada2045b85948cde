"""Meeting captions, WebVTT and SRT, whose cues are joined into turns."""

import html
import io
import re
from pathlib import Path

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Turn, from_captions
from empathometer.transcripts.readers import script
from empathometer.transcripts.readers.lines import IsSpeaker, tidy

_VOICE = re.compile(r"<v(?:\.[\w.-]{1,100})?\s([^<>]{1,200})>")  # The library sees only a cue's first voice.
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>|\{\\an\d\}")


def read(path: Path, is_speaker: IsSpeaker) -> list[Conversation]:
    cues = _cues(path)
    if any(map(_VOICE.search, cues)):
        return [from_captions([piece for cue in cues for piece in _by_voice(cue)])]
    lines = [
        line._replace(starts_cue=index == 0)
        for number, cue in enumerate(cues, start=1)
        for index, line in enumerate(tidy((number, text) for text in _plain(cue).split("\n")))
    ]
    return [script.parse(path, lines, is_speaker, unit="cue")]


def _cues(path: Path) -> list[str]:
    kind = path.suffix.lower().lstrip(".")
    lines = [line.strip() for line in io.StringIO(tables.read_text(path).strip(), newline=None)]
    try:
        cues = webvtt.from_buffer(lines, format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        start = "the line WEBVTT" if kind == "vtt" else "a cue's number"
        raise InputError(
            f"{path} is not a caption file ({str(error)[:80]}). It must start with {start}: export it again."
        ) from error
    # The library silently skips a malformed cue.
    if lost := sum("-->" in line and line[:1].isdigit() for line in lines) - len(cues):
        raise InputError(f"{path} has {abs(lost):,} cue(s) whose number or times cannot be read. Export it again.")
    return [cue.raw_text for cue in cues]


def _by_voice(cue: str) -> list[Turn]:
    parts = ["", *map(_plain, _VOICE.split(cue))]
    return [Turn(speaker, text) for speaker, text in zip(parts[::2], parts[1::2], strict=True) if text]


def _plain(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text)).strip()
