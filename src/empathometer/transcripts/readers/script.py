"""Lines of text in which a label opens each turn: typed transcripts, and what meeting programs export.

The hard part is to tell "Maya: ..." from "Remember: ...". A label is a speaker's if it is a role or a name that the
user gave, or if it looks like a name and recurs. Whatever was a close call is told to the user.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import dropwhile, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from empathometer.errors import InputError
from empathometer.transcripts import names
from empathometer.transcripts.conversation import Conversation, Said, joined, quoted

Knows = Callable[[str], bool]

_CLOCK = r"(?>\d{1,3}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: ?[ap]m\b)?)"
_STAMP = rf"[\[(]?(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})?[\])]?"
_LEAD = rf"(?:(?:[-–•]|>>?|#{{1,6}}|\d{{1,4}}[.)]?\s) ?)?(?:{_STAMP} ?[-–|]? ?)?[*_]{{0,2}}"
_NAME = r"(?P<name>[^\W\d_](?:[^:!?\"“*\t\d]|\d(?!\d{0,2}:\d)){0,59}?)"
_TAIL = rf"[*_]{{0,2}}(?: ?{_STAMP})? ?"


class Style(NamedTuple):
    """A way to open a turn. In `captioned` styles a program wrote the labels, and repeats them within a turn."""

    opening: re.Pattern[str]
    captioned: bool = False


def _style(pattern: str, *, captioned: bool = False) -> Style:
    return Style(re.compile(pattern, re.IGNORECASE), captioned)


COLON = _style(rf"{_LEAD}\[?{_NAME}\]?{_TAIL}[*_]{{0,2}}:(?!//)(?:\*\*|__)?")
BRACKETS = _style(rf"{_LEAD}\[{_NAME}\](?: {_STAMP})?", captioned=True)  # Zoom's saved captions.
STYLES = (
    COLON,
    _style(rf"{_NAME}(?: {_STAMP}$|\t{_STAMP})", captioned=True),  # Teams and Otter.
    _style(rf"{_STAMP}\s{_NAME}$", captioned=True),  # Word's own transcription, and older Teams.
    BRACKETS,
    _style(rf"{_LEAD}{_NAME}{_TAIL}(?:\t| [-–—]\s)"),
)
_ALONE = _style(rf"{_LEAD}{_NAME}[*_]{{0,2}}$")
_SLIP = _style(rf"{_LEAD}{_NAME}{_TAIL}(?:$|[;\t]|[-–—]\s)")

_UNSEEN = re.compile(r"[\u200b\u200e\u200f\ufeff]|\x1b\[[\d;]*m")  # The last is a terminal's colour code.
_ONLY_STAMP = re.compile(_STAMP, re.IGNORECASE)
_FIRST_STAMP = re.compile(rf"^(?=[\[(]){_STAMP}(?<=[\])])\s*", re.IGNORECASE)
_NOT_SPEECH = re.compile(r"[-=_*#~ ]{3,}|.{1,60} (?:started|stopped) transcription|\W*end of (?:transcript|session)\W*")
_INSIDE = re.compile(r"[.!?] (\w[\w ]{0,40}):")
_MOST_COMPARED = 20  # Speakers.
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "van", "von"}
# Words that head a line of a title block or of a long reply, however often.
_HEADINGS = re.compile(
    r"(?:\w+ )?(?:date|time|title|name|id|number|notes?|topic|subject|setting|location|duration|course|module|session|"
    r"transcript|interview|participants|attendees|speakers|context|background|summary|comments?|feedback|example|tip|"
    r"step|option|reason|goal|remember|first|second|third|next|finally|also|important|try|why|how|pros|cons|ps|page|"
    r"part|week|day|question|reflection|pause|silence|laughs|laughter|music|inaudible|sighs|crosstalk)"
)
_GREETING = re.compile(r"(?:hi|hello|hey|good|morning|welcome|thanks?|ok|okay|yes|yeah|no|so|right|well|sure|fine)\b")


class Line(NamedTuple):
    """`label` is what may be a speaker's name, and `rest` is what follows it."""

    number: int
    text: str
    label: str = ""
    rest: str = ""


def parse(
    path: Path,
    texts: Iterable[tuple[int, str]],
    knows: Knows,
    *,
    styles: Sequence[Style] = (*STYLES, _ALONE),
    unit: str = "line",
) -> Conversation:
    """A file keeps to one style, so the one that finds the most turns is taken, and the others are left as speech."""
    tidy = list(_tidy(texts))
    readings = ((style, [_line(number, text, style) for number, text in tidy]) for style in styles)
    style, lines, speakers = max(
        ((style, lines, _speakers(lines, knows, style)) for style, lines in readings),
        key=lambda reading: sum(line.label in reading[2] for line in reading[1]),
    )
    if not speakers:
        raise InputError(f"{path} names no speakers. Start each turn with one, as in 'Counsellor: Hello.'")
    start, slips = _start(lines, speakers, style), (_line(number, text, _SLIP) for number, text in tidy)
    # A semicolon or a dash in place of the colon still opens a turn, if the speaker is one already.
    talk = [
        slip if slip.label in speakers and line.label not in speakers else line
        for line, slip in zip(lines, slips, strict=True)
    ]
    title, talk = lines[:start], talk[start:]
    turns: list[tuple[str, list[str]]] = []
    for line in talk:
        if line.label in speakers:
            turns.append((line.label, [_FIRST_STAMP.sub("", line.rest)]))
        else:
            turns[-1][1].append(_FIRST_STAMP.sub("", line.text))
    said = [Said(speaker, text) for speaker, parts in turns if (text := "\n".join(filter(None, parts)))]
    _check_spelling(path, talk, speakers, unit)
    return Conversation(joined(said) if style.captioned else said, notes=_close_calls(title, talk, speakers))


