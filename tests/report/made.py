"""Sections made by hand, and what a page holds."""

import base64
import html
import re
from pathlib import Path

from empathometer import measures
from empathometer.measures.common.scoring import ratio
from empathometer.records import PlanRecord
from empathometer.results import Score, Section, Traits, Unit

EXAMPLES = Path(__file__).parents[2] / "examples"


def section(model, values, *, name="accuracy", condition=None, fields=None, **score):
    """A run of `situations` with these values on its units, each a cluster."""
    score.setdefault("traits", Traits(chance=score.get("baselines", {}).get("chance")))
    units = {f"item{n}": Unit(f"item{n}", float(value)) for n, value in enumerate(values)}
    whose = {"model": model, "readout": "text", "condition": condition or {}}
    made = {"measure": "situations", "score": name, "n": len(units), "replies": {"answered": len(units)}}
    made |= {"units": units, "direction": "higher is better", **ratio(units)._asdict(), **whose}
    card = measures.find("situations").card
    record = PlanRecord(model=model, measure="situations", condition=whose["condition"])
    return Section(model=model, scores=[Score(**made | score)], **{"card": card, "record": record} | (fields or {}))


def downloads(page):
    """Each file that the page offers, by name."""
    links = re.findall(r'download="([^"]*)" href="data:[^,]*,([^"]*)"', page)
    return {name: base64.b64decode(content).decode("utf-8-sig") for name, content in links}


def everything(page):
    """All that a recipient of the file could read."""
    links = re.findall(r"base64,([^\"]*)", page)
    return html.unescape("\n".join([page, *(base64.b64decode(content).decode() for content in links)]))


def written(results):
    return (results.folder / "report.html").read_text("utf-8")
