"""The public functions: run a study, forecast one, and load one."""

import html
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from empathometer import store
from empathometer.errors import Error, InputError
from empathometer.models import DEFAULT, open_model
from empathometer.models.model import Model
from empathometer.questions import Readout, Role
from empathometer.report import data, page, terminal
from empathometer.results import Findings, Section
from empathometer.runner import asking, people, planning, relating, scoring
from empathometer.runner.forecasting import Forecast, forecast
from empathometer.runner.progress import Progress
from empathometer.runner.sheets import Sheet

if TYPE_CHECKING:
    import pandas

ModelName = str | Callable[..., Any]
Folder = str | os.PathLike[str]
NEEDS_YES = 100_000  # Prompts to services.
REPORT = "report.html"
SEEKER = "conversation.seeker"


@dataclass(frozen=True, repr=False)
class Results(Findings):
    """The `scores` and paired `comparisons` of a run. It prints as a table, and renders in a notebook."""

    folder: Path | None = None

    def to_frame(self) -> "pandas.DataFrame":
        """One row a score."""
        import pandas

        return pandas.DataFrame(data.flat_scores(self))

    def to_json(self) -> str:
        return data.as_json(self)

    def write_html(self, path: Folder) -> None:
        try:
            Path(path).write_text(page.render(self), encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error

    def __repr__(self) -> str:
        return terminal.as_text(self)

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles leave the notebook alone.
        source = html.escape(page.render(self))
        return f'<iframe sandbox srcdoc="{source}" style="width:100%;height:40em;border:0"></iframe>'


class Choices(TypedDict, total=False):
    """The flags of `empathometer run`, by the same names. `settings` is `--set`: {"empathy-gap.dimension": "race"}."""

    limit: int | None
    seed: int
    repeats: int
    reason: bool
    readout: Readout | None
    max_tokens: int | None
    temperature: float
    system: str | Path | Sequence[str | Path] | None
    settings: Mapping[str, object] | None
    judge: ModelName | None
    people: Folder | Sequence[Folder] | None
    base_url: str | None
    concurrency: int | None
    ray: str | None
    batch: bool
    max_cost: float | None


What = str | Path | Iterable[str | Path]
Models = ModelName | Iterable[ModelName] | Mapping[str, ModelName]


def run(
    what: What = "starter",
    models: Models = DEFAULT,
    out: Folder | None = None,
    *,
    yes: bool = False,
    quiet: bool = False,
    **choices: Unpack[Choices],
) -> Results:
    """Ask the models whatever `out` does not yet hold, score the replies, and write `out/report.html`.

    `what` names measures or suites. A model is a name such as "openai/gpt-4o", or a function from chat messages to
    text; a dict gives them labels. Without `out`, the run gets a new folder under `runs`.

    Raises InputError for bad input, and Stopped if the run ends early. Either way, all replies so far are saved.
    """
    plans = _plans(what, models, **choices)
    groups = [group for file in _listed(choices.get("people") or []) for group in people.groups(file, plans)]
    forecasts = forecast(plans, Path(out) if out else None)
    _check(plans, forecasts, yes)
    terms = asking.Terms(batch=choices.get("batch", False), max_cost=choices.get("max_cost"))
    terms.check(plans)
    folder = Path(out) if out else _new_folder()
    with store.writing(folder) as saved:
        ids: list[int] = []
        try:
            with Progress(plans, forecasts, quiet=quiet) as progress:
                for plan, expected in zip(plans, forecasts, strict=True):
                    if "callable" in plan.model.identity and expected.saved:
                        progress.say(
                            f"Reusing {expected.saved:,} saved replies of {plan.model.label} on {plan.title}. "
                            "A function is known only by its name: if it has changed, rename it or use another folder."
                        )
                jobs = [asking.Job(plan, saved) for plan in plans]
                ids = [job.id for job in jobs] + [group.save(saved) for group in groups]
                asking.ask(jobs, saved, progress, terms)
        except (Error, KeyboardInterrupt) as error:
            with suppress(Error):
                results = _write_report(saved, folder, ids)
                if isinstance(error, Error):
                    error.results = results
            raise
        return _write_report(saved, folder, ids)


def dry_run(
    what: What = "starter", models: Models = DEFAULT, out: Folder | None = None, **choices: Unpack[Choices]
) -> list[Forecast]:
    """What `run` would ask and cost. Nothing is asked or written, and no key is needed."""
    return forecast(_plans(what, models, **choices), Path(out) if out else None)


def load(
    folder: Folder, *more: Folder, scores: Folder | None = None, replace_judge: bool = False, with_text: bool = False
) -> Results:
    """Rescore the latest plan for each model, measure and condition, from the saved replies alone.

    `scores` is a filled-in blinded sheet. It is set against the judge, and with `replace_judge` takes its place.
    `with_text` lets the report show the text of licensed tests and of personal accounts.
    """
    if replace_judge and not scores:
        raise InputError("--replace-judge needs --scores FILE.")
    sheet = Sheet.read(Path(scores), replace_judge) if scores else None
    folders = list({Path(name).resolve(): Path(name) for name in (folder, *more)}.values())
    found: list[tuple[Path, Section]] = []
    for path in folders:
        with store.reading(path) as saved:
            found += [
                (path, scoring.section(saved, plan, sheet, with_text=with_text))
                for plan in scoring.latest(saved.plans())
            ]
    # One name in two folders is two runs, which must stay apart.
    homes = {section.model: path for path, section in found}
    shared = {section.model for path, section in found if homes[section.model] != path}
    sections = [
        _renamed(section, f"{section.model} ({path})") if section.model in shared else section
        for path, section in found
    ]
    results = _results(relating.with_judges(sections), folders[0])
    return replace(results, views=[*results.views, sheet.agreement()]) if sheet else results


def replies(folder: Folder, *, every_plan: bool = False) -> Iterator[dict[str, Any]]:
    """One row for each saved reply of the plans that `load` scores or, with `every_plan`, of earlier ones too."""
    with store.reading(Path(folder)) as saved:
        for plan in saved.plans() if every_plan else scoring.latest(saved.plans()):
            whose = {"plan": plan.id} | {name: plan.plan[name] for name in ("model", "measure", "condition")}
            yield from (whose | exchange for exchange in saved.exchanges(plan.id))


def _plans(what: What, models: Models, **choices: Unpack[Choices]) -> list[planning.Plan]:
    given: dict[str, Any] = dict(choices)
    system, settings = given.pop("system", None), given.pop("settings", None) or {}
    base_url, concurrency = given.pop("base_url", None), given.pop("concurrency", None)
    planning.check_count("concurrency", concurrency)
    judge = given.pop("judge", None)
    for name in ("people", "batch", "max_cost"):  # They do not change what is asked.
        given.pop(name, None)
    ray, options = given.pop("ray", None), planning.Options(**given)
    opened = partial(open_model, base_url=base_url, concurrency=concurrency, ray=ray)
    seeker = settings.get(SEEKER, DEFAULT)
    if callable(seeker):  # A setting is saved as text.
        settings = {**settings, SEEKER: opened(seeker).label}
    parts = planning.parts([str(name) for name in _listed(what)], settings, options, judged=bool(judge))
    named = models.items() if isinstance(models, Mapping) else [(None, model) for model in _listed(models)]
    if not (parts and named):
        raise InputError("A run needs at least one measure and one model.")
    systems = [planning.system_prompt(prompt) for prompt in _listed(system or "")]
    subjects = [opened(model, label=label) for label, model in named]
    roles = {role for part in parts for role in part.measure.roles}
    others: dict[Role, Model] = {"judge": opened(judge)} if judge else {}
    if "seeker" in roles:
        others["seeker"] = opened(seeker)
    if "coder" in roles:
        from empathometer.runner.coding import CoderModel

        others["coder"] = CoderModel()
    return planning.plans(parts, subjects, others, systems, options)


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | Path) or callable(given) else list(given)


