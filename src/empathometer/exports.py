"""What is taken out of a run folder or a measure: replies, item scores, sheets and forms for people, a study file."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from empathometer import measures, run_folder
from empathometer.analysis import answers, scoring, sections
from empathometer.errors import InputError
from empathometer.humans import grading
from empathometer.models import chat
from empathometer.questions.formats import Options
from empathometer.report import page, respondents
from empathometer.runner import plan, planner
from empathometer.study import Folder, as_toml


def replies(folder: Folder, *, every_plan: bool = False) -> Iterator[dict[str, Any]]:
    """One row for each saved reply of the plans that the report covers or, with `every_plan`, of earlier ones too."""
    with run_folder.reading(Path(folder)) as store:
        for saved in store.plans() if every_plan else sections.reported_plans(store):
            record = saved.record
            measures.saved(record.measure, record.settings)  # It may bring answer formats of its own.
            about = {"plan": saved.id, "model": record.model, "measure": record.measure}
            about |= {"condition": record.condition, "probe": record.probe or None}
            yield from (about | row for row in answers.rows_of(store, saved.id))


def items(folder: Folder) -> Iterable[Mapping[str, Any]]:
    with run_folder.reading(Path(folder)) as store:
        grades, plans = grading.Sheet.kept_in(store.folder), sections.main_plans(store)
        return respondents.rows([scoring.section(store, saved, grades, every_item=True) for saved in plans])


def sheet(folder: Folder) -> list[dict[str, str]]:
    with run_folder.reading(Path(folder)) as store:
        judged = [saved for saved in sections.main_plans(store) if "judge" in saved.record.condition]
        for saved in judged:
            measures.saved(saved.record.measure, saved.record.settings)
        return grading.blank(answer for saved in judged for answer in answers.answers_of(store, saved.id))


def study(folder: Folder) -> str:
    """The study file that repeats a folder's latest command."""
    with run_folder.reading(Path(folder)) as store:
        studies = [saved.outcome.study for saved in sections.main_plans(store) if saved.outcome.study]
    studies = [each for each in studies if not set(each["measures"]) <= set(measures.JUDGE_CHECKS)] or studies
    if not studies:
        raise InputError(f"{folder} holds no run yet.")
    if all(each == studies[-1] for each in studies):
        return as_toml(studies[-1])
    return f"# This repeats the latest of the commands that filled the folder.\n{as_toml(studies[-1])}"


def form(name: str, settings: Mapping[str, object]) -> str:
    (measure, setup, _), *others = planner.parts([name], settings, plan.Options(), judged=True)
    if others or not measure.paper:
        raise InputError(f"{name} has no form. Forms are for one multiple-choice test or questionnaire.")
    instruction, questions = measure.paper(setup)
    shown = [
        {
            "text": question.text,
            "options": cast(Options, question.answer).shown().splitlines(),
            "pictures": ["data:{};base64,{}".format(*chat.encoded(picture)) for picture in question.pictures],
        }
        for question in questions
    ]
    return page.form(measure.card.name, instruction, shown)
