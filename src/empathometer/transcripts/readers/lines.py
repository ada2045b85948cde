"""Clear lines of text of what is not speech, and group labelled lines into turns."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from empathometer.transcripts.conversation import Turn

IsSpeaker = Callable[[str], bool]  # Whether a label is a speaker's for certain.

CLOCK = r"(?>\d{1,3}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: ?[ap](?:\. ?m\b\.?|m\b))?)"
STAMP = rf"[\[(]?(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{CLOCK}(?: ?(?:-->|[-–]) ?{CLOCK})?[\])]?"
# An iPhone puts this mark before WhatsApp's own notices, in any language. Elsewhere it is only clutter.
LEFT_TO_RIGHT = "\u200e"

_INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]|\x1b\[[\d;]*m")  # Last: a colour code.
_ONLY_STAMP = re.compile(rf"[#* ]*{STAMP}\**", re.IGNORECASE)
_FIRST_STAMP = re.compile(rf"^(?=[\[(]){STAMP}(?<=[\])])\s*", re.IGNORECASE)
_GAP_BEFORE_STAMP = re.compile(rf"\s\s(?={STAMP}$)", re.IGNORECASE)
_GOOGLE_MEET = re.compile(
    r"\W*(?:(?:transcription|meeting) ended after \d[\d:]+\W*|this editable transcript was computer generated.*)"
)
_NOT_SPEECH = re.compile(
    r"[-=_*#~ ]{3,}|[^:]{1,60} (?:started|stopped) transcription"
    r"|\W*end of (?:transcript|transcription|session|recording|interview|audio)\W*"
    r"|\W*transcribed by (?:https://)?(?:otter|turboscribe)\.ai\b.*"
)
_CREDIT = re.compile(
    r"\W*(?:transcribed|(?:transcript|transcription|captions|subtitles)(?: \w+ed)?) (?:by|with|using)\b.*"
)


class Line(NamedTuple):
    number: int
    text: str
    label: str = ""  # What may be a speaker's name.
    rest: str = ""  # The text after the label.
    starts_cue: bool = False  # It is the first line of a caption.
    is_notice: bool = False  # `LEFT_TO_RIGHT` follows its first ": ".


def tidy(texts: Iterable[tuple[int, str]]) -> list[Line]:
    """Lines with a tab for every wide gap, without blank lines, lone times, and programs' footers."""
    lines: list[Line] = []
    starts_cue = from_meet = False
    for number, raw in texts:
        text = _GAP_BEFORE_STAMP.sub("\t", unicodedata.normalize("NFC", _INVISIBLE.sub("", raw)).strip())
        text = re.sub(r"\s+", lambda gap: "\t" if "\t" in gap[0] or len(gap[0]) > 2 else " ", text)
        if _ONLY_STAMP.fullmatch(text):
            starts_cue = "-->" in text
            if starts_cue and _ends_in_cue_number(lines):
                lines.pop()
        elif _GOOGLE_MEET.fullmatch(text.lower()):
            from_meet = True
        elif text and not _NOT_SPEECH.fullmatch(text.lower()):
            is_notice = raw.partition(": ")[2].startswith(LEFT_TO_RIGHT)
            lines.append(Line(number, text, starts_cue=starts_cue, is_notice=is_notice))
            starts_cue = False
    if lines and _CREDIT.fullmatch(lines[-1].text.lower()):
        lines.pop()
    # Google Meet names the speaker on every line, as captions do on every cue.
    return [line._replace(starts_cue=": " in line.text or ":*" in line.text) for line in lines] if from_meet else lines


def _ends_in_cue_number(lines: Sequence[Line]) -> bool:
    """A number directly under a name is speech: older Teams lays out an answer such as "12" that way."""
    under_name = len(lines) > 1 and lines[-2].starts_cue and ": " not in lines[-2].text
    return bool(lines) and lines[-1].text.isdigit() and not lines[-1].starts_cue and not under_name


def turns(lines: Sequence[Line]) -> list[Turn]:
    """Each line with a label opens a turn, and the first line has one. Turns with no words are left out."""
    parts: list[tuple[str, list[str]]] = []
    for line in lines:
        if line.label:
            parts.append((line.label, []))
        parts[-1][1].append(_FIRST_STAMP.sub("", line.rest if line.label else line.text).replace("\t", " "))
    return [Turn(speaker, text) for speaker, texts in parts if (text := "\n".join(filter(None, texts)))]
