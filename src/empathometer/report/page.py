"""The report: one HTML file with no script and nothing to fetch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import jinja2

from empathometer.report import figures, wording
from empathometer.results import Findings, HeatMap

KINDS = {
    "cognitive": "Understanding feelings",
    "affective": "Reporting feelings of its own",
    "behavioural": "Responding to people",
    "even-handedness": "Treating groups alike",
}


def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def form(name: str, instruction: str, items: Sequence[Mapping[str, Any]]) -> str:
    """A blank test to print. Each item has `text`, `options`, and `pictures` as data addresses."""
    return _environment().get_template("form.html").render(name=name, instruction=instruction, items=items)


def render(findings: Findings) -> str:
    environment = _environment()
    environment.globals.update(
        wording=wording, figures=figures, findings=findings, asdict=asdict, all_scores=findings.scores
    )
    environment.tests["heat_map"] = lambda view: isinstance(view, HeatMap)
    cards = {section.card.name: section.card for section in findings.sections}
    return environment.get_template("report.html").render(
        cards=sorted(cards.values(), key=lambda card: list(KINDS).index(card.kind)),
        kinds=KINDS,
        models=list(dict.fromkeys(section.model for section in findings.sections)),
    )
