"""Findings without what tells of the user's machine and network: folders become "…", and addresses numbers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from empathometer.results import Findings, Section, Table

PUBLIC = ("api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com", "openrouter.ai")
LOCAL_MODEL = "a local folder"
_ADDRESS = r"\b[a-z][a-z0-9+]{1,10}://[^\s,\"'<>)]*[^\s,\"'<>).:;]"
_ROOT = r"(?:/|~/|[A-Za-z]:[\\/]|\\\\)"
_PATH = rf"(?<![^\s(\"'=]){_ROOT}(?:[^\s\\/\"'(),]+[\\/]+)+[^\s\\/\"'(),]*[^\s\\/\"'(),.:;]"
# These hold raw replies, this project's own words, or nothing that is shown.
_UNTOUCHED = ("card", "units", "details", "excerpts", "non_answers", "item_scores", "checksums", "cells")


def shareable(findings: Findings) -> Findings:
    sections = [_without_quotes(section) for section in findings.sections]
    whole = Findings(sections, findings.comparisons, findings.notes, findings.views)
    hidden: Findings = _Hider(sections).hide(whole)
    return hidden


def _without_quotes(section: Section) -> Section:
    if not section.withheld:
        return section
    views = [view for view in section.views if not getattr(view, "quotes", False)]
    complaints = any(score.replies.get("failed") or score.replies.get("refused") for score in section.scores)
    if section.notes and (complaints or not section.finished):
        return replace(section, views=views, notes=["The back end's messages are left out, as they can quote items."])
    return replace(section, views=views)


def _paths(section: Section) -> Iterator[str]:
    """The record shows where these end, spaces and all, which no pattern could."""
    record = section.record
    yield from (
        value for key, value in record.get("settings", {}).items() if key != "seeker" and isinstance(value, str)
    )
    yield section.model.removeprefix(record.get("model", section.model)).removeprefix(" (").removesuffix(")")
    for role, identity in record.get("identities", {}).items():
        label = record["model"] if role == "subject" else section.condition.get(role, "")
        if _is_local(identity.get("model", "")) and label.startswith("hf/"):
            yield label.removeprefix("hf/").partition(",")[0]


def _is_local(model: str) -> bool:
    return bool(re.match(f"hf/{_ROOT}", model))


class _Hider:
    """Two places never get the same stand-in, or two models would look like one."""

    def __init__(self, sections: list[Section]) -> None:
        identities = [each for section in sections for each in section.record.get("identities", {}).values()]
        self._hosts = {urlsplit(each.get("address", "")).netloc for each in identities} - {"", *PUBLIC}
        paths = {path for section in sections for path in _paths(section) if re.search(r"[\\/].*[^\\/]", path)}
        known = [re.escape(place) for place in sorted(paths | self._hosts, key=len, reverse=True)]
        self._places = re.compile("|".join([_ADDRESS, *known, _PATH]))
        self._known = re.compile("|".join(known) or "(?!)")
        self._stand_ins: dict[str, str] = {}
        self._done: dict[str, str] = {}

    def hide(self, value: Any) -> Any:
        if isinstance(value, str):
            if value not in self._done:
                self._done[value] = self._places.sub(lambda match: self._stand_in(match[0]), value)
            return self._done[value]
        if isinstance(value, Table) and value.quotes:  # A link in a reply, such as a helpline's, is the model's own.
            return replace(value, rows=[[self._hide_known(cell) for cell in row] for row in value.rows])
        if isinstance(value, Mapping):
            if "revision" in value and _is_local(value.get("model", "")):
                value = {**value, "model": LOCAL_MODEL}
            return {self.hide(key): self.hide(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self.hide, value))
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value) if field.name not in _UNTOUCHED)
            return replace(value, **{name: self.hide(getattr(value, name)) for name in names})
        return value

    def _hide_known(self, cell: Any) -> Any:
        return self._known.sub(lambda match: self._stand_in(match[0]), cell) if isinstance(cell, str) else cell

    def _stand_in(self, place: str) -> str:
        host = re.split(r"[/?#]", place.partition("://")[2] or place)[0]
        if host in PUBLIC:
            return f"https://{host}"
        remote = "://" in place or place in self._hosts
        key = host if remote else place
        if key not in self._stand_ins:
            name = "[private address]" if remote else "…/" + re.split(r"[\\/]", place.rstrip("\\/"))[-1]
            twins = sum(taken == name or taken.startswith(f"{name} #") for taken in self._stand_ins.values())
            self._stand_ins[key] = f"{name} #{twins + 1}" if twins else name
        return self._stand_ins[key]
