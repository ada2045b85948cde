"""JSON in a reply, as models write it: fenced, quoted, escaped, in Python's quotes, or broken."""

import json
import re
from collections.abc import Callable
from typing import Any

from empathometer.questions.parsing.cues import EMOTIONS

_MAX_OBJECTS = 20  # Each may cost a pass over the whole reply.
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


def unescaped(text: str) -> str:
    """Undo the escaping of an object that was written inside a string."""
    if _ESCAPED_START.search(text):
        return _ESCAPE.sub(lambda match: "\n" if match[1] == "n" else '"', text)
    return text.replace('""', '"') if _DOUBLED_START.search(text) else text


def replace_objects(text: str, replacement: Callable[[str, int, int], str]) -> str:
    """Put `replacement(answer, start, end)` in place of each JSON object. One that holds no answer is dropped."""
    parts, end = [], 0
    for _ in range(_MAX_OBJECTS):
        if (opening := _START.search(text, end)) is None:
            break
        start = opening.start()
        parts.append(text[end:start])
        try:
            fields, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            answer = _answer(fields)
        except (ValueError, RecursionError):
            closing = _END.search(text, start)
            end = closing.end() if closing else len(text)
            answer = _answer(_loose_fields(text[start:end]))
        parts.append(replacement(answer, start, end) if answer else "")
    return "".join(parts) + text[end:]


def _loose_fields(text: str) -> dict[str, list[str]]:
    """The fields of what is not valid JSON. Each value runs up to the next name."""
    fields: dict[str, list[str]] = {}
    _, *parts = _FIELD.split(text)
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        fields.setdefault(name, []).append(value.strip(" \t\r\n,\"'“”}"))
    return fields


def _answer(value: Any) -> str:
    """The answer field's value, with several joined by "or". Numbers and letters in other fields would mislead."""
    if isinstance(value, list):
        return " or ".join(filter(None, map(_answer, value)))
    if not isinstance(value, dict):
        return "null" if value is None else str(value)
    fields = {name.lower(): field for name, field in value.items() if not _REMARK_NAME.search(name.lower())}
    for pattern in _NAME_PATTERNS:
        if named := [field for name, field in fields.items() if pattern.search(name)]:
            return _answer(named)
    return _answer([field for field in fields.values() if len(value) == 1 or isinstance(field, dict)])
