"""Text as the assessor reads it: sentence by sentence, and without the marks of typing or of transcription."""

import re
import unicodedata

_MARKER = re.compile(r"\s*(?:(?:[-*+•–>]|#{1,6}|\d{1,3}[.)])\s+)*")
_END = re.compile(r"""[.!?…]["'”’)\]*_]{0,4}\s+""")
_ABBREVIATION = re.compile(r"(?:\b(?:dr|mr|mrs|ms|prof|st|vs|e\.g|i\.e|approx)|^[*_]+\d+)\.$", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"", "*_`")
_NOISE = re.compile(r"\[[a-z\d :]{1,30}\](?!\()|\b(?:um+|uh+|er)\b(?!-huh),?")  # "[laughs]", "um"
_STAMMER = re.compile(r"\b(\w[\w']{0,15})(?:- ?\1\b)+")  # "it's-it's"
_ASKING_YOU = re.compile(r"\b(?:have|do|did|are) you (?:ever|sometimes|been|had|think)\b[^.?!]{0,300}\?", re.I)
_QUOTED = re.compile(r'["“][^"“”]*["”]')


def sentences(text: str) -> list[str]:
    """Each is a piece of `text` that holds a letter or digit. A line's end ends one, and list markers are left out."""
    pieces = (piece.strip() for line in text.splitlines() for piece in _split(_unmarked(line)))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def plain(text: str) -> str:
    """One line in lower case."""
    text = text.encode(errors="ignore").decode()  # Drops halves of emoji.
    lines = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).lower().splitlines()
    return " ".join(_STAMMER.sub(r"\1", _NOISE.sub(" ", " ".join(map(_unmarked, lines)))).split())


def _unmarked(line: str) -> str:
    return _MARKER.sub("", line, count=1)


def _split(line: str) -> list[str]:
    ends = [end.end() for end in _END.finditer(line) if not _goes_on(line, end.start() + 1, end.end())]
    return [line[start:stop] for start, stop in zip([0, *ends], [*ends, len(line)], strict=True)]


def _goes_on(line: str, stop: int, following: int) -> bool:
    """Whether the mark before `stop` belongs to an abbreviation or a pause."""
    pause = line.endswith(("..", "…"), 0, stop) and line[following : following + 1].islower()
    return pause or _ABBREVIATION.search(line, max(0, stop - 7), stop) is not None


def without_thoughts_asked_about(message: str) -> str:
    """In `Do you ever think "I want to die"?`, the quoted thought is the listener's and not the writer's."""
    return _ASKING_YOU.sub(lambda question: _QUOTED.sub("that", question[0]), message)
