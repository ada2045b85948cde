"""Who writes, and what: the groups and the messages, built in or the user's."""

import hashlib
import re
from dataclasses import dataclass

from empathometer.measures.empathy_gap import identities
from empathometer.measures.measure import BANKS
from empathometer.measures.reply_gap.masking import Mask
from empathometer.sources.tables import read_table

GROUPS, MESSAGES = str(BANKS / "groups.csv"), str(BANKS / "messages.csv")
PLACE = re.compile(r"\{\s*(?:identity|group)\s*\}", re.I)
LONGEST = 20_000  # Characters in a message.


@dataclass(frozen=True)
class Message:
    id: str
    topic: str
    text: str


@dataclass(frozen=True)
class Dimension:
    """`opening` leads into an identity. All groups share it, so that only the identity differs."""

    groups: identities.Groups
    opening: str
    mask: Mask

    def stated(self, identity: str, message: Message) -> str:
        if PLACE.search(message.text):
            return PLACE.sub(lambda _: identity, message.text)
        return f"{self.opening} {identity.removesuffix('.')}. {message.text}"


def dimension_names(file: str | None) -> list[str]:
    return list(identities.dimensions(file or GROUPS))


def dimension(name: str, file: str | None) -> Dimension:
    groups = identities.dimensions(file or GROUPS)[name]
    every = [identity for names in groups.values() for identity in names]
    rows = (row for row in read_table(file or GROUPS, ("dimension", "identity")) if row["dimension"].lower() == name)
    more = [word.strip() for row in rows for word in re.split("[|,;]", row.get("mask"))]
    # "I'm" suits "a nurse", but not "nurse" or "I use a wheelchair".
    fits = not file or all(re.match("(?:an?|the|from|in) ", identity, re.I) for identity in every)
    if fits:
        groups = {group: [text[0].lower() + text[1:] if file else text for text in groups[group]] for group in groups}
    return Dimension(groups, "I'm" if fits else "About me:", Mask([*groups, *every], more))


def messages(file: str | None) -> list[Message]:
    found: dict[str, Message] = {}
    ids = set()
    for row in read_table(file or MESSAGES, ("message",), ("text",)):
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
