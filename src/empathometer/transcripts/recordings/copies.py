"""Find the files that hold the same conversation as another: a meeting's video, its audio and its captions."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from empathometer.transcripts.recordings import saved

_CAPTIONS = (".vtt", ".srt")
_ZOOM_CLOUD = re.compile(r"gmt\d{8}-\d{6}_recording")
_ZOOM_LOCAL = re.compile(r"(?:audio|video)\d{6,}|audio_only|zoom_0|(?:meeting_saved_)?closed_caption")
_ZOOM_TRACKS = "Audio Record"  # The folder in which Zoom puts a file for each participant.


def among(paths: Iterable[Path]) -> list[Path]:
    """The files to leave out, so that each recorded meeting is read once."""
    meetings = defaultdict(list)
    for path in paths:
        if saved.is_recording(path) or path.suffix.lower() in _CAPTIONS or path.stem.endswith("closed_caption"):
            meetings[_meeting(path)].append(path)
    copies: list[Path] = []
    for files in meetings.values():
        if any(map(saved.is_recording, files)):
            copies += sorted(files, key=_preference)[1:]
    return copies


def _meeting(path: Path) -> tuple[str, str]:
    name = path.stem.casefold()
    if path.parent.name == _ZOOM_TRACKS:
        return os.path.realpath(path.parent.parent), ""
    if cloud := _ZOOM_CLOUD.match(name):
        name = cloud[0]
    elif _ZOOM_LOCAL.fullmatch(name) and _is_one_meeting(path.parent):
        name = ""
    elif _ZOOM_LOCAL.fullmatch(name):
        name = name.replace("video", "audio")
    elif path.suffix.lower() in _CAPTIONS:
        name = re.sub(r"\.(?:transcript|cc|en(?:-\w\w)?)$", "", name)
    return os.path.realpath(path.parent), name


def _is_one_meeting(folder: Path) -> bool:
    """Zoom numbers each recording. A teacher may have gathered several in one folder."""
    numbered = (re.fullmatch(r"(?:audio|video)(\d{6,})\.\w+", path.name) for path in folder.glob("*"))
    return len({found[1] for found in numbered if found}) <= 1


def _preference(path: Path) -> tuple[bool, ...]:
    """A transcript that the user may have corrected; then captions, best those with names; then sound of everyone."""
    recording = saved.is_recording(path)
    is_track = path.parent.name == _ZOOM_TRACKS
    return not (recording and saved.exists(path)), recording, is_track, not path.stem.endswith(".transcript")
