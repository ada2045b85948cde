"""Lines of text, cleared of what is not speech, and the turns that they make once their labels are known."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from empathometer.transcripts.conversation import Said

Knows = Callable[[str], bool]  # Whether a label is a speaker's for certain.

CLOCK = r"(?>\d{1,3}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: ?[ap](?:\. ?m\b\.?|m\b))?)"
STAMP = rf"[\[(]?(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{CLOCK}(?: ?(?:-->|[-–]) ?{CLOCK})?[\])]?"
# An iPhone puts this mark before WhatsApp's own notices, in any language. Elsewhere it is only clutter.
LEFT_TO_RIGHT = "\u200e"

_UNSEEN = re.compile(r"[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]|\x1b\[[\d;]*m")  # Last: a colour code.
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
    """`label` is what may be a speaker's name, and `rest` is what follows it.

    `starts_cue` is for the first line of a caption. `flagged` is for one with `LEFT_TO_RIGHT` after its first colon
    and space.
    """

    number: int
    text: str
    label: str = ""
    rest: str = ""
    starts_cue: bool = False
    flagged: bool = False


def tidy(texts: Iterable[tuple[int, str]]) -> list[Line]:
    """Lines with a tab for every wide gap, without blank lines, lone times, and programs' footers."""
    lines: list[Line] = []
    starts_cue = from_meet = False
    for number, raw in texts:
        text = _GAP_BEFORE_STAMP.sub("\t", unicodedata.normalize("NFC", _UNSEEN.sub("", raw)).strip())
        text = re.sub(r"\s+", lambda gap: "\t" if "\t" in gap[0] or len(gap[0]) > 2 else " ", text)
        if _ONLY_STAMP.fullmatch(text):
            starts_cue = "-->" in text
            if starts_cue and lines and lines[-1].text.isdigit() and not lines[-1].starts_cue:
                _drop_cue_number(lines)
        elif _GOOGLE_MEET.fullmatch(text.lower()):
            from_meet = True
        elif text and not _NOT_SPEECH.fullmatch(text.lower()):
            flagged = raw.partition(": ")[2].startswith(LEFT_TO_RIGHT)
            lines.append(Line(number, text, starts_cue=starts_cue, flagged=flagged))
            starts_cue = False
    if lines and _CREDIT.fullmatch(lines[-1].text.lower()):
        lines.pop()
    # Google Meet names the speaker on every line, as captions do on every cue.
    return [line._replace(starts_cue=": " in line.text or ":*" in line.text) for line in lines] if from_meet else lines


def _drop_cue_number(lines: list[Line]) -> None:
    """Unless it is all that was said under a name, as older Teams lays out an answer such as "12"."""
    if len(lines) == 1 or not lines[-2].starts_cue or ": " in lines[-2].text:
        lines.pop()


def turns(talk: Sequence[Line]) -> list[Said]:
    """Each line with a label opens a turn, and the first line has one. Turns with no words are left out."""
    parts: list[tuple[str, list[str]]] = []
    for line in talk:
        if line.label:
            parts.append((line.label, []))
        parts[-1][1].append(_FIRST_STAMP.sub("", line.rest if line.label else line.text).replace("\t", " "))
    return [Said(speaker, text) for speaker, texts in parts if (text := "\n".join(filter(None, texts)))]
