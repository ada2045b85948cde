"""The report: one HTML file with nothing to fetch. Its one script only adds the search."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from empathometer.report import figures, methods, privacy, references, summary, tables, templating, wording
from empathometer.report.contents import Contents, PageLimits
from empathometer.report.data import record_fields
from empathometer.report.naming import Names
from empathometer.results import Excerpt, Findings, HeatMap, Section

MAX_BYTES, MAX_FRAMED_BYTES = 9_500_000, 2_000_000
MIN_SHARE = 1e-4  # By then the page holds one run of one measure.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # XML has no place for them.


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def _data_url(content: str, kind: str) -> str:
    return f"data:{kind};charset=utf-8;base64,{base64.b64encode(_printable(content).encode()).decode()}"


@cache
def _environment() -> jinja2.Environment:
    environment = templating.for_package(__package__)
    environment.globals.update(wording=wording, figures=figures, tables=tables, methods=methods, references=references)
    environment.globals["record_fields"] = record_fields
    environment.filters.update(address=_data_url, slug=lambda text: "-".join(re.findall(r"\w+", text.lower()))[:80])
    environment.tests["heat_map"] = lambda view: isinstance(view, HeatMap)
    return environment


def form(name: str, instruction: str, items: Sequence[Mapping[str, Any]]) -> str:
    """A blank test to print. Each item has `text`, `options`, and `pictures` as data addresses."""
    return _environment().get_template("form.html").render(name=name, instruction=instruction, items=items)


def _inline(name: str) -> tuple[Markup, str]:
    """A file's text, and the hash by which the page's policy allows it and nothing else."""
    text = files(__package__).joinpath("templates", name).read_text("utf-8")
    return Markup(text), f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


class _ExcerptBudget:
    """Shares out the bytes for excerpts among the runs. What one leaves goes to those after it."""

    def __init__(self, size: int, runs: int) -> None:
        self._size, self._runs = size, runs

    def fit(self, section: Section, draw: Callable[[Excerpt], str]) -> Iterator[tuple[Excerpt, str]]:
        """The section's first excerpts that fit its share, each with its HTML."""
        left = self._size // max(self._runs, 1)
        self._runs -= 1
        for excerpt in section.excerpts:
            size = len((drawn := draw(excerpt)).encode(errors="replace"))
            if size > left:
                return
            left, self._size = left - size, self._size - size
            yield excerpt, drawn


def render(findings: Findings, *, framed: bool = False) -> str:
    """A page that is `framed`, as in a notebook's sandbox, has no script and no downloads, and is smaller."""
    findings = privacy.shareable(findings)
    names = Names(findings.sections)
    (style, style_hash), (script, script_hash) = _inline("report.css"), _inline("report.js")
    fixed = {
        "findings": findings,
        "names": names,
        "summary": summary.summarise(findings, names),
        "framed": framed,
        "style": style,
        "script": script,
        "policy": f"default-src 'none'; style-src {style_hash}; script-src {script_hash}; img-src data:; "
        "form-action 'none'" + ("" if framed else "; base-uri 'none'"),
    }
    max_bytes, limits = (MAX_FRAMED_BYTES, PageLimits(0.2)) if framed else (MAX_BYTES, PageLimits())
    template = _environment().get_template("report.html")
    while True:
        contents = Contents(findings, names, limits)
        listed = sum(bool(each.excerpts) for chapter in contents.chapters for each in chapter.sections[: limits.runs])
        budget = _ExcerptBudget(limits.excerpt_bytes, listed)
        page = _printable(template.render(**fixed, contents=contents, limits=limits, excerpt_budget=budget))
        size = len(page.encode())
        if size <= max_bytes or limits.share < MIN_SHARE:
            return page
        limits = PageLimits(limits.share * min(0.7, max_bytes / size))
