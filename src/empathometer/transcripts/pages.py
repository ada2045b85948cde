"""The class's page and each conversation's. They fetch nothing, and run only their own script."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from empathometer import assessor
from empathometer.report import templating
from empathometer.transcripts import class_table, correcting, corrections, dates, keys, records, term, wording
from empathometer.transcripts.class_table import Row
from empathometer.transcripts.coded import Coded, Record, Summary
from empathometer.transcripts.corrections import ForConversation


@cache
def _environment() -> jinja2.Environment:
    environment = templating.for_package(__package__)
    environment.globals.update(wording=wording, assessor=assessor, dates=dates, keys=keys)
    for name, file in (("style", "page.css"), ("script", "correct.js")):
        text = (files(str(__package__)) / "templates" / file).read_text(encoding="utf-8")
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        environment.globals.update({name: Markup(text), f"{name}_hash": Markup(f"'sha256-{digest}'")})
    return environment


def of_conversation(record: Record, summary: Summary, made: ForConversation) -> str:
    template = _environment().get_template("conversation.html")
    return template.render(
        summary=summary,
        turns=correcting.turns(record, made),
        record=records.embedded(record, made),
        sentence_keys=correcting.sentence_keys,
        not_a_harm=corrections.NOT_A_HARM,
    )


def of_class(coded: Coded, table: Sequence[Row], kept: int) -> str:
    """From the same rows as class.csv, so that the two cannot differ."""
    rows = list(filter(class_table.is_coded, table))
    template = _environment().get_template("class.html")
    return template.render(
        coded=coded,
        kept=kept,
        rows=rows,
        failed=[row for row in table if not class_table.is_coded(row)],
        students=term.by_student(rows),
        charts=term.charts,
        pooled=lambda some: list(filter(class_table.is_pooled, some)),
        name_uses=Counter(row["conversation"] for row in rows),
        figures_of=class_table.figures,
    )