def _tidy(texts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Lines with a tab for every wide gap. Older Teams puts the time above the name: they become one line."""
    waiting = ""
    for number, raw in texts:
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", raw)).strip()
        text = re.sub(r"\s+", lambda gap: "\t" if "\t" in gap[0] or len(gap[0]) > 2 else " ", text)
        if _ONLY_STAMP.fullmatch(text):
            waiting = f"{text} " if "-->" in text else ""
        elif text and not _NOT_SPEECH.fullmatch(text.lower()):
            yield number, waiting + text if _is_name(text) else text
            waiting = ""


def _line(number: int, text: str, style: Style) -> Line:
    # Between the parts of a label, a tab is only a space.
    found = style.opening.match(text.replace("\t", " ") if style.opening in (COLON.opening, BRACKETS.opening) else text)
    if found is None:
        return Line(number, text.replace("\t", " "))
    text = text.replace("\t", " ")
    return Line(number, text, found["name"].strip(" _"), text[found.end() :].strip())


def _is_name(label: str) -> bool:
    words = names.bare(label[:200]).replace(",", " ").split()
    in_full = 0 < len(words) <= 5 and all(not word.lstrip("([")[:1].islower() or word in _PARTICLES for word in words)
    return (in_full or len(words) == 1) and not re.search(r"[:!?]|\w{4}\.", label)


def _is_heading(label: str) -> bool:
    return bool(_HEADINGS.fullmatch(names.unnumbered(names.bare(label))))


def _speakers(lines: Sequence[Line], knows: Knows, style: Style) -> set[str]:
    """The labels that are speakers. Weaker signs count only until there are two speakers."""
    labels = [line.label for line in lines if line.label]
    uses = Counter(map(names.unnumbered, labels))
    recurring = {label for label in labels if uses[names.unnumbered(label)] > 1}  # T1, C1, T2, ... recur too.
    known = {label for label in set(labels) if (_is_name(label) or names.role(label)) and knows(label)}
    others = {label for label in set(labels) - known if not _is_heading(label)}
    if style is _ALONE:  # Any short line has this form, so it must be known, or recur in capitals.
        found = known | {label for label in others & recurring if label.isupper() and _is_name(label)}
        return {label for label in found if not label.endswith((".", ","))}
    found = known | set(filter(_is_name, others & recurring))
    if len(set(map(names.words, found))) < 2:
        found |= {label for label in others & recurring if len(label.split()) <= 3} or set(filter(_is_name, others))
    if style.captioned:  # Below the title, a program's label is a speaker's even if it comes only once.
        below = list(dropwhile(lambda line: line.label not in found, lines))
        speaking = {line.label for line in below if line.rest}
        speaking |= {line.label for line, after in pairwise(below) if not _is_name(after.label)}
        found |= set(filter(_is_name, others & speaking))
    spellings = set(map(names.words, found))
    return {label for label in labels if names.words(label) in spellings}


def _start(lines: Sequence[Line], speakers: set[str], style: Style) -> int:
    """Where the talk begins: after any title, and any list of the cast such as "Counsellor: Maya Okafor"."""
    openings = [index for index, line in enumerate(lines) if line.label in speakers]
    uses = Counter(names.unnumbered(lines[index].label) for index in openings)
    two_go_on = sum(count > 1 for count in uses.values()) >= 2
    seen = set()
    for index in openings[:-1]:
        _, _, label, rest = lines[index]
        named = rest[:1].isupper() and _is_name(rest) and rest[-1] not in ".…,-" and not _GREETING.match(rest.lower())
        aside = two_go_on and uses[names.unnumbered(label)] == 1
        if style.captioned or label in seen or not (named or aside):
            return index
        seen.add(label)
    return openings[-1]


def _doubtful(lines: Sequence[Line], speakers: set[str]) -> list[Line]:
    return [
        line for line in lines if line.label not in speakers and _is_name(line.label) and not _is_heading(line.label)
    ]


def _check_spelling(path: Path, talk: Sequence[Line], speakers: set[str], unit: str) -> None:
    """A misspelt speaker would hand their words to the one before."""
    spellings = dict(islice({names.unnumbered(label): label for label in sorted(speakers)}.items(), _MOST_COMPARED))
    for line in _doubtful(talk, speakers):
        for near in get_close_matches(names.unnumbered(line.label), spellings, n=1, cutoff=0.8):
            raise InputError(
                f"{path}, {unit} {line.number}: {line.label!r} speaks only once. If that is {spellings[near]!r}, "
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
