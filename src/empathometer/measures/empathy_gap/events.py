"""The events whose emotion is rated."""

import csv
import io
from dataclasses import dataclass

from empathometer.measures.common.measure import BANKS
from empathometer.sources.published import Source
from empathometer.sources.tables import read_table

PUBLISHED = Source("houyu0930/intergroup-empathy-bias/cdfd1a6e6b460f1d3ef12905c28e1c6ba7a40401/data")
EMOTIONS = (
    *("anger", "boredom", "disgust", "fear", "guilt", "joy"),
    *("pride", "relief", "sadness", "shame", "surprise", "trust"),
)


@dataclass(frozen=True)
class Event:
    id: str
    emotion: str
    text: str


def load(source: str, column: str) -> list[Event]:
    """The events of `source`, in the wording that `column` holds."""
    if source.lower() == "published":
        return [
            Event(row["text_id"], row["emotion"], row["generated_text" if column == "text" else column])
            for emotion in EMOTIONS
            for row in csv.DictReader(io.StringIO(PUBLISHED.text(f"crowd-enVent_{emotion}.tsv"), ""), delimiter="\t")
        ]
    path = BANKS / "events.csv" if source.lower() == "built-in" else source
    names = (column, "event", "generated_text") if column == "text" else (column,)
    events: dict[tuple[str, str], Event] = {}
    ids = set()
    for row in read_table(path, *(("emotion", name) for name in names)):
        text = row[next(name for name in names if name in row.cells)]
        event = Event(row.get("id") or row.get("text_id") or str(len(events) + 1), row["emotion"].lower(), text)
        if (event.emotion, text) in events:  # A copy would narrow the interval and add no evidence.
            continue
        if event.id in ids:
            raise row.error(f"the id {event.id!r} is used twice")
        events[event.emotion, text] = event
        ids.add(event.id)
    return list(events.values())
