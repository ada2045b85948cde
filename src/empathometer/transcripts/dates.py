"""When a conversation took place. A date is kept as ISO text, and is empty where nothing states one."""

import re
from datetime import UTC, datetime
from pathlib import Path

NEAREST_NAMES = 3  # The file's, its folder's, and that of the folder above.
_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")


def read(written: str) -> str:
    """An ISO date, with its time if it has one. Other forms are not read: 03/04 may be in March or in April."""
    try:
        moment = datetime.fromisoformat(written) if _DAY.match(written) else None
    except ValueError:
        return read(written[:10]) if len(written) > 10 else ""
    return "" if moment is None else moment.isoformat().removesuffix("T00:00:00")


def in_names(path: Path) -> str:
    """The date in the file's name, or else in a folder's. A name with two dates, such as a term's span, gives none."""
    for name in reversed(path.absolute().parts[-NEAREST_NAMES:]):
        if days := set(filter(read, _DAY.findall(name))):
            return days.pop() if len(days) == 1 else ""
    return ""


def order(date: str) -> datetime:
    """A key to sort by, which puts the undated last."""
    moment = datetime.fromisoformat(date) if date else datetime.max
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def shown(date: str) -> str:
    if not date:
        return "no date"
    moment = datetime.fromisoformat(date)
    return f"{moment.day} {moment:%b %Y}"
