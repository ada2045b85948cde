"""Find the transcript files among the paths that a user gave."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os.path import realpath  # `Path.resolve` would raise on a loop of links.
from pathlib import Path
from typing import NamedTuple

from empathometer.errors import InputError
from empathometer.transcripts import outputs, readers, recordings
from empathometer.transcripts.coded import Failure
from empathometer.transcripts.conversation import quoted
from empathometer.transcripts.recordings import copies, saved

MAX_FILES = 10_000
_IGNORED = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")  # "~$" starts the lock of a file open in Office.


class Found(NamedTuple):
    files: dict[str, Path]  # By the shortest name that tells them apart.
    skipped: list[Path]
    notes: Sequence[str] = ()
    failures: Sequence[Failure] = ()  # Recordings that could not be transcribed.


def find(paths: Sequence[Path], roster: Path | None) -> Found:
    """A file that is named is always tried. A folder gives the transcripts in it and below it."""
    named: dict[str, tuple[str, Path]] = {}
    skipped = []
    for given in paths:
        # Unlike Path's, these functions answer False where they cannot look. The reader then reports why.
        in_folder = os.path.isdir(given)  # noqa: PTH112
        for path in map(saved.source_of, _walk(given) if in_folder else [given]):
            if in_folder and path.suffix.lower() not in readers.SUFFIXES + readers.UNREADABLE:
                skipped.append(path)
            elif not (roster and realpath(path) == realpath(roster)):
                name = path.relative_to(given).as_posix() if in_folder else path.name
                named.setdefault(realpath(path), (name, path))
            if len(named) + len(skipped) > MAX_FILES:
                raise InputError(f"{given} holds more than the limit of {MAX_FILES:,} files. Name a smaller folder.")
    if not named:
        where = ", ".join(map(str, paths)) or "an empty list of paths"
        raise InputError(f"There are no transcripts in {where}. They end in {', '.join(readers.SUFFIXES)}.")
    left_out = copies.among(path for _, path in named.values())
    kept = [(name, path) for name, path in named.values() if path not in left_out]
    listed = quoted(path.name for path in left_out)
    notes = [f"Left out, as the same meeting as another file: {listed}. Name one alone to code it."] if listed else []
    uses = Counter(name for name, _ in kept)
    return Found({name if uses[name] == 1 else path.as_posix(): path for name, path in kept}, skipped, notes)


def transcribed(found: Found, size: str) -> Found:
    """Give each recording a transcript, or else move it to the failures."""
    files, failures = {}, []
    for name, path in found.files.items():
        try:
            if saved.is_recording(path):
                recordings.ensure_transcript(path, size)
            files[name] = path
        except InputError as error:
            failures.append(Failure(path, str(error)))
    return found._replace(files=files, failures=failures)


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted((name for name in folders if not name.startswith(_IGNORED)), key=str.casefold)
        paths = (Path(parent, name) for name in sorted(files, key=str.casefold) if not name.startswith(_IGNORED))
        yield from (path for path in paths if not outputs.is_ours(path) and not _is_redirected_to(path))


def _is_redirected_to(path: Path) -> bool:
    """In `code . --json > codes.json`, the shell makes the file before the command looks."""
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False
