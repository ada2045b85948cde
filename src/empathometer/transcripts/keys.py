"""Names for files, conversations, turns and sentences that last from run to run, and show no text or path."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from empathometer.transcripts import dates, names, students
from empathometer.transcripts.conversation import Conversation

PAGE = re.compile(r"pages/[\w-]+-(?P<key>[0-9a-f]{12})\.html")


class Identity(NamedTuple):
    key: str
    file_key: str
    page: str  # Safe on any file system. It ends in the key, which keeps alike names apart.


def _digest(*identity: object) -> str:
    return hashlib.sha256(json.dumps(identity[0] if len(identity) == 1 else identity).encode()).hexdigest()[:12]


def of_file(path: Path) -> str:
    """The same from any working folder. The letter keeps it text in a spreadsheet."""
    return "f" + _digest(os.path.realpath(path))


def of_conversation(path: Path, conversation: Conversation) -> Identity:
    """A conversation is known by its file, and a dated practice download by what it holds.

    So a download that is collected twice counts once, and next week's may take this week's file name.
    """
    origin = conversation.origin
    if origin.practice and dates.read(origin.date):
        said = [turn.text for turn in conversation.turns]
        key = _digest(origin.date, origin.student, origin.retry, students.handed_in_by(path), said)
        return Identity(key, f"p{key}", _page(f"{origin.student} {origin.date[:10]}", key))
    key = _digest(os.path.realpath(path), conversation.id)
    return Identity(key, of_file(path), _page(f"{path.stem} {conversation.id}", key))


def _page(title: str, key: str) -> str:
    stem = "-".join(re.findall(r"[a-z0-9]+", " ".join(names.words(title))))
    return f"pages/{stem[:60] or 'conversation'}-{key}.html"


def of_turns(exchanges: Sequence[tuple[str, str] | None]) -> Iterator[str]:
    """A helper's turn is known by its text, wherever it moves to.

    One that is said twice is known also by what it answers, and by its place among exact copies. If their number
    changes, none keeps its key, since nothing tells which was which.
    """
    texts, copies = Counter(exchange[1] for exchange in exchanges if exchange), Counter(exchanges)
    seen = Counter[tuple[str, str]]()
    for exchange in exchanges:
        if exchange is None:
            yield ""
        elif texts[exchange[1]] == 1:
            yield _digest(exchange[1])
        else:
            seen[exchange] += 1
            yield _digest(exchange, seen[exchange], copies[exchange])


def of_sentences(turn_key: str, texts: Sequence[str]) -> Iterator[str]:
    seen = Counter[str]()
    for text in texts:
        seen[text] += 1
        yield f"{turn_key}/{_digest(text, seen[text])}"


def of_harm(turn_key: str, harm: str) -> str:
    return f"{turn_key}/{harm}"
