"""Whose text a report may hold unasked: only this project's own. Whatever is not known to be that is withheld."""

from collections.abc import Sequence
from dataclasses import replace

from empathometer import measures
from empathometer.measures.measure import Measure, Settings
from empathometer.results import HeatMap, Table

# Settings that take free text and yet bring in no items.
HARMLESS = ("dimension", "setting", "seeker")
USERS = "it comes from your own file"


def reason(measure: Measure, settings: Settings) -> str | None:
    """Why the text of this measure's items and replies is left out, if it is."""
    name = measure.card.name
    if "layout" in settings or name in measures.FROM_AUTHORS:
        return USERS
    if name == "empathy-gap":
        events = settings["events"].lower()
        if events == "published":
            return "the events are real people's accounts"
        return None if events == "built-in" and not settings["groups"] else USERS
    if name == "controls-check":
        return None
    if name in ("empathic-accuracy", *measures.CHECKS) or (name, settings.get("messages")) == ("support", "published"):
        return "it holds real people's own words"
    if name not in measures.OWN:
        return "the test has its own terms of use"
    for key, value in settings.items():
        setting = measure.settings.get(key)
        closed = not isinstance(value, str) or (setting and (setting.choices or value == setting.default))
        if not (closed or key in HARMLESS or (key, str(value).lower()) == ("faces", "published")):
            return USERS
    return None


def quoting(measure: Measure, views: Sequence[Table | HeatMap]) -> list[Table | HeatMap]:
    """Nothing is known of another package's tables, so each is taken to quote its items."""
    if measure.card.name in (*measures.BUILT_IN, *measures.CHECKS):
        return list(views)
    return [replace(view, quotes=True) if isinstance(view, Table) else view for view in views]
