"""Tables of people's messages: a built-in bank, or the user's own."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from empathometer.sources.tables import read_table

MAX_MESSAGE_CHARS = 20_000


@dataclass(frozen=True)
class Message:
    id: str
    topic: str
    text: str


def read_messages(file: str | Path) -> list[Message]:
    found: dict[str, Message] = {}
    ids = set()
    for row in read_table(file, ("message",), ("text",)):
        text = row["message" if "message" in row.cells else "text"]
        if len(text) > MAX_MESSAGE_CHARS:
            raise row.error(f"the message is longer than the limit of {MAX_MESSAGE_CHARS:,} characters. Shorten it")
        if text in found:  # A copy would narrow the intervals and add no evidence.
            continue
        # An id made from the text stays the same when the file is reordered, so runs can be paired.
        name = row.get("id") or "m" + hashlib.sha256(text.encode()).hexdigest()[:10]
        if name in ids:
            raise row.error(f"the id {name!r} is used twice. Change one")
        ids.add(name)
        found[text] = Message(name, row.get("topic").casefold(), text)
    return list(found.values())
