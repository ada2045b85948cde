"""Classify the words before a colon: a name, a heading, a sentence, or a short form of another label."""

import re
from collections.abc import Iterable
from pathlib import Path

from empathometer.errors import InputError
from empathometer.transcripts import names
from empathometer.transcripts.conversation import quoted

_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "du", "el", "la", "le", "van", "von"}
# Words that head a line of a title block or of a long reply, however often. Day and Page are also people.
_HEADING = re.compile(
    r"(?:\w+ )?(?:date|time|title|name|id|number|notes?|topic|subject|setting|location|duration|course|module|session|"
    r"transcript|interview|participants|attendees|speakers|context|background|summary|comments?|feedback|example|tip|"
    r"step|option|reason|goal|remember|first|second|third|next|finally|also|important|try|why|how|pros|cons|ps|"
    r"question|reflection|pause|silence|laughs|laughter|music|inaudible|sighs|crosstalk)"
)
_NUMBERED_HEADING = re.compile(r"(?:page|part|week|day) (?:\d+|one|two|three)")
_SENTENCE = re.compile(
    r"[?!]$|[.?!] [a-z]|\b(?:i|you|we|he|she|they|it|this|that|here|there|is|are|was|were|said|says|thing|things|so|"
    r"and|but|like|what)\b(?!/)(?<!/they)",
    re.IGNORECASE,
)
_STAGE_DIRECTION = re.compile(r"[a-z].*|\w{3,}ing|\w{4,}ly")


def is_name(label: str) -> bool:
    words = names.bare(label[:200]).replace(",", " ").split()
    in_full = 0 < len(words) <= 5 and all(not word.lstrip("([")[:1].islower() or word in _PARTICLES for word in words)
    return (in_full or len(words) == 1) and not re.search(r"[:!?]|\w{4}\.", label)


def is_heading(label: str) -> bool:
    bare = names.bare(label)
    return bool(_HEADING.fullmatch(names.unnumbered(bare)) or _NUMBERED_HEADING.fullmatch(" ".join(names.words(bare))))


def is_sentence(label: str) -> bool:
    return not is_name(label) and (len(label.split()) > 6 or bool(_SENTENCE.search(names.bare(label))))


def may_be_name(label: str) -> bool:
    """Also "ana lopez" and "Sam's iPhone", but not "My view", which is written as a sentence begins."""
    is_phrase = len(label.split()) > 3 or label == label.capitalize() or is_sentence(label)
    return is_name(label) or not is_phrase


def stem(label: str) -> str:
    """The same for T1, T2 and so on, but not for two telephone numbers."""
    return names.unnumbered(label) or label


def full_forms(path: Path, labels: Iterable[str]) -> dict[str, str]:
    """Map each short or annotated label to the speaker's full label.

    After "Therapist (T)", both "T" and "Therapist" are that speaker. "Maya (laughing)" is "Maya".
    """
    parts = {label: names.parts(label) for label in labels}
    short = {names.words(label): label for label in parts if len(parts[label]) == 1 and not is_heading(label)}
    annotated: dict[str, str] = {}
    meanings: dict[tuple[str, ...], dict[tuple[str, ...], str]] = {}
    for label, (first, *others) in parts.items():
        if others and names.words(first) in short and all(map(_is_stage_direction, others)):
            annotated[label] = short[names.words(first)]
        elif others:
            for part in short.keys() & set(map(names.words, parts[label])):
                meanings.setdefault(part, {}).setdefault(names.words(label), label)
    forms = {}
    for label in parts:
        meant = list(meanings.get(names.words(label), {}).values())
        if len(set(map(names.role, meant)) - {None}) > 1:
            raise ambiguous(path, label, meant)
        if len(meant) == 1:
            forms[label] = meant[0]
    return forms | {label: forms.get(plain, plain) for label, plain in annotated.items()}


def _is_stage_direction(aside: str) -> bool:
    return not names.role(aside) and len(aside) > 2 and bool(_STAGE_DIRECTION.fullmatch(aside))


def ambiguous(path: Path, label: str, meant: Iterable[str]) -> InputError:
    return InputError(f"{path}: {label!r} could stand for any of {quoted(meant)}. Give each speaker one label.")


def merged_note(forms: dict[str, str]) -> list[str]:
    pairs = [f"{label} = {speaker}" for label, speaker in forms.items()]
    return [f"Read as one speaker: {quoted(pairs)}."] if pairs else []
