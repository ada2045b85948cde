"""A plan: one model on one measure under one condition."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from empathometer.errors import InputError, unknown
from empathometer.measures.common.measure import Measure, Setup
from empathometer.models import requests
from empathometer.models.base import Model
from empathometer.questions import Question, Readout, Request
from empathometer.records import ASSESSOR, PlanRecord


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices that apply to every measure of a command."""

    limit: int | None = None
    seed: int = 0
    repeats: int = 1
    reason: bool = False
    readout: Readout | None = None
    max_tokens: int | None = None
    temperature: float = 0
    probe: bool = False

    def __post_init__(self) -> None:
        for name in ("limit", "repeats", "max_tokens"):
            check_count(name, getattr(self, name))
        if not 0 <= self.temperature <= 2:
            raise InputError(f"--temperature must be from 0 to 2, not {self.temperature}.")
        if self.readout not in (None, "text", "probability"):
            raise unknown("readout", str(self.readout), ("text", "probability"))


def check_count(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, int) and value >= 1):
        raise InputError(f"--{name.replace('_', '-')} must be a whole number of 1 or more, not {value!r}.")


class Probe(NamedTuple):
    name: str
    of: "Plan"


@dataclass(frozen=True)
class Plan:
    models: Mapping[str, Model]  # By role.
    measure: Measure
    setup: Setup
    system: str | None
    options: Options
    skipped: str | None = None  # Why a suite must leave it out.
    probe: Probe | None = None
    edition: int = 0  # See reuse.py.

    @property
    def model(self) -> Model:
        return self.models["subject"]

    @property
    def readout(self) -> Readout:
        return self.measure.readout(self.setup.settings) or self.options.readout or self.model.readouts[0]

    @property
    def _facets(self) -> dict[str, Any]:
        return self.measure.non_default_settings(self.setup.settings, "facet")

    @property
    def title(self) -> str:
        title = " ".join([self.measure.card.name, *map(str, self._facets.values())])
        return f"{title} (probes)" if self.probe else title

    @cached_property
    def condition(self) -> dict[str, Any]:
        asked: dict[str, Any] = {"system": self.system, "reason": self.options.reason}
        if self.readout == "text" or self.options.reason:
            asked["temperature"] = self.options.temperature
        asked |= {role: model.label for role, model in self.models.items() if role not in ("subject", ASSESSOR)}
        settings = self.measure.non_default_settings(self.setup.settings, "condition")
        return {name: value for name, value in asked.items() if value} | settings

    @property
    def slot(self) -> str:
        """A later plan replaces an earlier one that has the same."""
        if self.probe:
            return f"{self.probe.of.slot}/{self.probe.name}"
        parts = [self.model.label, self.measure.card.name, self.readout, self.condition, self._facets]
        return json.dumps(parts, sort_keys=True)

    @cached_property
    def record(self) -> PlanRecord:
        settings = self.setup.settings
        files = [path for path in self.measure.users_files(settings).values() if Path(path).is_file()]
        record = PlanRecord(
            model=self.model.label,
            measure=self.measure.card.name,
            measure_version=self.measure.card.version,
            readout=self.readout,
            condition=self.condition,
            settings=settings,
            seed=self.setup.seed,
            limit=self.setup.limit,
            repeats=self.setup.repeats,
            max_tokens=self.options.max_tokens or self.model.max_tokens,
            temperature=self.options.temperature,
            identities={role: model.identity for role, model in self.models.items()},
            data=[source.root for source in self.measure.sources_for(settings)],
            files={path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in files},
            empathometer=version("empathometer"),
            edition=self.edition,
        )
        if self.probe:
            return replace(record, probe=self.probe.name, probe_of=self.probe.of.record.probed)
        digest = hashlib.sha256(json.dumps(record.json, sort_keys=True).encode()).hexdigest()[:16]
        return replace(record, probed=digest) if self.options.probe else record

    @cached_property
    def _manners(self) -> tuple[requests.Manner, requests.Manner]:
        """The subject's, and the other roles'."""
        options = self.options
        others = requests.Manner(max_tokens=options.max_tokens, seed=options.seed, edition=self.edition)
        subject = others._replace(system=self.system, readout=self.readout)
        return subject._replace(reason=options.reason, temperature=options.temperature), others

    def request(self, question: Question) -> Request:
        subject, others = self._manners
        return requests.request_for(
            question, self.models[question.role], subject if question.role == "subject" else others
        )
