"""Redact what findings reveal of the user's machine: folders become "…", and private addresses a placeholder."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from empathometer.records import Identity, Outcome
from empathometer.results import Findings, Line, Section

PUBLIC = ("api.openai.com", "api.anthropic.com", "generativelanguage.googleapis.com", "openrouter.ai")
LOCAL_MODEL = "a local folder"
_ADDRESS = r"\b[a-z][a-z0-9+]{1,10}://[^\s,\"'<>)]*[^\s,\"'<>).:;]"
_PRIVATE_HOST = (
    r"(?:\d{1,3}(?:\.\d{1,3}){3}|localhost|\[[\da-f:]{3,45}\]"
    r"|[\w.-]{1,200}\.(?:internal|intranet|local|localdomain|lan|corp|private|test|svc|arpa))"
)
# A host with no scheme: a private one, one with a port, or one that a library's error names as such.
_HOST = (
    rf"(?<![\w.@-])(?:{_PRIVATE_HOST}(?::\d{{2,5}})?|[a-z][\w.-]{{1,200}}:\d{{3,5}})(?![\w-]|\.\w)"
    r"|(?:(?<=host=')|(?<=host ')|(?<=host \")|(?<=resolve '))[\w.-]{1,200}"
)
_ROOT = r"(?:/|~/|[A-Za-z]:[\\/]|\\\\)"
_NAME = r"[^\s\\/\"'(),]"
_PATH = (
    rf"(?<=[\"']){_ROOT}[^\"'\n]{{0,500}}[\\/][^\"'\n]{{1,255}}(?=[\"'])"  # In quotes, it may have spaces.
    rf"|(?<![^\s(\"'=\[`:]){_ROOT}(?:{_NAME}+(?: {_NAME}+){{0,2}}[\\/]+)+{_NAME}*[^\s\\/\"'(),.:;]"
)
# These hold this project's own words, or nothing that is shown.
_UNTOUCHED = ("card", "units", "details", "item_scores", "checksums", "cells", "traits")


def shareable(findings: Findings) -> Findings:
    sections = [_without_quotes(section) for section in findings.sections]
    whole = Findings(sections, findings.comparisons, findings.notes, findings.views)
    redacted: Findings = _Redactor(sections).redact(whole)
    return redacted


def _without_quotes(section: Section) -> Section:
    if not section.withheld:
        return section
    views = [view for view in section.views if not getattr(view, "quotes", False)]
    has_errors = any(score.replies.get("failed") or score.replies.get("refused") for score in section.scores)
    if section.notes and (has_errors or not section.finished):
        return replace(section, views=views, notes=["The back end's messages are left out, as they can quote items."])
    return replace(section, views=views)


def _paths(section: Section) -> Iterator[str]:
    """Text that may be a path. It is taken from the record, as no pattern can tell where one with spaces ends."""
    record = section.record
    yield from (value for key, value in record.settings.items() if key not in section.jobs and isinstance(value, str))
    yield section.model.removeprefix(record.model).removeprefix(" (").removesuffix(")")
    for role, identity in record.identities.items():
        label = record.model if role == "subject" else section.condition.get(role, "")
        if _is_local(identity.model) and label.startswith("hf/"):
            yield label.removeprefix("hf/").partition(",")[0]


def _is_local(model: str) -> bool:
    return bool(re.match(f"hf/{_ROOT}", model))


class _Redactor:
    """Replaces paths and addresses. No two get the same placeholder, or two models would look like one.

    A back end's message keeps no address but a provider's. Elsewhere a public link, such as a helpline's, stays.
    """

    def __init__(self, sections: list[Section]) -> None:
        identities = [each for section in sections for each in section.record.identities.values()]
        addresses = [urlsplit(each.address) for each in identities if each.address]
        self._hosts = {address.netloc for address in addresses} - set(PUBLIC)
        self._hosts |= {host for address in addresses if "." in (host := address.hostname or "")} - set(PUBLIC)
        paths = {path for section in sections for path in _paths(section) if re.search(r"[\\/].*[^\\/]", path)}
        known = [re.escape(place) for place in sorted(paths | self._hosts, key=len, reverse=True)]
        self._paths = paths
        self._places = re.compile("|".join([_ADDRESS, *known, f"(?P<path>{_PATH})", _HOST]))
        self._placeholders: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._text = cache(self._redact_text)

    def redact(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value, True)
        if isinstance(value, Section):
            value = replace(value, notes=[self._text(note, False) for note in value.notes])
        if isinstance(value, Outcome):  # A study is never shown.
            value = replace(value, skipped=value.skipped and self._text(value.skipped, False), study={})
        if isinstance(value, Identity) and _is_local(value.model):
            value = replace(value, model=LOCAL_MODEL)
        if isinstance(value, Mapping):
            if "revision" in value and _is_local(value.get("model", "")):
                value = {**value, "model": LOCAL_MODEL}
            return {self.redact(key): self.redact(each) for key, each in value.items()}
        if isinstance(value, Line):
            return value._replace(text=self.redact(value.text))
        if isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self.redact, value))
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value) if field.name not in _UNTOUCHED)
            return replace(value, **{name: self.redact(getattr(value, name)) for name in names})
        return value

    def _redact_text(self, text: str, keep_public_links: bool) -> str:
        def placeholder(match: re.Match[str]) -> str:
            place = match[0]
            if match["path"] or place in self._paths:
                return self._numbered(place, "…/" + re.split(r"[\\/]", place.rstrip("\\/"))[-1])
            host = re.split(r"[/?#]", place.partition("://")[2] or place)[0]
            if host in PUBLIC:
                return f"https://{host}"
            is_public = "://" in place and "." in host and host not in self._hosts and not re.search(f"{_HOST}|@", host)
            return place if is_public and keep_public_links else self._numbered(host, "[private address]")

        return self._places.sub(placeholder, text)

    def _numbered(self, place: str, name: str) -> str:
        if place not in self._placeholders:
            self._uses[name] += 1
            self._placeholders[place] = f"{name} #{self._uses[name]}" if self._uses[name] > 1 else name
        return self._placeholders[place]
