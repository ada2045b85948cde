"""Whose conversation it is: from the roster, the file itself, or the name that Moodle or Canvas gave the file."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from empathometer.transcripts import dates, names
from empathometer.transcripts.conversation import Conversation
from empathometer.transcripts.speakers import Speakers

_MOODLE = re.compile(r"(?!Participant_)(.+?)_\d+_assignsubmission_")  # "Participant" hides a name for blind marking.
# As in okaformaya_1234_567890_a.html. Two numbers that are a date and a time, as a recorder writes, are not ids.
_CANVAS = re.compile(r"((?:[^\W\d_]|-){3,})_(?:LATE_|late_)?(?!20\d{6}_\d{6}_)\d+_\d{4,}_.")


def find(path: Path, conversation: Conversation, helpers: Sequence[str], speakers: Speakers) -> str:
    """The student's name, spelt as on the roster if it is there. Empty if nothing tells."""
    if listed := speakers.student(path, conversation, helpers):
        return listed
    roster = list(dict.fromkeys(entry.name for entry in speakers.roster))
    stated, sender = conversation.origin.student, handed_in_by(path)
    speaker = names.bare(helpers[0]) if is_a_name(helpers[0]) else ""
    if speaker and not _fitting(speaker, [sender]) and not is_run_together(sender, speaker):
        sender = ""  # One of a pair may hand in the other's turn at helping.
    if is_run_together(sender, stated):
        sender = stated
    for name in filter(None, (sender, stated)):
        if len(found := _fitting(name, roster)) == 1:
            return found[0]
    return sender or stated or ("" if speaker else _named_in_path(path, roster))


def handed_in_by(path: Path) -> str:
    """The name that Moodle puts on a submission's folder or file, or Canvas on its file."""
    parts = reversed(path.absolute().parts[-dates.NEAREST_NAMES :])
    if moodle := next(filter(None, map(_MOODLE.match, parts)), None):
        return moodle[1].replace("_", " ")
    canvas = _CANVAS.match(path.name)
    return canvas[1] if canvas and canvas[1].islower() else ""


def is_a_name(label: str) -> bool:
    """As "Maya" is, but not "Helper", "T" or "Speaker 1"."""
    words = names.words(label)
    unnamed = names.is_only_role(label) or bool({"speaker", "student", "me", "you"} & set(words))
    return not unnamed and len("".join(words)) > 2 and not any(map(str.isdigit, words))


def is_run_together(short: str, name: str) -> bool:
    """Whether `short` is the name as Canvas writes it: "okaformaya" for Maya Okafor."""
    words = names.words(name)
    forms = {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}
    return "".join(names.words(short)) in forms


def _fitting(name: str, known: Iterable[str]) -> list[str]:
    known = list(filter(None, known))
    return names.matching(name, known) or [other for other in known if is_run_together(name, other)]


def _named_in_path(path: Path, roster: Sequence[str]) -> str:
    """The one student whose whole name is in the file's name, or else in a folder's."""
    for part in reversed(path.absolute().parts[-dates.NEAREST_NAMES :]):
        words = names.words(part)
        found = [
            name
            for name in roster
            if set(names.words(name)) <= set(words) or any(is_run_together(word, name) for word in words)
        ]
        if found:
            return found[0] if len(found) == 1 else ""
    return ""
