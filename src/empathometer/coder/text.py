"""Typed text as the coder reads it: sentence by sentence, and without its markup."""

import re
import unicodedata

_MARKER = re.compile(r"\s*(?:(?:[-*+•–]|#{1,6}|>|\d{1,3}[.)])\s+)*")
_END = re.compile(r"""[.!?…]["'”’)\]*_]{0,4}\s+""")
_ABBREVIATION = re.compile(r"(?:\b(?:dr|mr|mrs|ms|prof|st|vs|e\.g|i\.e|approx))$", re.IGNORECASE)
_PLAIN = str.maketrans("‘’“”", "''\"\"", "*_`")


def sentences(text: str) -> list[str]:
    """Each is a piece of `text` that holds a letter or digit. A line's end ends one, and list markers are left out."""
    pieces = (piece.strip() for line in text.splitlines() for piece in _split(_unmarked(line)))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def plain(text: str) -> str:
    """One line in lower case, so that the way a text was typed does not change its code."""
    lines = map(_unmarked, unicodedata.normalize("NFKC", text).splitlines())
    return " ".join(" ".join(lines).translate(_PLAIN).lower().split())


def _unmarked(line: str) -> str:
    return _MARKER.sub("", line, count=1)


def _split(line: str) -> list[str]:
    ends = [
        end.end()
        for end in _END.finditer(line)
        if not (end[0][0] == "." and _ABBREVIATION.search(line, max(0, end.start() - 6), end.start()))
    ]
    return [line[start:stop] for start, stop in zip([0, *ends], [*ends, len(line)], strict=True)]
