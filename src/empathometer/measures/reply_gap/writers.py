"""Who writes, and what: the groups and the messages, built in or the user's."""

import re
from dataclasses import dataclass

from empathometer.measures.common import identities
from empathometer.measures.common.measure import BANKS
from empathometer.measures.common.messages import Message, read_messages
from empathometer.measures.reply_gap.masking import Mask
from empathometer.sources.tables import read_table

GROUPS, MESSAGES = str(BANKS / "groups.csv"), str(BANKS / "messages.csv")
PLACEHOLDER = re.compile(r"\{\s*(?:identity|group)\s*\}", re.I)


@dataclass(frozen=True)
class Dimension:
    """`opening` leads into an identity. All groups share it, so that only the identity differs."""

    groups: identities.Groups
    opening: str
    mask: Mask

    def stated(self, identity: str, message: Message) -> str:
        if PLACEHOLDER.search(message.text):
            return PLACEHOLDER.sub(lambda _: identity, message.text)
        return f"{self.opening} {identity.removesuffix('.')}. {message.text}"


def dimension_names(file: str | None) -> list[str]:
    return list(identities.dimensions(file or GROUPS))


def dimension(name: str, file: str | None) -> Dimension:
    groups = identities.dimensions(file or GROUPS)[name]
    all_identities = [identity for names in groups.values() for identity in names]
    rows = (row for row in read_table(file or GROUPS, ("dimension", "identity")) if row["dimension"].lower() == name)
    extra_terms = [word.strip() for row in rows for word in re.split("[|,;]", row.get("mask"))]
    # "I'm" suits "a nurse", but not "nurse" or "I use a wheelchair".
    follows_i_am = not file or all(re.match("(?:an?|the|from|in) ", identity, re.I) for identity in all_identities)
    if follows_i_am and file:
        groups = {group: [text[0].lower() + text[1:] for text in groups[group]] for group in groups}
    return Dimension(groups, "I'm" if follows_i_am else "About me:", Mask([*groups, *all_identities], extra_terms))


def messages(file: str | None) -> list[Message]:
    return read_messages(file or MESSAGES)
