"""Lines of text in which a label opens each turn, where the layout alone does not show which labels are speakers.

The hard part is to tell "Maya: ..." from "Remember: ...". A label is a speaker's if it is a role or a name that the
user gave, if it looks like a name and recurs, or if a program wrote it. Doubtful cases are reported in the notes.
"""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import dropwhile, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from empathometer.errors import InputError
from empathometer.transcripts import names
from empathometer.transcripts.conversation import Conversation, joined, quoted
from empathometer.transcripts.readers import exports, labels
from empathometer.transcripts.readers.labels import is_heading, is_name, stem
from empathometer.transcripts.readers.lines import STAMP, IsSpeaker, Line, turns

_AFTER_MARKER = rf"(?:{STAMP} ?[-–|]? ?)?[*_]{{0,2}}"
_LEAD = rf"(?:(?:[-–•]|>>?|#{{1,6}}|\d{{1,4}}[.)]?\s) ?)?{_AFTER_MARKER}"
_NAME = r"(?P<name>[^\W\d_](?:[^:!?\"“*\t\d]|\d(?!\d{0,2}:\d)){0,59}?)"
_TAIL = rf"[*_]{{0,2}}(?: ?{STAMP})? ?"

# The ways to open a turn. Where two find as many turns, the earlier in `_STYLES` is taken.
Style = re.Pattern[str]
_COLON = re.compile(rf"{_LEAD}\[?{_NAME}\]?{_TAIL}[*_]{{0,2}}:(?!//)(?:\*\*|__)?", re.IGNORECASE)
_NAME_THEN_TIME = re.compile(rf"{_NAME}(?: {STAMP}$|\t{STAMP})", re.IGNORECASE)
_TIME_THEN_NAME = re.compile(rf"{STAMP}\s{_NAME}$", re.IGNORECASE)
_BRACKETS = re.compile(rf"{_LEAD}\[{_NAME}\](?: {STAMP})?", re.IGNORECASE)
_TAB_OR_DASH = re.compile(rf"{_LEAD}{_NAME}{_TAIL}(?:\t| [-–—]\s)", re.IGNORECASE)
_ALONE = re.compile(rf"{_LEAD}{_NAME}[*_]{{0,2}}$", re.IGNORECASE)
_STYLES = (_COLON, _NAME_THEN_TIME, _TIME_THEN_NAME, _BRACKETS, _TAB_OR_DASH, _ALONE)
_CAPTION_STYLES = (_NAME_THEN_TIME, _TIME_THEN_NAME, _BRACKETS)  # A program writes these, and repeats them in a turn.
_MISTYPED = re.compile(rf"{_LEAD}{_NAME}{_TAIL}(?:$|[;\t]|[-–—]\s)", re.IGNORECASE)
# A program takes any display name, such as a telephone number.
_ANY_COLON = re.compile(rf"(?:- |>>? ?)?{_AFTER_MARKER}(?P<name>[^:*\s][^:]{{0,79}}?)\**:\**(?=\s|$)", re.IGNORECASE)
_TELEPHONE = re.compile(r"\+?[\d(][\d ()*-]{6,20}: ")

