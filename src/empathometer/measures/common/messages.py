"""Tables of people's messages: a built-in bank, or the user's own."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from empathometer.sources.tables import read_table

LONGEST = 20_000  # Characters in a message.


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
        if len(text) > LONGEST:
            raise row.error(f"the message is longer than the limit of {LONGEST:,} characters. Shorten it")
        if text in found:  # A copy would narrow the intervals and add no evidence.
            continue
        # Named by its text, a message pairs across runs however the file is reordered.
        name = row.get("id") or "m" + hashlib.sha256(text.encode()).hexdigest()[:10]
        if name in ids:
            raise row.error(f"the id {name!r} is used twice. Change one")
        ids.add(name)
        found[text] = Message(name, row.get("topic").casefold(), text)
    return list(found.values())
