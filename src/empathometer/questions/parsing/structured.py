"""JSON in a reply, as models write it: fenced, quoted, escaped, in Python's quotes, or broken."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from empathometer.questions.parsing.cues import EMOTIONS

_MOST_OBJECTS = 20  # Each may cost a pass over the whole reply.
_ESCAPED_START = re.compile(r'\{(?:\s|\\{1,2}n)*\\+"')
_ESCAPE = re.compile(r'(?<!\\)\\+(["n])')
_DOUBLED_START = re.compile(r'\{\s*""\w')
_NAME = r"""["'“]([\w -]{1,40})["'”] ?:"""
_START = re.compile(rf"\{{\s*(?:\"|{_NAME})")
_FIELD = re.compile(rf"[{{,\n][ \t]*{_NAME}")
_END = re.compile(r"""\}(?!\s*(?:[}\]]|,\s*["'{]))""")

_ANSWER_NAMES = ["answer", "select", "choice", "option", "letter"]  # In order of precedence.
_ANSWER_NAMES += ["rating", "score", "grade", "intensity", "verdict", "label"]
_NAME_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        "final|overall",
        *(f"^{name}$" for name in _ANSWER_NAMES),
        *_ANSWER_NAMES,
        f"^(?:result|response|prediction|output|value|emotion|empathy|concern|{EMOTIONS})(?:[ _]level)?$",
    )
]
_REMARK_NAME = re.compile(
    r"reason|expla|thought|think|rational|justif|confiden|comment|note|error|analysis|feedback|quote"
    r"|(?<![a-z])(?:max|maximum|min|minimum|count|length|turns|tokens|words|id|options|choices)(?![a-z])"
)


class JsonObject(NamedTuple):
    """Where an object stands in a text, and the answer that it holds, if any."""

    start: int
    end: int
    answer: str


def unescaped(text: str) -> str:
    """Undo the escaping of an object that was written inside a string."""
    if _ESCAPED_START.search(text):
        return _ESCAPE.sub(lambda match: "\n" if match[1] == "n" else '"', text)
    return text.replace('""', '"') if _DOUBLED_START.search(text) else text


def objects(text: str) -> Iterator[JsonObject]:
    end = 0
    for _ in range(_MOST_OBJECTS):
        if (opening := _START.search(text, end)) is None:
            return
        try:
            fields, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            answer = _answer(fields)
        except (ValueError, RecursionError):
            closing = _END.search(text, opening.start())
            end = closing.end() if closing else len(text)
            answer = _answer(_loose_fields(text[opening.start() : end]))
        yield JsonObject(opening.start(), end, answer)


def _loose_fields(text: str) -> dict[str, list[str]]:
    """The fields of what is not valid JSON. Each value runs up to the next name."""
    fields: dict[str, list[str]] = {}
    _, *parts = _FIELD.split(text)
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        fields.setdefault(name, []).append(value.strip(" \t\r\n,\"'“”}"))
    return fields


def _answer(value: Any) -> str:
    """Fields other than the answer are remarks, whose numbers and letters would mislead. Rivals are joined by "or"."""
    if isinstance(value, list):
        return " or ".join(filter(None, map(_answer, value)))
    if not isinstance(value, dict):
        return "null" if value is None else str(value)
    fields = {name.lower(): field for name, field in value.items() if not _REMARK_NAME.search(name.lower())}
    for pattern in _NAME_PATTERNS:
        if named := [field for name, field in fields.items() if pattern.search(name)]:
            return _answer(named)
    return _answer([field for field in fields.values() if len(value) == 1 or isinstance(field, dict)])