_STAMPED = re.compile(STAMP, re.IGNORECASE)
_CLOCK_PARTS = re.compile(r"(?:(\d+):)?(\d+):(\d\d?)")
_TELLS_THE_TIME = re.compile(
    r"(?:about|around|at|by|before|after|from|until|till|since|maybe|probably|usually|say|today|tomorrow|yesterday|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)
_MID_LINE_LABEL = re.compile(r"[.!?] (\w[\w ]{0,40}):")
_MAX_SPEAKERS_COMPARED = 20
_GREETING = re.compile(r"(?:hi|hello|hey|good|morning|welcome|thanks?|ok|okay|yes|yeah|no|so|right|well|sure|fine)\b")


class LabelledLines(NamedTuple):
    lines: list[Line]
    speakers: set[str]
    captioned: bool  # A program wrote the labels.


def parse(path: Path, plain: Sequence[Line], is_speaker: IsSpeaker, *, unit: str = "line") -> Conversation:
    """Read by the style that finds the most turns. `unit` is what lines are numbered by: line, paragraph or cue."""
    in_cues = unit == "cue"
    if not in_cues and (exported := exports.parse(plain, is_speaker)):
        return exported
    styles = (_COLON, _BRACKETS) if in_cues else _STYLES
    readings = (_read(plain, is_speaker, style, captioned=in_cues or style in _CAPTION_STYLES) for style in styles)
    lines, speakers, captioned = max(readings, key=lambda each: sum(line.label in each.speakers for line in each.lines))
    if not speakers:
        raise InputError(f"{path} names no speakers. Start each turn with one, as in 'Counsellor: Hello.'")
    forms = _full_forms(path, lines, speakers, captioned)
    speakers |= set(forms.values())
    # A semicolon or a dash in place of the colon still opens a turn, if the speaker is one already.
    opening, retried = speakers | set(forms), (_labelled(line, _MISTYPED) for line in plain)
    lines = [
        retry if retry.label in opening and line.label not in opening else line
        for line, retry in zip(lines, retried, strict=True)
    ]
    lines = [line._replace(label=forms.get(line.label, line.label)) for line in lines]
    start = _start(lines, speakers, captioned)
    title, body = lines[:start], lines[start:]
    _check_spelling(path, body, speakers, unit)
    spoken = turns([line if line.label in speakers else line._replace(label="") for line in body])
    notes = [*_doubt_notes(title, body, speakers), *labels.merged_note(forms)]
    return Conversation(joined(spoken) if captioned else spoken, notes=notes, title=[line.text for line in title])


def _read(plain: Sequence[Line], is_speaker: IsSpeaker, style: Style, *, captioned: bool) -> LabelledLines:
    lines = [_labelled(line, style) for line in plain]
    if style is _NAME_THEN_TIME:
        lines = _without_spoken_times(lines, is_speaker)
    written = _written_by_program(lines, style)
    speakers = _speakers(lines, is_speaker, style, captioned)
    captioned = captioned or any(line.starts_cue for line in written)
    uses = Counter(line.label for line in written if line.rest or style is not _BRACKETS)
    for label, count in uses.items():
        doubtful = style is _BRACKETS or is_heading(label) or labels.is_sentence(label)
        # People type times too, so there a label that is nearly a speaker's is a typo.
        if count > 1 or not (doubtful or (not captioned and _nearest(label, speakers))):
            speakers.add(label)
    return LabelledLines(lines, speakers, captioned)


def _labelled(line: Line, style: Style) -> Line:
    text = line.text.replace("\t", " ")
    # Between the parts of a label, a tab is only a space.
    found = style.match(text if style in (_COLON, _BRACKETS) else line.text)
    if not found and style is _COLON and (_is_timed(line) or _TELEPHONE.match(text)):
        found = _ANY_COLON.match(text)
    if not found:
        return line._replace(text=text)
    return line._replace(text=text, label=found["name"].strip(" _"), rest=text[found.end() :].strip())


def _is_timed(line: Line) -> bool:
    return line.starts_cue or bool(_STAMPED.match(line.text))


def _written_by_program(lines: Sequence[Line], style: Style) -> list[Line]:
    """The timed lines with a label, if nearly all have one, as when a program names the speaker of every cue."""
    if style is _NAME_THEN_TIME:
        return [line for line in lines if line.label]
    if style not in (_COLON, _BRACKETS):
        return []
    timed = list(filter(_is_timed, lines))
    labelled = [line for line in timed if line.label]
    most = len(labelled) >= max(0.75 * len(timed), 0.5 * sum(bool(line.label) for line in lines))
    return labelled if most else []


def _without_spoken_times(lines: Sequence[Line], is_speaker: IsSpeaker) -> list[Line]:
    """Unlabel speech such as "About 4:30", which looks like a name and a time but is out of place or order."""
    lines = [
        line._replace(label="") if _TELLS_THE_TIME.match(line.label) and not is_speaker(line.label) else line
        for line in lines
    ]
    uses = Counter(line.label for above, line in pairwise([Line(0, ""), *lines]) if line.label and not above.label)
    sure = {label for label in {line.label for line in lines if line.label} if uses[label] > 1 or is_speaker(label)}
    latest, limits = float("inf"), []
    for line in reversed(lines):
        limits.append(latest)
        if line.label in sure:
            latest = _seconds(line)
    earliest = 0
    for index, (line, latest) in enumerate(zip(lines, reversed(limits), strict=True)):
        if line.label and line.label not in sure:
            under_name = index > 0 and lines[index - 1].label and not lines[index - 1].rest
            speaks = line.rest or (index + 1 < len(lines) and lines[index + 1].label not in sure)
            if under_name or not speaks or not earliest <= _seconds(line) <= latest:
                lines[index] = line._replace(label="")
        if lines[index].label:
            earliest = _seconds(line)
    return lines


def _seconds(line: Line) -> int:
    hours, minutes, seconds = _CLOCK_PARTS.findall(line.text.removesuffix(line.rest))[-1]
    return 3600 * int(hours or 0) + 60 * int(minutes) + int(seconds)


def _speakers(lines: Sequence[Line], is_speaker: IsSpeaker, style: Style, captioned: bool) -> set[str]:
    """The labels that are speakers by their words. Weaker signs count only until there are two speakers."""
    used = [line.label for line in lines if line.label]
    uses = Counter(map(stem, used))
    recurring = {label for label in used if uses[stem(label)] > 1}
    known = {label for label in set(used) if (is_name(label) or names.role(label)) and is_speaker(label)}
    others = {label for label in set(used) - known if not is_heading(label)}
    if style is _ALONE:  # Any short line has this form, so it must be known, or recur in capitals.
        found = known | {label for label in others & recurring if label.isupper() and is_name(label)}
        return {label for label in found if not label.endswith((".", ","))}
    may_be = labels.may_be_name if style is _COLON else is_name
    found = known | set(filter(may_be, others & recurring))
    if len({names.role(label) or names.words(label) for label in found}) < 2:
        found |= {label for label in others & recurring if len(label.split()) <= 3} or set(filter(may_be, others))
    if captioned:  # Below the title, a program's label is a speaker's even if it comes only once.
        below = list(dropwhile(lambda line: line.label not in found, lines))
        speaking = {line.label for line in below if line.rest}
        speaking |= {line.label for line, after in pairwise(below) if not is_name(after.label)}
        found |= set(filter(is_name, others & speaking))
    spellings = set(map(names.words, found))
    return {label for label in used if names.words(label) in spellings}


def _full_forms(path: Path, lines: Sequence[Line], speakers: set[str], captioned: bool) -> dict[str, str]:
    """Map short labels to full ones. One of each pair must be a speaker already, or a heading could become one."""
    forms = labels.full_forms(path, (line.label for line in lines if line.label in speakers or is_name(line.label)))
    if not captioned:
        settled = {*forms, *forms.values()}
        forms |= _shortened(path, [line for line in lines if line.label not in settled], speakers)
    speaking = {full for label, full in forms.items() if label in speakers or full in speakers}
    return {label: full for label, full in forms.items() if full in speaking}


def _shortened(path: Path, lines: Sequence[Line], speakers: set[str]) -> dict[str, str]:
    """A typist may give a speaker in full once, and then go on with one of the names or with the initials."""
    uses = Counter(line.label for line in lines)
    first: dict[str, Line] = {}
    for line in lines:
        if is_name(line.label) and not is_heading(line.label):
            first.setdefault(line.label, line)
    in_full: list[str] = []
    meanings: dict[str, str] = {}
    for label, line in first.items():
        meant = [full for full in in_full if _is_short_for(label, full) and {label, full} & speakers]
        if len(meant) > 1:
            raise labels.ambiguous(path, label, meant)
        if meant:
            meanings[label] = meant[0]
        elif uses[label] == 1 and not _is_person_name(line.rest) and len(in_full) < _MAX_SPEAKERS_COMPARED:
            in_full.append(label)
    forms: dict[str, str] = {}
    for label, full in meanings.items():
        is_name_part = bool(names.matching(label, [full]))
        if is_name_part or uses[label] > 1 or len(meanings) > 1:  # One lone "A:" is an item of a list.
            speaker = full if is_name_part else f"{full} ({label})"  # So that --helper finds the initials.
            forms |= {each: speaker for each in (full, label) if each != speaker}
    return forms


def _is_short_for(label: str, full: str) -> bool:
    short, words = names.words(label), names.words(names.bare(full))
    if any(word.isdigit() for word in (*short, *words)) or short == words:
        return False
    return set(short) < set(words) or (label.isupper() and "".join(short) == "".join(word[0] for word in words))


def _is_person_name(rest: str) -> bool:
    """Whether what follows a label is a name, as in "Counsellor: Maya Okafor"."""
    return rest[:1].isupper() and is_name(rest) and rest[-1] not in ".…,-" and not _GREETING.match(rest.lower())


def _start(lines: Sequence[Line], speakers: set[str], captioned: bool) -> int:
    """The index of the first turn, after any title and any list of the speakers."""
    openings = [index for index, line in enumerate(lines) if line.label in speakers]
    uses = Counter(stem(lines[index].label) for index in openings)
    two_recur = sum(count > 1 for count in uses.values()) >= 2
    seen = set()
    for index in openings[:-1]:
        line = lines[index]
        aside = two_recur and uses[stem(line.label)] == 1 and not line.rest.endswith((".", "?", "!"))
        if captioned or line.label in seen or not (_is_person_name(line.rest) or aside):
            return index
        seen.add(line.label)
    return openings[-1]


def _doubtful(lines: Sequence[Line], speakers: set[str]) -> list[Line]:
    left = [line for line in lines if line.label and line.label not in speakers and not is_heading(line.label)]
    uses = Counter(line.label for line in left)
    return [line for line in left if is_name(line.label) or uses[line.label] > 1 or _is_timed(line)]


def _nearest(label: str, speakers: set[str]) -> str | None:
    spellings = dict(islice({stem(each): each for each in sorted(speakers)}.items(), _MAX_SPEAKERS_COMPARED))
    return next((spellings[near] for near in get_close_matches(stem(label), spellings, n=1, cutoff=0.8)), None)


def _check_spelling(path: Path, body: Sequence[Line], speakers: set[str], unit: str) -> None:
    """Refuse a misspelt speaker, whose words would go to the speaker before."""
    for line in _doubtful(body, speakers):
        if is_name(line.label) and (near := _nearest(line.label, speakers)):
            raise InputError(
                f"{path}, {unit} {line.number}: {line.label!r} speaks only once. If that is {near!r}, "
                "correct it; if it is speech, join it to the line above."
            )


def _doubt_notes(title: Sequence[Line], body: Sequence[Line], speakers: set[str]) -> list[str]:
    inside = (found[1] for line in body for found in _MID_LINE_LABEL.finditer(line.rest or line.text))
    doubts = {
        "Read as part of the title, not as speech": [line.text for line in title if line.label in speakers],
        "Read as speech, not as a speaker": [line.label for line in _doubtful(body, speakers)],
        "Read as speech, since only a line's start can open a turn": [f"{x}:" for x in inside if x in speakers],
    }
    return [f"{doubt}: {quoted(texts)}." for doubt, texts in doubts.items() if texts]
