"""What a run folder says of each plan: who was asked what, and how it went. Each record is saved as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple, Self, TypedDict

ASSESSOR = "coder"  # The assessor's role, by the name that run folders know it.
_SAVED_AS = {"model": "model", "function": "callable", "assessor": ASSESSOR} | {
    name: name for name in ("address", "revision", "dtype")
}


@dataclass(frozen=True, kw_only=True)
class Identity:
    """All that can change a model's replies, and never a key. It has a `model`, a `function` or an `assessor`."""

    model: str = ""  # As PROVIDER/NAME.
    function: str = ""
    assessor: int = 0  # Its version.
    address: str = ""
    revision: str = ""
    dtype: str = ""
    options: Mapping[str, str] = field(default_factory=dict, hash=False)

    @cached_property
    def json(self) -> dict[str, Any]:
        """It is part of each request's digest, so its names and their order are fixed."""
        return {saved: value for name, saved in _SAVED_AS.items() if (value := getattr(self, name))} | {**self.options}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        options = dict(saved)
        return cls(**{name: options.pop(key) for name, key in _SAVED_AS.items() if key in options}, options=options)

    def __str__(self) -> str:
        return " ".join(map(str, self.json.values()))


@dataclass(frozen=True, kw_only=True)
class PlanRecord:
    """One model on one measure under one condition: all that is needed to score it again and say how it was run."""

    model: str  # Its label.
    measure: str
    measure_version: int = 1
    readout: str = "text"
    condition: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    limit: int | None = None
    repeats: int = 1
    max_tokens: int | None = None
    temperature: float = 0
    identities: Mapping[str, Identity] = field(default_factory=dict)  # By role.
    data: Sequence[str] = ()  # Published folders.
    files: Mapping[str, str] = field(default_factory=dict)  # The SHA-256 of the user's files, by path.
    empathometer: str = ""  # The version.
    edition: int = 0  # See runner/reuse.py.
    people: int = 0  # How many, if people answered and not a model.
    probed: str = ""  # A digest that ties the plan to its probes.
    probe: str = ""  # A probe's name.
    probe_of: str = ""  # That digest, in a probe's plan.

    @property
    def json(self) -> dict[str, Any]:
        optional = ("edition", "people", "probed", "probe", "probe_of")
        saved = {name: value for name, value in vars(self).items() if value or name not in optional}
        return saved | {"identities": {role: identity.json for role, identity in self.identities.items()}}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        identities = {role: Identity.from_json(identity) for role, identity in saved["identities"].items()}
        return cls(**{**saved, "identities": identities})

    @property
    def subject(self) -> Identity:
        return self.identities.get("subject", Identity())


class ModelFacts(TypedDict, total=False):
    """What is known of a model once it has run. A back end may add more."""

    parameters: float | None
    device: str
    libraries: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    finished: bool = False  # Every question was put.
    stopped: bool = False  # The command ended in an error, or on Ctrl-C.
    skipped: str | None = None  # Why nothing was asked.
    capped: bool = False  # --max-cost did not pay for all of it.
    cut: int | None = None  # The limit that --max-cost paid for.
    study: Mapping[str, Any] = field(default_factory=dict)  # The command, as a study file.
    lineage: str | None = None  # A random id that a folder shares with its copies.
    models: Mapping[str, ModelFacts] = field(default_factory=dict)  # By role.
    spent: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # By role.

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{each.name: saved[each.name] for each in fields(cls) if each.name in saved})


class SavedPlan(NamedTuple):
    """Plans with the same `slot` are versions of one thing, of which the latest is reported."""

    id: int
    slot: str
    record: PlanRecord
    started: str
    outcome: Outcome
