"""What is coded, and the codes that it may get."""

from typing import NamedTuple

CODES = ("reflection", "question", "input", "other")


class Turn(NamedTuple):
    """What a helper said. `before` is what the client had just said."""

    text: str
    before: str = ""
