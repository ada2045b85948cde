"""What surrounds a run: forms and sheets for people, fresh scenarios, and published studies' own answers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from empathometer import measures, store
from empathometer.api import Results
from empathometer.errors import InputError
from empathometer.measures import eq_bench, released
from empathometer.models import chat, open_model
from empathometer.questions.formats import Options
from empathometer.report import page, respondents
from empathometer.results import Section
from empathometer.runner import generating, planning, scoring, sections, sheets
from empathometer.study import as_toml

SCENARIO_TOKENS = 1024


def form(name: str, settings: Mapping[str, object]) -> str:
    (measure, setup, _), *others = planning.parts([name], settings, planning.Options(), judged=True)
    if others or not measure.paper:
        raise InputError(f"{name} has no form. Forms are for one multiple-choice test or questionnaire.")
    instruction, questions = measure.paper(setup)
    items = [
        {
            "text": question.text,
            "options": cast(Options, question.answer).shown().splitlines(),
            "pictures": ["data:{};base64,{}".format(*chat.encoded(picture)) for picture in question.pictures],
        }
        for question in questions
    ]
    return page.form(measure.card.name, instruction, items)


def sheet(folder: str) -> list[dict[str, str]]:
    with store.reading(Path(folder)) as saved:
        judged = [plan for plan in sections.main_plans(saved) if "judge" in plan.plan["condition"]]
        return sheets.blank(answer for plan in judged for answer in saved.answers(plan.id))


def items(folder: str) -> Iterable[Mapping[str, Any]]:
    with store.reading(Path(folder)) as saved:
        grades = sheets.Sheet.kept_in(saved.folder)
        return respondents.rows(
            [scoring.section(saved, plan, grades, every_item=True) for plan in sections.main_plans(saved)]
        )


def study(folder: str) -> str:
    """The study file that repeats a folder's latest command."""
    with store.reading(Path(folder)) as saved:
        studies = [plan.outcome["study"] for plan in sections.main_plans(saved) if "study" in plan.outcome]
    studies = [each for each in studies if not set(each["measures"]) <= set(measures.CHECKS)] or studies
    if not studies:
        raise InputError(f"{folder} holds no run yet.")
    several = any(each != studies[-1] for each in studies)
    return "# This repeats the latest of the commands that filled the folder.\n" * several + as_toml(studies[-1])


def generate(
    file: Path,
    number: int,
    model: str,
    *,
    base_url: str | None,
    concurrency: int | None,
    max_tokens: int | None,
    seed: int,
    temperature: float,
) -> tuple[int, Counter[str]]:
    if number < 1:
        raise InputError(f"-n must be 1 or more, not {number}.")
    planning.check_count("concurrency", concurrency)
    options = planning.Options(seed=seed, temperature=temperature, max_tokens=max_tokens or SCENARIO_TOKENS)
    return generating.generate(open_model(model, base_url=base_url, concurrency=concurrency), number, file, options)


def reproduce(study: str) -> Results:
    runs = {score.model: [score] for score in eq_bench.released()} if study == "eq-bench" else released.runs()
    found = [
        Section(
            model=model,
            card=measures.find(study).card,
            readout="text",
            condition={},
            record={"measure": study},
            scores=[replace(score, model=model, measure=study, readout="text") for score in scores],
            views=[],
            non_answers=[],
            notes=[],
            skipped=None,
            finished=True,
        )
        for model, scores in runs.items()
    ]
    return Results(found, comparisons=[], notes=[])
