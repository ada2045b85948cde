"""How a trainee's conversations have gone, one after another."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from empathometer.dialogue import trust
from empathometer.practice.folder import Conversation

SHOWN = 20  # The latest conversations.
SERIES = {  # Each line of the chart, by its colour's name in the stylesheet: its label, and the tags that count.
    "reflection": ("Named the feeling or its cause", {"accurate"}),
    "question": ("Asked an open question", {"question"}),
    "harm": (
        "Advised, judged or misread",
        {"advice", "self-focus", "misread", "flattery", "challenge", *trust.HARMFUL},
    ),
}


class Point(NamedTuple):
    """`shares` are of the trainee's turns, by series."""

    title: str
    began: datetime
    turns: int
    told: bool
    shares: Mapping[str, float]


class Progress(NamedTuple):
    points: list[Point]
    labels: Mapping[str, str]


def of(conversations: Iterable[Conversation]) -> Progress:
    """A retry is left out, since the trainee had by then been shown the answers."""
    finished = [each for each in conversations if each.guess and not each.retry]
    return Progress([_point(each) for each in finished[-SHOWN:]], {name: label for name, (label, _) in SERIES.items()})


def _point(conversation: Conversation) -> Point:
    chat = conversation.chat
    shares = {name: fmean(not tags.isdisjoint(step.tags) for step in chat.steps) for name, (_, tags) in SERIES.items()}
    return Point(chat.case.title, conversation.began, len(chat.steps), bool(chat.disclosed_at), shares)
