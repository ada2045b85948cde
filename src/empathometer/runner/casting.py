"""From a study to its plans: the models are opened and given their roles."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from empathometer.errors import InputError
from empathometer.models import DEFAULT, open_model
from empathometer.models.model import Model, Spec
from empathometer.questions import Role
from empathometer.runner import planning, probing, reuse
from empathometer.runner.planning import Options, Plan
from empathometer.store import SavedPlan
from empathometer.study import SEEKER, ModelName, Study, listed


def plans(study: Study, earlier: Sequence[SavedPlan]) -> list[Plan]:
    """`earlier` are the plans that the run folder already holds."""
    with study.blamed():
        main = reuse.with_editions(_main_plans(study), earlier, reuse=study.choices.get("reuse", False))
        return [each for plan in main for each in (plan, *(probing.plans(plan) if plan.options.probe else ()))]


def _subjects(study: Study) -> list[tuple[str | None, ModelName]]:
    if isinstance(study.models, Mapping):
        return list(study.models.items())
    return [(None, model) for model in listed(DEFAULT if study.models is None else study.models)]


def _main_plans(study: Study) -> list[Plan]:
    given = study.choices
    planning.check_count("concurrency", given.get("concurrency"))
    if (timeout := given.get("timeout")) is not None and not (
        isinstance(timeout, int | float) and 0 < timeout < math.inf
    ):
        raise InputError(f"--timeout must be a number of seconds above 0, not {timeout!r}.")
    options = Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})
    opened = partial(
        open_model,
        base_url=given.get("base_url"),
        concurrency=given.get("concurrency"),
        timeout=timeout,
        ray=given.get("ray"),
    )
    settings, judge = dict(given.get("settings", {})), given.get("judge")
    seeker = settings.get(SEEKER, DEFAULT)
    if callable(seeker):  # A setting is saved as text.
        settings[SEEKER] = opened(seeker).label
    parts = planning.parts(study.what, settings, options, judged=bool(judge))
    if not (parts and _subjects(study)):
        raise InputError("A run needs at least one measure and one model.")
    systems = [planning.system_prompt(prompt) for prompt in listed(given.get("system") or "")]

    _check_names([*_subjects(study), (None, judge), (None, seeker)])
    subjects = [opened(model, label=label) for label, model in _subjects(study)]
    roles = {role for part in parts for role in part.measure.roles_for(part.setup)}
    others: dict[Role, Model] = {"judge": opened(judge)} if judge else {}
    if "seeker" in roles:
        others["seeker"] = opened(seeker)
    if "coder" in roles:
        from empathometer.runner.assessing import AssessorModel

        others["coder"] = AssessorModel()
    return planning.plans(parts, subjects, others, systems, options)


def _check_names(cast: Sequence[tuple[str | None, object]]) -> None:
    """A function is known by its name alone, so two of one name would be given each other's replies."""
    known: dict[str, object] = {}
    for label, function in cast:
        if (
            callable(function)
            and known.setdefault(name := open_model(function, label=label).label, function) != function
        ):
            raise InputError(f"Two functions are called {name!r}. Define them with def, or label the models in a dict.")


def as_run(study: Study, plans: Sequence[Plan]) -> dict[str, Any]:
    """The study with all that the moment decided made explicit: prompts' text, addresses and revisions."""
    given = {key: value for key, value in study.choices.items() if key not in ("base_url", "system", "people", "reuse")}
    cast = {role: model for plan in plans for role, model in plan.models.items()}
    subjects = dict.fromkeys(plan.model for plan in plans)
    saved: dict[str, Any] = {"measures": list(study.what)}
    saved |= {key: value for key, value in given.items() if key not in ("judge", "settings") and value is not False}
    if any(plan.system for plan in plans):
        saved["system"] = list(dict.fromkeys(plan.system or "" for plan in plans))
    if people := study.choices.get("people"):
        saved["people"] = list(map(str, listed(people)))
    saved["models"] = [_table(name, model) for (_, name), model in zip(_subjects(study), subjects, strict=True)]
    if "judge" in cast:
        saved["judge"] = _table(given["judge"], cast["judge"])
    settings = {name: _plain(value) for name, value in given.get("settings", {}).items()}
    if "seeker" in cast:
        settings[SEEKER] = _table(given.get("settings", {}).get(SEEKER, DEFAULT), cast["seeker"])
    for name, value in settings.items():
        measure, _, key = name.rpartition(".")
        saved.setdefault("settings", {}).setdefault(measure, {})[key] = value
    return saved


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(str, value))
    return value if isinstance(value, int | float) else str(value)


def _table(name: ModelName, model: Model) -> dict[str, Any]:
    if not isinstance(name, str):
        return {"function": model.label}
    spec = Spec.parse(name)
    table = {"name": f"{spec.provider}/{spec.name}", **spec.options}
    if model.label != table["name"]:
        table["label"] = model.label
    if spec.provider == "hf" and model.identity["model"] == table["name"]:
        table |= {key: model.identity[key] for key in ("revision", "dtype")}
    if model.remote and not getattr(model, "at_home", False):
        table["base_url"] = model.identity["address"]
        if getattr(model, "key", ""):
            table["key_env"] = getattr(model, "key_env", "")
    return table
