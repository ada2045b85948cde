"""Mask keys in an exception from the user's own code, which may hold any key and never says which."""

import os
import re
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

MASK = "[key]"
MIN_KEY_LENGTH = 8  # A shorter value is a placeholder, and may well be a word.
_NAME = r"(?:key|token|secret|passw(?:or)?d|credentials?|auth(?:orization)?|signature|sig)"
_SECRET_NAME = re.compile(rf"{_NAME}(?![a-z])", re.I)
_KEY_PATTERNS = re.compile(
    rf"""({_NAME}\\?["']?\s*[=:]\s*b?\\?["']?(?:(?:Bearer|Basic|Token)\s+)?|\b(?:Bearer|Basic)\s+)[^\s"'&,;)}}]{{6,}}"""
    r"|(://)[^\s/@]+(?=@)"  # A password in an address.
    r"|\b(?:sk|pk|rk|hf|gsk|xai|ghp|pplx|nvapi)[-_][\w*-]{6,}"
    r"|(?<![\w+-])(?=[\w+-]*\d)(?=[\w+-]*[a-z])[\w+-]{20,}=*",  # Any long run of letters and digits.
    re.I,
)


def without_keys(error: BaseException) -> str:
    """An exception's message, with a mask over whatever looks like a key or is in a variable named like one."""
    text = str(error)
    for key in sorted(set(_keys_in_scope(error)), key=len, reverse=True):
        text = text.replace(key, MASK)
    return _KEY_PATTERNS.sub(lambda match: (match[1] or match[2] or "") + MASK, text)


def _keys_in_scope(error: BaseException) -> Iterator[str]:
    scopes: list[Mapping[str, Any]] = [os.environ]
    for frame, _ in traceback.walk_tb(error.__traceback__):
        scopes += [frame.f_locals, frame.f_globals, getattr(frame.f_locals.get("self"), "__dict__", {})]
    for scope in scopes:
        for name, value in list(scope.items()):
            if isinstance(value, str) and len(value.strip()) >= MIN_KEY_LENGTH and _SECRET_NAME.search(name):
                yield value.strip()
