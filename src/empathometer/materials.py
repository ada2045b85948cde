"""What surrounds a run: forms and sheets for people, fresh scenarios, and published studies' own answers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from empathometer import measures, store
from empathometer.api import Results
from empathometer.errors import InputError
from empathometer.measures import eq_bench, released
from empathometer.models import chat, open_model
from empathometer.questions.formats import Options
from empathometer.report import page
from empathometer.results import Section
from empathometer.runner import generating, planning, scoring, sheets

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
        judged = [plan for plan in scoring.latest(saved.plans()) if "judge" in plan.plan["condition"]]
        return sheets.blank(answer for plan in judged for answer in saved.answers(plan.id))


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
    sections = [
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
    return Results(sections, comparisons=[], notes=[])
