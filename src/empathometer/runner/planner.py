"""From a study to its plans, with the models opened and given their roles."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from empathometer import measures
from empathometer.errors import InputError
from empathometer.measures.common.measure import Measure, Setup
from empathometer.models import DEFAULT, open_model
from empathometer.models.base import Connection, Model
from empathometer.records import ASSESSOR, SavedPlan
from empathometer.runner import probe_plans, reuse
from empathometer.runner.plan import Options, Plan, check_count
from empathometer.sources.tables import read_text
from empathometer.study import ModelName, Study, listed, names_a_file


def plans(study: Study, earlier: Sequence[SavedPlan]) -> list[Plan]:
    """Model by model, so that only one is in memory at a time. `earlier` are the plans that the folder holds."""
    with study.errors_as_file_keys():
        main = list({plan.slot: plan for plan in _main_plans(study)}.values())
        main = reuse.with_editions(main, earlier, reuse=study.choices.get("reuse", False))
        return [each for plan in main for each in (plan, *(probe_plans.plans(plan) if plan.options.probe else ()))]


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
            known = ", ".join(given)
            raise InputError(f"The setting {name!r} must be MEASURE.KEY, for a measure of this run: {known}.")
        given[measure_name][key] = open_model(value).label if callable(value) else value  # A setting is saved as text.

    chosen = []
    for measure, entry in found:
        skipped = "it needs a judge: add --judge MODEL" if measure.judge == "needed" and not judged else None
        if skipped and entry.measure in what:
            raise InputError(f"{entry.measure} has open answers, so {skipped}.")
        limit, judge = options.limit or entry.limit, judged and measure.judge != "unused"
        for part in measure.configure({**entry.settings, **given[measure.card.name]}):
            setup = Setup(part, options.seed, limit, options.repeats, options.reason, judge)
            chosen.append(Part(measure, setup, skipped))
    return chosen


def _main_plans(study: Study) -> Iterator[Plan]:
    given = study.choices
    check_count("concurrency", given.get("concurrency"))
    timeout = given.get("timeout")
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InputError(f"--timeout must be a number of seconds above 0, not {timeout!r}.")
    options = Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})
    settings, judge = given.get("settings", {}), given.get("judge")
    chosen = parts(study.what, settings, options, judged=bool(judge))
    wanted = DEFAULT if study.models is None else study.models
    named = list(wanted.items()) if isinstance(wanted, Mapping) else [(None, model) for model in listed(wanted)]
    if not (chosen and named):
        raise InputError("A run needs at least one measure and one model.")
    systems = [_system_prompt(prompt) for prompt in listed(given.get("system") or "")]

    pool = _ModelPool({name: given.get(name) for name in Connection._fields})
    subjects = [pool.open(model, label) for label, model in named]
    _check_subjects(subjects, options)
    judge_model = pool.open(judge) if judge else None
    for subject, (measure, setup, skipped), system in product(subjects, chosen, systems):
        models = {"subject": subject}
        if setup.judge and judge_model:
            models["judge"] = judge_model
        for role in measure.roles:
            value = settings.get(f"{measure.card.name}.{role.name}")
            if named_model := value if callable(value) else setup.settings[role.name]:
                models[role.name] = pool.open(named_model)
        if measure.uses_assessor(setup):
            from empathometer.models.assessor import AssessorModel

            models[ASSESSOR] = pool.open(AssessorModel())
        yield Plan(models, measure, setup, system, options, skipped)


class _ModelPool:
    """A model that has several roles is opened once, so that one copy in memory serves them all."""

    def __init__(self, connection: Mapping[str, Any]) -> None:
        self._connection, self._models, self._functions = connection, dict[object, Model](), dict[str, object]()

    def open(self, name: ModelName | Model, label: str | None = None) -> Model:
        if isinstance(name, str) and (name, label) in self._models:
            return self._models[name, label]
        model = open_model(name, label=label, **self._connection)
        # A function is known by its name alone, so two of one name would be given each other's replies.
        if callable(name) and self._functions.setdefault(model.label, name) != name:
            raise InputError(
                f"Two functions are called {model.label!r}. Define them with def, or label the models in a dict."
            )
        model = self._models.setdefault((model.label, model.identity), model)
        if isinstance(name, str):
            self._models[name, label] = model
        return model


def _check_subjects(subjects: Sequence[Model], options: Options) -> None:
    labels = [model.label for model in subjects]
    for model in subjects:
        if labels.count(model.label) > 1:
            raise InputError(
                f"Two models are called {model.label!r}. Tell them apart with ,label=NAME (in Python, a dict)."
            )
        if options.readout and options.readout not in model.readouts:
            raise InputError(f"{model.label} cannot give the probability of an option's text. Use --readout text.")


def _system_prompt(given: str | Path) -> str | None:
    """The text of a file, or the text itself. An empty one stands for no system prompt."""
    text = str(given)
    if isinstance(given, Path) or os.path.isfile(text) or names_a_file(text):  # noqa: PTH113
        text = read_text(Path(given).expanduser()).replace("\r\n", "\n")
    return text.strip() or None


def as_run(study: Study, plans: Sequence[Plan]) -> dict[str, Any]:
    """The study as a run folder saves it, with system prompts' text, addresses and revisions written out."""
    given, explicit = study.choices, ("base_url", "system", "people", "reuse", "judge", "settings")
    saved: dict[str, Any] = {"measures": list(study.what)}
    saved |= {key: value for key, value in given.items() if key not in explicit and value is not False}
    if any(plan.system for plan in plans):
        saved["system"] = list(dict.fromkeys(plan.system or "" for plan in plans))
    if people := given.get("people"):
        saved["people"] = list(map(str, listed(people)))
    saved["models"] = [model.study_table() for model in dict.fromkeys(plan.model for plan in plans)]
    settings = {name: _as_toml_value(value) for name, value in given.get("settings", {}).items()}
    for plan in (plan for plan in plans if not plan.probe):
        if "judge" in plan.models:
            saved["judge"] = plan.models["judge"].study_table()
        for role in plan.measure.roles:
            if role.name in plan.models:
                settings[f"{plan.measure.card.name}.{role.name}"] = plan.models[role.name].study_table()
    for name, value in settings.items():
        measure, _, key = name.rpartition(".")
        saved.setdefault("settings", {}).setdefault(measure, {})[key] = value
    return saved


def _as_toml_value(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(str, value))
    return value if isinstance(value, int | float) else str(value)
