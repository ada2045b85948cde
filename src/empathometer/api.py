"""The public functions: run a study, estimate its cost, and load its results."""

import html
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from empathometer import measures, run_folder
from empathometer.analysis import scoring, sections
from empathometer.errors import Error, InputError, unknown
from empathometer.humans import groups
from empathometer.humans.grading import Sheet
from empathometer.records import PlanRecord
from empathometer.report import data, page, terminal
from empathometer.results import Findings, Section
from empathometer.runner import default_folder, planner, reuse
from empathometer.runner.estimate import CostEstimate, estimate_costs, total
from empathometer.runner.job import Job
from empathometer.runner.plan import Plan
from empathometer.runner.progress import Progress
from empathometer.runner.run import BillingOptions, ask, note_study
from empathometer.store import Store
from empathometer.study import Choices, Folder, Models, Study, What, listed

if TYPE_CHECKING:
    import pandas

MAX_PROMPTS_WITHOUT_YES = 100_000  # To services.
REPORT = "report.html"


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
        data.write_text(path, page.render(self))

    def __repr__(self) -> str:
        return terminal.captured(lambda out: terminal.show(self, out))

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles leave the notebook alone.
        source = html.escape(page.render(self, framed=True))
        return f'<iframe sandbox srcdoc="{source}" style="width:100%;height:40em;border:0"></iframe>'


def run(
    what: What = "starter",
    models: Models | None = None,
    out: Folder | None = None,
    *,
    yes: bool = False,
    quiet: bool = False,
    **choices: Unpack[Choices],
) -> Results:
    """Ask the models, score their replies, and write `out/report.html`. An interrupted run in `out` is resumed.

    `what` names measures, suites or a study file. A model is a name such as "openai/gpt-5.5", or a function from chat
    messages to text; a dict gives them labels. Without `out`, the run gets a new folder under `runs`.

    Raises InputError for bad input, and Stopped if the run ends early. Either way, all replies so far are saved.
    """
    study = Study.of(what, models, out, choices)
    out = Path(study.out) if study.out else None
    earlier = run_folder.plans_in(out)
    plans = planner.plans(study, earlier)
    people = groups.read(listed(study.choices.get("people", [])), [plan.record for plan in plans if not plan.probe])
    billing = _billing(study, plans)
    estimates = estimate_costs(plans, out)
    _check_before_asking(plans, estimates, yes)
    folder, progress = out or _new_folder(), Progress(plans, estimates, quiet=quiet)
    with ExitStack() as stack:
        aside = None
        if default_folder.holds_other_work(folder, earlier, plans, people):
            aside = stack.enter_context(default_folder.moved_aside(folder, earlier[-1].started))
            progress.say(default_folder.notice(folder, aside, earlier))
        saved = stack.enter_context(run_folder.writing(folder))
        if aside:
            saved.borrow_from(aside / run_folder.FILE)
        ids: list[int] = []
        try:
            with progress:
                for notice in (*reuse.notices(plans, estimates, earlier), *groups.refresh_earlier(people, saved)):
                    progress.say(notice)
                jobs = [Job(plan, saved) for plan in plans]
                ids = [job.id for job in jobs] + [group.save(saved) for group in people]
                note_study(saved, ids, planner.as_run(study, plans))
                ask(jobs, saved, progress, billing)
        except (Error, KeyboardInterrupt) as error:
            with suppress(Error):
                results = _write_report(saved, folder, ids)
                if isinstance(error, Error):
                    error.results = results
            raise
        return _write_report(saved, folder, ids)


def dry_run(
    what: What = "starter", models: Models | None = None, out: Folder | None = None, **choices: Unpack[Choices]
) -> list[CostEstimate]:
    """What `run` would ask and cost. Nothing is asked or written, and no key is needed."""
    study = Study.of(what, models, out, choices)
    folder = Path(study.out) if study.out else None
    plans = planner.plans(study, run_folder.plans_in(folder))
    estimates = estimate_costs(plans, folder, batch=_billing(study, plans).batch)
    # A plan's probes are one line.
    lines = groupby(
        zip(plans, estimates, strict=True), lambda pair: (pair[0].probe and pair[0].probe.of.slot) or id(pair[0])
    )
    return [total([each for _, each in line]) for _, line in lines]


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
        with run_folder.reading(path) as saved:
            scored = sections.scored(saved, sheet, with_text=with_text)
            found += [(path, section) for section in scored.values()]
    # One name in two folders is two runs, which must stay apart.
    folder_of = {section.model: path for path, section in found}
    shared = {section.model for path, section in found if folder_of[section.model] != path}
    named = [
        _renamed(section, f"{section.model} ({path})") if section.model in shared else section
        for path, section in found
    ]
    results = _results(sections.related(named), folders[0])
    return replace(results, views=[*results.views, sheet.agreement()]) if sheet else results


def keep_grades(folders: Sequence[Folder], scores: Folder, *, replace_judge: bool) -> None:
    """Have later reports of these folders use a sheet's grades in the judge's place, or no longer do so."""
    for folder in map(Path, folders):
        Sheet.read(Path(scores), replace_judge).keep_in(folder, [plan.id for plan in run_folder.plans_in(folder)])


def reproduce(name: str | None) -> Results:
    """Rescore the answers that a measure's authors published. The default is the first measure that has any."""
    known = [each for each in measures.names() if measures.find(each).released]
    if name and name not in known:
        raise unknown("study", name, known)
    measure = measures.find(name or known[0])
    assert measure.released
    found = []
    for model, scores in measure.released().items():
        record = PlanRecord(model=model, measure=measure.card.name)
        own = scoring.scores_among(scores, record, measure)
        found.append(Section(model=model, card=measure.card, record=record, scores=own))
    return Results(found, comparisons=[], notes=[])


def _billing(study: Study, plans: Sequence[Plan]) -> BillingOptions:
    billing = BillingOptions(batch=study.choices.get("batch", False), max_cost=study.choices.get("max_cost"))
    with study.errors_as_file_keys():
        billing.check(plans)
    return billing


def _check_before_asking(plans: Sequence[Plan], estimates: Sequence[CostEstimate], yes: bool) -> None:
    to_ask = [(plan, each.most_prompts) for plan, each in zip(plans, estimates, strict=True) if each.most_prompts]
    for model in dict.fromkeys(model for plan, _ in to_ask for model in plan.models.values()):
        model.check()
    remote = sum(prompts for plan, prompts in to_ask if any(model.remote for model in plan.models.values()))
    if remote > MAX_PROMPTS_WITHOUT_YES and not yes:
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


def _write_report(saved: Store, folder: Path, ids: Sequence[int]) -> Results:
    """The report covers the whole folder. What is returned covers the plans with these ids."""
    by_id = sections.of_folder(saved)
    _results(list(by_id.values()), folder).write_html(folder / REPORT)
    if any(plan.id not in by_id for plan in sections.main_plans(saved, ids)):  # The report shows an older run.
        by_id = sections.of_folder(saved, ids)
    return _results([by_id[plan] for plan in ids if plan in by_id], folder)


def _renamed(section: Section, model: str) -> Section:
    return replace(section, model=model, scores=[replace(score, model=model) for score in section.scores])


def _results(found: Sequence[Section], folder: Path) -> Results:
    return Results(**vars(sections.findings(found)), folder=folder)
