"""Text exported by chat and meeting programs. Speech never looks like their turn headers, so any label is a speaker."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from empathometer.transcripts.conversation import Conversation, joined, quoted
from empathometer.transcripts.readers import labels, whatsapp
from empathometer.transcripts.readers.lines import CLOCK, STAMP, IsSpeaker, Line, turns

_NAME = r"(?P<name>[^:\t]{1,80}?)"
_SECONDS = r"\d\d?:\d\d:\d\d"
_TYPED = re.compile(r"([^:\t]{1,60}?)(?: ?:|\t| [-–—] )")
_RETYPED_HEADER = re.compile(rf"(.{{1,80}}?) {STAMP}", re.IGNORECASE)
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|\b(?:19|20)\d\d\b|\d,$")
_MAX_CAST_LINES = 2  # Lines such as "Counsellor: Maya" that a title may hold.


class Layout(NamedTuple):
    label: Callable[[Line], Line]  # Sets a line's label if it opens a turn.
    splits_turns: bool = True
    has_title: bool = False  # A date or a duration in the title can look like a turn's header.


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
    Layout(whatsapp.message, splits_turns=False),
    # Zoom's saved chat, then its saved captions.
    Layout(_opening(rf"(?:[\d-]{{10}} )?{_SECONDS}\sFrom\s{_NAME}(?:\sto\s[^:]{{1,100}}?)?\s?:"), splits_turns=False),
    Layout(_opening(rf"\[{_NAME}\]\s{CLOCK}$")),
    Layout(_opening(rf"{_NAME}\t{STAMP}(?!\s?:)"), has_title=True),  # Teams and Otter.
    Layout(_opening(rf"{_SECONDS}\s{_NAME}$")),  # Word's own transcription.
    Layout(_below_times),  # Older Teams.
    Layout(_opening(r"\[(?P<name>SPEAKER_\d+)\]:")),  # WhisperX.
)


def parse(lines: Sequence[Line], is_speaker: IsSpeaker) -> Conversation | None:
    """None if no program's layout accounts for the file."""
    found = [_read([layout.label(line) for line in lines], layout, is_speaker) for layout in _LAYOUTS]
    return max(filter(None, found), key=lambda conversation: len(conversation.turns), default=None)


def _read(lines: Sequence[Line], layout: Layout, is_speaker: IsSpeaker) -> Conversation | None:
    uses = Counter(line.label for line in lines if line.label)
    once = [label for label in uses if layout.has_title and uses[label] == 1]
    in_title = {label for label in once if labels.is_heading(label) or _DATE.search(label)}
    opens = (index for index, line in enumerate(lines) if line.label and line.label not in in_title)
    if uses.total() < 2 or (start := next(opens, None)) is None:
        return None
    title, body = lines[:start], [_with_retyped_label(line, uses) for line in lines[start:]]
    spoken = [turn for turn in turns(body) if turn.speaker != whatsapp.NOTICE]
    likely = sum(uses[turn.speaker] > 1 or labels.is_name(turn.speaker) or is_speaker(turn.speaker) for turn in spoken)

    def typed(among: Sequence[Line]) -> list[str]:
        found = (_TYPED.match(re.sub(rf"^{STAMP}\s|\*", "", line.text)) for line in among if not line.label)
        return [each[0].strip() for each in found if each and (each[1] in uses or is_speaker(each[1]))]

    # A typed script may have a few lines of this form, or quote some.
    inside = typed(body)
    if likely < len(spoken) / 2 or len(spoken) <= 2 * (len(inside) + len(typed(title)[_MAX_CAST_LINES:])):
        return None
    notes = [f"Read as speech, not as a speaker: {quoted(inside)}."] if inside else []
    return Conversation(
        joined(spoken) if layout.splits_turns else spoken, notes=notes, title=[line.text for line in title]
    )


def _with_retyped_label(line: Line, speakers: Container[str]) -> Line:
    """Someone who corrects a transcript may retype a name and time with one space between."""
    found = None if line.label else _RETYPED_HEADER.fullmatch(line.text)
    return line._replace(label=found[1]) if found and found[1] in speakers else line
