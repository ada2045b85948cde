"""A service's counts of tokens, and what they give away about a prompt that it cut without a word."""

import re
from typing import Any

from empathometer.questions import Request

SMALLEST_CONTEXT = 500  # Tokens. A lower count may well leave out what the server had cached.
CONTEXTS = [2**power for power in range(9, 21)]


def tokens(usage: Any, *path: str) -> int:
    """A count from a service's report of usage, or 0 where it gives none."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return int(usage) if isinstance(usage, int | float) and 0 < usage < 2**31 else 0


def was_cut(request: Request, counted: int) -> bool:
    """Whether a prompt must have had more tokens than were counted. Each word or mark takes about one, at the least."""
    if counted < SMALLEST_CONTEXT:
        return False
    text = _text(request)
    fewest = len(re.findall(r"[\w']+|[^\w\s]+", text))
    if any(abs(counted - context) <= 4 for context in CONTEXTS):  # Just what fills a context needs less proof.
        return counted < max(0.95 * fewest, len(text) / 5.5)
    return counted < 0.75 * fewest


def looks_cut(request: Request, counted: int) -> bool:
    characters = len(_text(request))
    return characters > 2000 and 0 < counted < characters / 8


def _text(request: Request) -> str:
    return "\n".join(message["content"] for message in request.messages)
