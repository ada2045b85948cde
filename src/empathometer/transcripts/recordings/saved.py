"""A recording's transcript: `Name: speech` lines in a file beside it, which the user may correct."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation
from empathometer.transcripts.readers import script
from empathometer.transcripts.readers.lines import IsSpeaker, tidy

SUFFIXES = [".wav", ".mp3", ".m4a", ".ogg", ".opus", ".flac", ".mp4", ".mov", ".webm", ".mkv"]
ENDING = ".transcript.txt"
SPEAKERS, UNKNOWN = ("Speaker 1", "Speaker 2"), "?"
NOTE = "# "  # It starts a line that is shown with the results, and is not speech.
_SIZE = re.compile(rf"{NOTE}Made from a recording of (\d+) bytes\.")


def is_recording(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def transcript_of(recording: Path) -> Path:
    return recording.with_name(recording.name + ENDING)


def exists(recording: Path) -> bool:
    return os.path.lexists(transcript_of(recording))


def source_of(path: Path) -> Path:
    """A transcript goes by its recording's name, even once that is deleted, so that a class counts the two as one."""
    source = Path(str(path).removesuffix(ENDING))
    return source if is_recording(source) else path


def check_can_write(recording: Path) -> None:
    """Fail before the slow part."""
    try:
        recording.open("rb").close()
    except OSError as error:
        raise InputError(f"Cannot read {recording}: {error.strerror}.") from error
    if not os.access(recording.parent, os.W_OK):
        raise InputError(f"Cannot save a transcript beside {recording}. Copy it to a folder that you can write to.")


def write(recording: Path, conversation: Conversation) -> None:
    """Never replace a file: it may hold corrections."""
    path = transcript_of(recording)
    notes = [f"Made from a recording of {recording.stat().st_size} bytes.", *conversation.notes]
    header = "".join(f"{NOTE}{note}\n" for note in notes)
    text = header + "".join(f"\n{turn.speaker}: {turn.text}\n" for turn in conversation.turns)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return
    except OSError as error:
        with suppress(OSError):
            path.unlink()  # Or a part would later pass for the whole.
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def read(recording: Path, is_speaker: IsSpeaker) -> Conversation:
    path = transcript_of(recording)
    notes, speech = [f"Read from {path.name}. Correct any words or speakers there, and code it again."], []
    for number, line in enumerate(tables.read_text(path).splitlines(), start=1):
        if size := _SIZE.match(line):
            _check_size(recording, int(size[1]))
        elif line.startswith(NOTE):
            notes.append(line.removeprefix(NOTE))
        else:
            speech.append((number, line))
    if unnamed := [number for number, line in speech if line.lstrip().startswith(f"{UNKNOWN}:")]:
        raise InputError(
            f"{recording}: two voices could not be told apart. The words are in {path}: from line {unnamed[0]}, "
            f"replace each '{UNKNOWN}:' with 'Helper:' or 'Client:', and code it again. Or record each speaker on "
            "their own stereo channel, or give the meeting program's transcript."
        )
    conversation = script.parse(path, tidy(speech), lambda label: label in SPEAKERS or is_speaker(label))
    return replace(conversation, notes=[*notes, *conversation.notes])


def _check_size(recording: Path, size: int) -> None:
    with suppress(OSError):
        if recording.stat().st_size != size:
            raise InputError(
                f"{transcript_of(recording)} was made from another recording than the present {recording.name}. "
                "Move it away to transcribe this one, or delete its first line to use it anyway."
            )
