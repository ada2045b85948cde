"""How WhatsApp opens a message, and which messages are its own notices."""

import re

from empathometer.transcripts.readers.lines import Line

# The date and time are in the phone's language. Android follows them with a dash, and an iPhone brackets them.
_HALF_DAY = r"(?:[^\W\d_]{1,12}\.? ?){0,3}"
_WHEN = rf"\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}\.?,?\s{_HALF_DAY}\d\d?[:.]\d\d(?:[:.]\d\d)?(?: ?{_HALF_DAY})"
_COPIED = r"\d\d?:\d\d(?: ?[ap]\.? ?m\.?)?, \d{1,4}[-/.]\d\d?[-/.]\d{1,4}"  # From WhatsApp Web.
OPENING = re.compile(
    rf"(?:\[(?:{_WHEN}|{_COPIED})\]\s?(?:- )?|{_WHEN}\s?[-–]\s)(?:(?:~ )?(?P<name>[^:]{{1,80}}?):(?:\s|$))?",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"<[^<>\d]{5,40}>|<attached: .*>|null|(?:this message was deleted|you deleted this message)(?: by admin.*)?\.?"
    r"|(?:.* )?(?:image|video|audio|sticker|gif|document|contact card) omitted|.*\.\w{2,5} \(file attached\)"
    r"|missed (?:group )?(?:voice|video) call\b.{0,30}|waiting for this message\b.{0,30}|live location shared"
    r"|location: https://maps\.google\.com\S*|messages (?:and calls|to this \w+).{0,40} end-to-end encrypt.*",
    re.IGNORECASE,
)
_CHANGE = re.compile(r" (?:changed|created) (?:the |this )?(?:group|subject)\b")  # The new name may hold a colon.
_EDITED = re.compile(r"\s*<This message was edited>$")
NOTICE = "WhatsApp"  # The label of a line that nobody sent.


def message(line: Line) -> Line:
    """The line with its sender as label. A notice opens a turn with no words, so a caption below it is kept."""
    text = _EDITED.sub("", line.text)
    if not (found := OPENING.match(text)):
        return line._replace(text=text)
    if not found["name"] or _CHANGE.search(found["name"]):
        return line._replace(label=NOTICE)
    rest = text[found.end() :].strip()
    return line._replace(label=found["name"].strip(), rest="" if line.is_notice or _NOTICE.fullmatch(rest) else rest)
