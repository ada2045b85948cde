"""Lines of text in which a label opens each turn, where the layout alone does not show which labels are speakers.

The hard part is to tell "Maya: ..." from "Remember: ...". A label is a speaker's if it is a role or a name that the
user gave, if it looks like a name and recurs, or if a program wrote it. Whatever was a close call is told to the user.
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
from empathometer.transcripts.readers.lines import STAMP, Knows, Line, turns

_AFTER_MARKER = rf"(?:{STAMP} ?[-–|]? ?)?[*_]{{0,2}}"
_LEAD = rf"(?:(?:[-–•]|>>?|#{{1,6}}|\d{{1,4}}[.)]?\s) ?)?{_AFTER_MARKER}"
_NAME = r"(?P<name>[^\W\d_](?:[^:!?\"“*\t\d]|\d(?!\d{0,2}:\d)){0,59}?)"
_TAIL = rf"[*_]{{0,2}}(?: ?{STAMP})? ?"


class Style(NamedTuple):
    """A way to open a turn. In `captioned` styles a program wrote the labels, and repeats them within a turn."""

    opening: re.Pattern[str]
    captioned: bool = False


def _style(pattern: str, *, captioned: bool = False) -> Style:
    return Style(re.compile(pattern, re.IGNORECASE), captioned)


_COLON = _style(rf"{_LEAD}\[?{_NAME}\]?{_TAIL}[*_]{{0,2}}:(?!//)(?:\*\*|__)?")
_BRACKETS = _style(rf"{_LEAD}\[{_NAME}\](?: {STAMP})?", captioned=True)
_THEN_TIME = _style(rf"{_NAME}(?: {STAMP}$|\t{STAMP})", captioned=True)
_ALONE = _style(rf"{_LEAD}{_NAME}[*_]{{0,2}}$")
_STYLES = (
    _COLON,
    _THEN_TIME,
    _style(rf"{STAMP}\s{_NAME}$", captioned=True),
    _BRACKETS,
    _style(rf"{_LEAD}{_NAME}{_TAIL}(?:\t| [-–—]\s)"),
    _ALONE,
)
_SLIP = _style(rf"{_LEAD}{_NAME}{_TAIL}(?:$|[;\t]|[-–—]\s)")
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
_INSIDE = re.compile(r"[.!?] (\w[\w ]{0,40}):")
_MOST_COMPARED = 20  # Speakers.
_GREETING = re.compile(r"(?:hi|hello|hey|good|morning|welcome|thanks?|ok|okay|yes|yeah|no|so|right|well|sure|fine)\b")


class Reading(NamedTuple):
    """The lines as one style labels them. `captioned` if a program wrote the labels."""

    lines: list[Line]
    speakers: set[str]
    captioned: bool


def parse(path: Path, lines: Sequence[Line], knows: Knows, *, unit: str = "line") -> Conversation:
    return exports.parse(lines, knows) or _parse(path, lines, knows, _STYLES, unit)


def parse_cues(path: Path, lines: Sequence[Line], knows: Knows) -> Conversation:
    return _parse(path, lines, knows, (_COLON._replace(captioned=True), _BRACKETS), "cue")


def _parse(path: Path, plain: Sequence[Line], knows: Knows, styles: Sequence[Style], unit: str) -> Conversation:
    """A file keeps to one style, so the one that finds the most turns is taken, and the others are left as speech."""
    lines, speakers, captioned = max(
        (_read(plain, knows, style) for style in styles),
        key=lambda reading: sum(line.label in reading.speakers for line in reading.lines),
    )
    if not speakers:
        raise InputError(f"{path} names no speakers. Start each turn with one, as in 'Counsellor: Hello.'")
    forms = _full_forms(path, lines, speakers, captioned)
    speakers |= set(forms.values())
    # A semicolon or a dash in place of the colon still opens a turn, if the speaker is one already.
    opening, slips = speakers | set(forms), (_labelled(line, _SLIP) for line in plain)
    lines = [
        slip if slip.label in opening and line.label not in opening else line
        for line, slip in zip(lines, slips, strict=True)
    ]
    lines = [line._replace(label=forms.get(line.label, line.label)) for line in lines]
    start = _start(lines, speakers, captioned)
    title, talk = lines[:start], lines[start:]
    _check_spelling(path, talk, speakers, unit)
    said = turns([line if line.label in speakers else line._replace(label="") for line in talk])
    notes = [*_close_calls(title, talk, speakers), *labels.merged_note(forms)]
    return Conversation(joined(said) if captioned else said, notes=notes, title=[line.text for line in title])


def _read(plain: Sequence[Line], knows: Knows, style: Style) -> Reading:
    lines = [_labelled(line, style) for line in plain]
    if style is _THEN_TIME:
        lines = _without_spoken_times(lines, knows)
    written = [line for line in lines if line.label] if style is _THEN_TIME else _written_by_program(lines, style)
    captioned = style.captioned or any(line.starts_cue for line in written)
    speakers = _speakers(lines, knows, style)
    uses = Counter(line.label for line in written if line.rest or style is not _BRACKETS)
    for label, count in uses.items():
        doubtful = style is _BRACKETS or is_heading(label) or labels.is_sentence(label)
        # People type times too, so there a label that is nearly a speaker's is a slip.
        if count > 1 or not (doubtful or (not captioned and _nearest(label, speakers))):
            speakers.add(label)
    return Reading(lines, speakers, captioned)


def _labelled(line: Line, style: Style) -> Line:
    text = line.text.replace("\t", " ")
    # Between the parts of a label, a tab is only a space.
    found = style.opening.match(text if style.opening in (_COLON.opening, _BRACKETS.opening) else line.text)
    if not found and style.opening == _COLON.opening and (_is_timed(line) or _TELEPHONE.match(text)):
        found = _ANY_COLON.match(text)
    if not found:
        return line._replace(text=text)
    return line._replace(text=text, label=found["name"].strip(" _"), rest=text[found.end() :].strip())


def _is_timed(line: Line) -> bool:
    return line.starts_cue or bool(_STAMPED.match(line.text))


def _written_by_program(lines: Sequence[Line], style: Style) -> list[Line]:
    """The timed lines with a label, if nearly all have one, as when a program names the speaker of every cue."""
    if style.opening not in (_COLON.opening, _BRACKETS.opening):
        return []
    timed = list(filter(_is_timed, lines))
    labelled = [line for line in timed if line.label]
    most = len(labelled) >= max(0.75 * len(timed), 0.5 * sum(bool(line.label) for line in lines))
    return labelled if most else []


def _without_spoken_times(lines: Sequence[Line], knows: Knows) -> list[Line]:
    """Speech such as "About 4:30" has the form of a name and a time, but neither the place nor the time of one."""
    lines = [
        line._replace(label="") if _TELLS_THE_TIME.match(line.label) and not knows(line.label) else line
        for line in lines
    ]
    uses = Counter(line.label for above, line in pairwise([Line(0, ""), *lines]) if line.label and not above.label)
    sure = {label for label in {line.label for line in lines if line.label} if uses[label] > 1 or knows(label)}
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


def _speakers(lines: Sequence[Line], knows: Knows, style: Style) -> set[str]:
    """The labels that are speakers by their words. Weaker signs count only until there are two speakers."""
    used = [line.label for line in lines if line.label]
    uses = Counter(map(stem, used))
    recurring = {label for label in used if uses[stem(label)] > 1}
    known = {label for label in set(used) if (is_name(label) or names.role(label)) and knows(label)}
    others = {label for label in set(used) - known if not is_heading(label)}
    if style is _ALONE:  # Any short line has this form, so it must be known, or recur in capitals.
        found = known | {label for label in others & recurring if label.isupper() and is_name(label)}
        return {label for label in found if not label.endswith((".", ","))}
    may_be = labels.may_be_name if style.opening == _COLON.opening else is_name
    found = known | set(filter(may_be, others & recurring))
    if len({names.role(label) or names.words(label) for label in found}) < 2:
        found |= {label for label in others & recurring if len(label.split()) <= 3} or set(filter(may_be, others))
    if style.captioned:  # Below the title, a program's label is a speaker's even if it comes only once.
        below = list(dropwhile(lambda line: line.label not in found, lines))
        speaking = {line.label for line in below if line.rest}
        speaking |= {line.label for line, after in pairwise(below) if not is_name(after.label)}
        found |= set(filter(is_name, others & speaking))
    spellings = set(map(names.words, found))
    return {label for label in used if names.words(label) in spellings}


def _full_forms(path: Path, lines: Sequence[Line], speakers: set[str], captioned: bool) -> dict[str, str]:
    """Two forms of a heading in a long reply do not make it a speaker: one of them must be one already."""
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
        elif uses[label] == 1 and not _is_cast(line.rest) and len(in_full) < _MOST_COMPARED:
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


def _is_cast(rest: str) -> bool:
    """Whether what follows a label is a name, as in "Counsellor: Maya Okafor"."""
    return rest[:1].isupper() and is_name(rest) and rest[-1] not in ".…,-" and not _GREETING.match(rest.lower())


def _start(lines: Sequence[Line], speakers: set[str], captioned: bool) -> int:
    """Where the talk begins: after any title, and any list of the cast."""
    openings = [index for index, line in enumerate(lines) if line.label in speakers]
    uses = Counter(stem(lines[index].label) for index in openings)
    two_go_on = sum(count > 1 for count in uses.values()) >= 2
    seen = set()
    for index in openings[:-1]:
        line = lines[index]
        aside = two_go_on and uses[stem(line.label)] == 1 and not line.rest.endswith((".", "?", "!"))
        if captioned or line.label in seen or not (_is_cast(line.rest) or aside):
            return index
        seen.add(line.label)
    return openings[-1]


def _doubtful(lines: Sequence[Line], speakers: set[str]) -> list[Line]:
    left = [line for line in lines if line.label and line.label not in speakers and not is_heading(line.label)]
    uses = Counter(line.label for line in left)
    return [line for line in left if is_name(line.label) or uses[line.label] > 1 or _is_timed(line)]


def _nearest(label: str, speakers: set[str]) -> str | None:
    spellings = dict(islice({stem(each): each for each in sorted(speakers)}.items(), _MOST_COMPARED))
    return next((spellings[near] for near in get_close_matches(stem(label), spellings, n=1, cutoff=0.8)), None)


def _check_spelling(path: Path, talk: Sequence[Line], speakers: set[str], unit: str) -> None:
    """A misspelt speaker would hand their words to the one before."""
    for line in _doubtful(talk, speakers):
        if is_name(line.label) and (near := _nearest(line.label, speakers)):
            raise InputError(
                f"{path}, {unit} {line.number}: {line.label!r} speaks only once. If that is {near!r}, "
                "correct it; if it is speech, join it to the line above."
            )


def _close_calls(title: Sequence[Line], talk: Sequence[Line], speakers: set[str]) -> list[str]:
    inside = (found[1] for line in talk for found in _INSIDE.finditer(line.rest or line.text))
    calls = {
        "Read as part of the title, not as speech": [line.text for line in title if line.label in speakers],
        "Read as speech, not as a speaker": [line.label for line in _doubtful(talk, speakers)],
        "Read as speech, since only a line's start can open a turn": [f"{x}:" for x in inside if x in speakers],
    }
    return [f"{call}: {quoted(texts)}." for call, texts in calls.items() if texts]
