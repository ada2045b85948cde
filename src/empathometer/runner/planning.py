"""From what the user asked for to plans: one for each model, measure and condition."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from empathometer import measures
from empathometer.errors import InputError, unknown
from empathometer.measures.measure import Measure, Setup
from empathometer.models.digests import TextRequest
from empathometer.models.model import Model
from empathometer.questions import Question, Readout, Request, Role
from empathometer.sources.tables import read_text
from empathometer.study import names_a_file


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
    models: Mapping[Role, Model]
    measure: Measure
    setup: Setup
    system: str | None
    options: Options
    skipped: str | None = None
    probe: Probe | None = None
    edition: int = 0  # See reuse.py.

    @property
    def model(self) -> Model:
        return self.models["subject"]

    @property
    def readout(self) -> Readout:
        whole = self.setup.settings.get("whole") == "yes"  # A whole questionnaire is answered in writing.
        return "text" if whole else self.measure.readout or self.options.readout or self.model.readouts[0]

    @property
    def title(self) -> str:
        words = [self.measure.card.name, *map(str, self.measure.departures(self.setup.settings, "facet").values())]
        return " ".join(words) + " (probes)" * bool(self.probe)

    @cached_property
    def condition(self) -> dict[str, Any]:
        samples = self.readout == "text" or self.options.reason
        asked = {
            "system": self.system,
            "reason": self.options.reason,
            "temperature": samples and self.options.temperature,
        }
        asked |= {role: model.label for role, model in self.models.items() if role in ("judge", "seeker")}
        return {name: value for name, value in asked.items() if value} | self.measure.departures(
            self.setup.settings, "condition"
        )

    @property
    def slot(self) -> str:
        if self.probe:
            return f"{self.probe.of.slot}/{self.probe.name}"
        facets = self.measure.departures(self.setup.settings, "facet")
        return json.dumps(
            [self.model.label, self.measure.card.name, self.readout, self.condition, facets], sort_keys=True
        )

    @cached_property
    def record(self) -> dict[str, Any]:
        """All that is needed to score the plan again and to say how it was run. A digest ties a plan to its probes."""
        record = {
            "model": self.model.label,
            "measure": self.measure.card.name,
            "measure_version": self.measure.card.version,
            "readout": self.readout,
            "condition": self.condition,
            "settings": self.setup.settings,
            "seed": self.setup.seed,
            "limit": self.setup.limit,
            "repeats": self.setup.repeats,
            "max_tokens": self.options.max_tokens or self.model.max_tokens,
            "temperature": self.options.temperature,
            "identities": {role: model.identity for role, model in self.models.items()},
            "data": [source.root for source in self.measure.sources_for(self.setup.settings)],
            "files": {
                path: hashlib.sha256(Path(path).read_bytes()).hexdigest()
                for path in self.setup.settings.values()
                if isinstance(path, str) and os.path.isfile(path)  # noqa: PTH113
            },
            "empathometer": version("empathometer"),
        }
        if self.edition:
            record["edition"] = self.edition
        if self.probe:
            return record | {"probe": self.probe.name, "probe_of": self.probe.of.record["probed"]}
        digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:16]
        return record | ({"probed": digest} if self.options.probe else {})

    def request(self, question: Question) -> Request:
        model, options, subject = self.models[question.role], self.options, question.role == "subject"
        messages = question.messages(self.system if subject else None)
        readout = (self.readout if subject else model.readouts[0]) if question.answer.permitted else "text"
        reason, temperature = subject and options.reason, float(options.temperature if subject else 0)
        max_tokens = options.max_tokens or question.max_tokens or model.max_tokens

        lead_in = question.answer.lead_in if readout == "probability" else None
        pictures = [hashlib.sha256(picture).hexdigest() for picture in question.pictures]

        def id_under(limit: int) -> bytes:
            # Probabilities are not sampled, so they are the same for every repeat, seed and temperature.
            sampling = [limit, temperature, options.seed, question.repeat] if readout == "text" or reason else None
            whole = [model.identity, messages, pictures, question.answer.json, readout, lead_in, reason, sampling]
            digest = hashlib.sha256(json.dumps(whole).encode()).digest()[:16]
            if model.pinned or not self.edition:
                return digest
            # The first bytes are the request's seed, which stays the same in every edition.
            return digest[:4] + hashlib.sha256(digest + str(self.edition).encode()).digest()[:12]

        fields = (id_under(max_tokens), messages, question.answer, readout, reason, max_tokens, temperature)
        if readout == "text":
            return TextRequest(*fields, question.pictures, id_under=id_under)
        return Request(*fields, question.pictures)


def system_prompt(given: str | Path) -> str | None:
    """The text of a file, or the text itself. An empty one stands for no system prompt."""
    text = str(given)
    if isinstance(given, Path) or os.path.isfile(text) or names_a_file(text):  # noqa: PTH113
        text = read_text(Path(given).expanduser()).replace("\r\n", "\n")
    return text.strip() or None


class Part(NamedTuple):
    """A measure with one set of settings, or the reason why a suite must leave it out."""

    measure: Measure
    setup: Setup
    skipped: str | None = None


def parts(what: Sequence[str], settings: Mapping[str, object], options: Options, *, judged: bool) -> list[Part]:
    found = [(measures.find(entry.measure), entry) for entry in measures.entries(what)]
    given: dict[str, dict[str, object]] = {measure.card.name: {} for measure, _ in found}
    if len({(measure.card.name, entry.measure) for measure, entry in found}) > len(given):
        raise InputError("Two tests have the same name. A file's name is its test's name, so rename one.")
    for name, value in settings.items():
        measure_name, _, key = name.rpartition(".")
        if measure_name not in given:
            raise InputError(
                f"The setting {name!r} must be MEASURE.KEY, for a measure of this run: {', '.join(given)}."
            )
        given[measure_name][key] = value

    chosen = []
    for measure, entry in found:
        skipped = "it needs a judge: add --judge MODEL" if measure.judge == "needed" and not judged else None
        if skipped and entry.measure in what:
            raise InputError(f"{entry.measure} has open answers, so {skipped}.")
        limit, judge = options.limit or entry.limit, judged and measure.judge != "unused"
        for part in measure.configure({**entry.settings, **given[measure.card.name]}):
            chosen.append(
                Part(measure, Setup(part, options.seed, limit, options.repeats, options.reason, judge), skipped)
            )
    return chosen


def plans(
    parts: Sequence[Part],
    models: Sequence[Model],
    others: Mapping[Role, Model],
    systems: Sequence[str | None],
    options: Options,
) -> list[Plan]:
    """Model by model, so that only one subject is in memory at a time. `others` fill the other roles."""
    labels = [model.label for model in models]
    for model in models:
        if labels.count(model.label) > 1:
            raise InputError(
                f"Two models are called {model.label!r}. Tell them apart with ,label=NAME (in Python, a dict)."
            )
        if options.readout and options.readout not in model.readouts:
            raise InputError(f"{model.label} cannot give the probability of an option's text. Use --readout text.")
    every = {}
    for model, (measure, setup, skipped), system in product(models, parts, systems):
        roles: dict[Role, Model] = {"subject": model}
        for role, other in others.items():
            if role in measure.roles_for(setup) or (role == "judge" and setup.judge):
                twins = (
                    each for each in roles.values() if (each.label, each.identity) == (other.label, other.identity)
                )
                roles[role] = next(twins, other)  # One copy in memory serves both.
        plan = Plan(roles, measure, setup, system, options, skipped)
        every[plan.slot] = plan
    return list(every.values())
