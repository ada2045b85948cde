"""Meeting captions, WebVTT and SRT, whose cues are joined into turns."""

import html
import io
import re
from pathlib import Path

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation, Said, joined
from empathometer.transcripts.readers import script

_VOICE = re.compile(r"<v(?:\.[\w.-]{1,100})?\s([^<>]{1,200})>")  # The library sees only a cue's first voice.
_STYLES = (script.COLON._replace(captioned=True), script.BRACKETS)
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>|\{\\an\d\}")


def read(path: Path, knows: script.Knows) -> list[Conversation]:
    cues = _cues(path)
    if any(map(_VOICE.search, cues)):
        return [_voiced(cues)]
    lines = [(number, line) for number, cue in enumerate(cues, start=1) for line in _plain(cue).split("\n")]
    return [script.parse(path, lines, knows, styles=_STYLES, unit="cue")]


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
    # The library passes over a malformed cue without a word.
    if lost := sum("-->" in line and line[:1].isdigit() for line in lines) - len(cues):
        raise InputError(f"{path} has {abs(lost):,} cue(s) whose number or times cannot be read. Export it again.")
    return [cue.raw_text for cue in cues]


def _voiced(cues: list[str]) -> Conversation:
    pieces: list[Said] = []
    unvoiced = 0
    for cue in cues:
        before, *voiced = map(_plain, _VOICE.split(cue))
        if before and pieces:
            pieces.append(Said(pieces[-1].speaker, before))
        unvoiced += bool(before)
        pieces += [Said(speaker, text) for speaker, text in zip(voiced[::2], voiced[1::2], strict=True) if text]
    notes = [f"Cues that name no speaker ({unvoiced:,}) went to whoever spoke before, if anyone had."] * bool(unvoiced)
    return Conversation(joined(pieces), notes=notes)


def _plain(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text)).strip()
