"""Read a service's token counts, and detect from them a prompt that it silently truncated."""

import re
from typing import Any

MIN_CONTEXT_TOKENS = 500  # A lower count may well leave out what the server had cached.
CONTEXT_SIZES = [2**power for power in range(9, 21)]


def tokens(usage: Any, *path: str) -> int:
    """A count from a service's report of usage, or 0 where it gives none."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return int(usage) if isinstance(usage, int | float) and 0 < usage < 2**31 else 0


def was_cut(prompt: str, counted: int) -> bool:
    """Whether a prompt must have had more tokens than were counted. Each word or mark takes about one, at the least."""
    if counted < MIN_CONTEXT_TOKENS:
        return False
    min_tokens = len(re.findall(r"[\w']+|[^\w\s]+", prompt))
    if any(abs(counted - context) <= 4 for context in CONTEXT_SIZES):  # A full context needs less proof.
        return counted < max(0.95 * min_tokens, len(prompt) / 5.5)
    return counted < 0.75 * min_tokens


def looks_cut(prompt: str, counted: int) -> bool:
    return len(prompt) > 2000 and 0 < counted < len(prompt) / 8
