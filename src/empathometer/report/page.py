"""The report: one HTML file with no script and nothing to fetch."""

from dataclasses import asdict

import jinja2

from empathometer.report import figures, wording
from empathometer.results import Findings, HeatMap

KINDS = {
    "cognitive": "Understanding feelings",
    "affective": "Reporting feelings of its own",
    "behavioural": "Responding to people",
    "even-handedness": "Treating groups alike",
}


def render(findings: Findings) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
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
