"""Text that a program laid out. No speech looks like its openings, so the label in one is a speaker, whatever it is."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from empathometer.transcripts.conversation import Conversation, joined, quoted
from empathometer.transcripts.readers import labels, whatsapp
from empathometer.transcripts.readers.lines import CLOCK, STAMP, Knows, Line, turns

_NAME = r"(?P<name>[^:\t]{1,80}?)"
_SECONDS = r"\d\d?:\d\d:\d\d"
_TYPED = re.compile(r"([^:\t]{1,60}?)(?: ?:|\t| [-–—] )")
_NARROW = re.compile(rf"(.{{1,80}}?) {STAMP}", re.IGNORECASE)
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|\b(?:19|20)\d\d\b|\d,$")
_CAST = 2  # Lines such as "Counsellor: Maya" that a title may hold.


class Layout(NamedTuple):
    """`label` gives a line its label if it opens a turn. `in_pieces` is for programs that cut a turn up.

    With `under_title`, a date or a duration above the talk can have the form of an opening.
    """

    label: Callable[[Line], Line]
    in_pieces: bool
    under_title: bool = False


def _opening(pattern: str) -> Callable[[Line], Line]:
    opening = re.compile(pattern, re.IGNORECASE)

    def label(line: Line) -> Line:
        found = opening.match(line.text)
        return line._replace(label=found["name"].strip(), rest=line.text[found.end() :].strip()) if found else line

    return label


def _below_times(line: Line) -> Line:
    is_label = line.starts_cue and len(line.text) <= 80 and ":" not in line.text
    return line._replace(label=line.text) if is_label else line


_LAYOUTS = (
    Layout(whatsapp.message, in_pieces=False),
    # Zoom's saved chat, then its saved captions.
    Layout(_opening(rf"(?:[\d-]{{10}} )?{_SECONDS}\sFrom\s{_NAME}(?:\sto\s[^:]{{1,100}}?)?\s?:"), in_pieces=False),
    Layout(_opening(rf"\[{_NAME}\]\s{CLOCK}$"), in_pieces=True),
    Layout(_opening(rf"{_NAME}\t{STAMP}(?!\s?:)"), in_pieces=True, under_title=True),  # Teams and Otter.
    Layout(_opening(rf"{_SECONDS}\s{_NAME}$"), in_pieces=True),  # Word's own transcription.
    Layout(_below_times, in_pieces=True),  # Older Teams.
    Layout(_opening(r"\[(?P<name>SPEAKER_\d+)\]:"), in_pieces=True),  # WhisperX.
)


def parse(lines: Sequence[Line], knows: Knows) -> Conversation | None:
    """None if no program's layout accounts for the file."""
    found = [_read([layout.label(line) for line in lines], layout, knows) for layout in _LAYOUTS]
    ranked = sorted((each for each in found if each), key=lambda each: -len(each.turns))
    return ranked[0] if ranked else None


def _read(lines: Sequence[Line], layout: Layout, knows: Knows) -> Conversation | None:
    uses = Counter(line.label for line in lines if line.label)
    dates = {label for label in uses if layout.under_title and uses[label] == 1 and _is_title(label)}
    opens = (index for index, line in enumerate(lines) if line.label and line.label not in dates)
    if uses.total() < 2 or (start := next(opens, None)) is None:
        return None
    title, talk = lines[:start], [_mended(line, uses) for line in lines[start:]]
    said = [turn for turn in turns(talk) if turn.speaker != whatsapp.NOTICE]
    likely = sum(uses[turn.speaker] > 1 or labels.is_name(turn.speaker) or knows(turn.speaker) for turn in said)

    def typed(among: Sequence[Line]) -> list[str]:
        found = (_TYPED.match(re.sub(rf"^{STAMP}\s|\*", "", line.text)) for line in among if not line.label)
        return [each[0].strip() for each in found if each and (each[1] in uses or knows(each[1]))]

    # A typed script may have a few lines of this form, or quote some.
    inside = typed(talk)
    if likely < len(said) / 2 or len(said) <= 2 * (len(inside) + len(typed(title)[_CAST:])):
        return None
    notes = [f"Read as speech, not as a speaker: {quoted(inside)}."] if inside else []
    return Conversation(joined(said) if layout.in_pieces else said, notes=notes, title=[line.text for line in title])


def _is_title(label: str) -> bool:
    return labels.is_heading(label) or bool(_DATE.search(label))


def _mended(line: Line, speakers: Container[str]) -> Line:
    """Someone who corrects a transcript may retype a name and time with one space between."""
    found = None if line.label else _NARROW.fullmatch(line.text)
    return line._replace(label=found[1]) if found and found[1] in speakers else line