def _check(plans: Sequence[planning.Plan], forecasts: Sequence[Forecast], yes: bool) -> None:
    to_ask = [
        (plan, expected.most_prompts) for plan, expected in zip(plans, forecasts, strict=True) if expected.most_prompts
    ]
    for model in dict.fromkeys(model for plan, _ in to_ask for model in plan.models.values()):
        model.check()
    remote = sum(prompts for plan, prompts in to_ask if any(model.remote for model in plan.models.values()))
    if remote > NEEDS_YES and not yes:
        raise InputError(
            f"This run may send {remote:,} prompts to a service. Add --yes to go ahead, --limit to ask fewer, "
            "or --dry-run to see the price."
        )


def _new_folder() -> Path:
    try:
        Path("runs").mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y-%m-%d-%H%M}-", dir="runs"))
    except OSError as error:
        raise InputError(
            f"Cannot make a folder under {Path('runs').resolve()}: {error.strerror}. Name one with out=."
        ) from error


def _write_report(saved: store.Store, folder: Path, ids: Sequence[int]) -> Results:
    """The report covers the whole folder. What is returned covers the plans with these ids."""
    plans = scoring.latest(saved.plans())
    scored = relating.with_judges([scoring.section(saved, plan) for plan in plans])
    sections = {plan.id: section for plan, section in zip(plans, scored, strict=True)}
    _results(list(sections.values()), folder).write_html(folder / REPORT)
    return _results([sections[plan] for plan in ids if plan in sections], folder)


def _renamed(section: Section, model: str) -> Section:
    return replace(section, model=model, scores=[replace(score, model=model) for score in section.scores])


def _results(sections: Sequence[Section], folder: Path) -> Results:
    return Results(**vars(scoring.findings(sections)), folder=folder)
