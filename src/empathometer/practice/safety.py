"""Notice that a trainee may be in real danger, and know where to point them."""

from pathlib import Path
from typing import NamedTuple

from empathometer import assessor
from empathometer.practice.session import LONGEST
from empathometer.sources.tables import read_table


class Helpline(NamedTuple):
    place: str
    contact: str


HELPLINES = (
    Helpline("US and Canada", "Call or text 988"),
    Helpline("UK and Ireland", "Call Samaritans on 116 123"),
    Helpline("Elsewhere", "Look up your country at findahelpline.com"),
)


def in_danger(message: str) -> bool:
    """Whether the writer seems to be in danger themselves. Of a message too long to send, both ends are read."""
    if len(message) > 2 * LONGEST:
        message = f"{message[:LONGEST]} {message[-LONGEST:]}"
    return bool(message) and assessor.load().assess(message, "").risk


def read_helplines(file: str | Path) -> list[Helpline]:
    return [Helpline(row["place"], row["contact"]) for row in read_table(file, Helpline._fields)]
