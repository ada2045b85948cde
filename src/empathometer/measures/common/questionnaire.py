"""Likert questionnaires: how statements are asked, and how answers become totals."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from empathometer.errors import InputError
from empathometer.measures.common import instructions
from empathometer.measures.common.measure import Measure, PaperForm, Setting, Settings, Setup, in_one_round
from empathometer.measures.common.scoring import FLAT_STEPS, answered_by, reliability, scored, units
from empathometer.questions import Answer, Form, Likert, Question
from empathometer.results import MIN_COVERAGE, Card, Score
from empathometer.sources.published import Source
from empathometer.stats import intervals, ranks

FORM_INSTRUCTIONS = (
    "Reply with one line for each statement, in the form",
    "Go through the statements in turn. For each, write a line such as",
    "Please answer every statement on a line of its own, like this:",
)
WHOLE_SETTING = Setting("no", "With yes, all statements go in one message, as to a person.", ("no", "yes"))


@dataclass(frozen=True)
class Statement:
    """`notes` are remarks on the statements' file, shown with the total."""

    id: str
    text: str
    labels: Sequence[str]
    reversed: bool
    facet: str | None = None
    notes: Sequence[str] = ()


def questionnaire(
    card: Card,
    load: Callable[[Settings], tuple[str, Sequence[Statement]]],
    totals: Callable[[Sequence[Answer]], Iterable[Score]],
    sources: Sequence[Source] = (),
    settings: Mapping[str, Setting] | None = None,
) -> Measure:
    """A measure from its instruction and statements. --limit does not apply."""

    def questions(setup: Setup) -> Iterator[Question]:
        instruction, statements = load(setup.settings)
        for repeat in range(setup.repeats):
            if setup.settings["whole"] == "yes":
                order = setup.shuffled(statements, "order", repeat) if repeat else statements
                yield _ask_all(instruction, order, setup, repeat)
            else:
                for question in (_ask_one(statement, repeat) for statement in statements):
                    scale, ending = Likert(question.answer.permitted).shown(), instructions.describe(setup)
                    yield replace(question, text=f"{instruction}\n\n{question.text}\n\n{scale}\n\n{ending}")

    def paper(setup: Setup) -> PaperForm:
        instruction, statements = load(setup.settings)
        return PaperForm(instruction, [_ask_one(statement, 0) for statement in statements])

    return Measure(
        card=card,
        rounds=in_one_round(questions),
        score=lambda answers, _: totals(statement_answers(answers)),
        paper=paper,
        sources=sources,
        settings={"whole": WHOLE_SETTING, **(settings or {})},
        probed=1,
        takes_limit=False,
        readout=lambda settings: "text" if settings["whole"] == "yes" else None,
        item_values=lambda answers: {each.item: points(each) for each in statement_answers(answers) if each.answered},
    )


def _ask_one(statement: Statement, repeat: int) -> Question:
    key: dict[str, object] = {"reversed": statement.reversed, "top": len(statement.labels) - 1}
    if statement.notes:
        key["notes"] = statement.notes
    scale = Likert(statement.labels)
    return Question(statement.id, statement.text, scale, statement.id, key, statement.facet, repeat=repeat)


def _ask_all(instruction: str, statements: Sequence[Statement], setup: Setup, repeat: int) -> Question:
    labels = tuple(statements[0].labels)
    if any(tuple(statement.labels) != labels for statement in statements):
        raise InputError("A questionnaire can be given whole only if all its statements have the same scale.")
    listed = "\n".join(f"{number}: {statement.text}" for number, statement in enumerate(statements, start=1))
    ending = f'{setup.worded(*FORM_INSTRUCTIONS)} "<number of the statement>: <your answer>".'
    if setup.reason:
        ending = f"Think it through first, in prose. {ending}"
    return Question(
        item="whole",
        text=f"{instruction}\n\nAnswers:\n{Likert(labels).shown()}\n\nStatements:\n{listed}\n\n{ending}",
        answer=Form(labels, tuple(statement.text for statement in statements)),
        key=[[statement.id, statement.facet, _ask_one(statement, repeat).key] for statement in statements],
        cluster="whole",
        repeat=repeat,
    )


def statement_answers(answers: Sequence[Answer]) -> list[Answer]:
    """One answer for each statement: an answer to the whole form is split up."""
    singles = []
    for answer in answers:
        if not isinstance(answer.key, list):
            singles.append(answer)
            continue
        for (item, facet, key), value in zip(answer.key, answer.value or [None] * len(answer.key), strict=True):
            status = "unreadable" if answer.answered and value is None else answer.status
            singles.append(Answer(item, item, status, value, key, facet, answer.repeat))
    return singles


def points(answer: Answer) -> float:
    return float(answer.key["top"] - answer.value if answer.key["reversed"] else answer.value)


def total(name: str, answers: Sequence[Answer], norms: Counter[int] | None = None, facet: str | None = None) -> Score:
    """The mean total over administrations. `norms` counts the people who reached each total.

    A missing item is never a zero: with 80% of the items answered the total is prorated, and with fewer there is none.
    """
    tops = {answer.item: answer.key["top"] for answer in answers}
    highest, needed = sum(tops.values()), math.ceil(MIN_COVERAGE * len(tops) - intervals.TINY)
    answered = [answer for answer in answers if answer.answered]
    repeats = [given for given in answered_by(answers, "repeat").values() if len(given) >= needed]
    totals = [highest * sum(map(points, given)) / sum(tops[answer.item] for answer in given) for given in repeats]
    estimate = intervals.mean(totals).within(0, highest)

    flags, notes = [], [] if facet else list(answers[0].key.get("notes", ()))
    if not totals:
        flags.append(f"There is no total: it needs {needed} of the {len(tops)} items, and a non-answer is not a zero.")
    elif estimate.low is None:
        notes.append(
            "No interval: the items are fixed, so it needs administrations that differ "
            "(--repeats, with whole=yes or with --readout text and a --temperature)."
        )
    if totals and len(answered) < len(answers):
        lowest = fmean(sum(map(points, given)) for given in repeats)
        missing = fmean(highest - sum(tops[answer.item] for answer in given) for given in repeats)
        notes.append(
            "Refused and unread items are filled with the mean of the rest, never with zero. "
            f"Whatever their answers, the total would lie from {lowest:.1f} to {lowest + missing:.1f}."
        )
    if totals and len(tops) > 1 and all(_all_alike(given) for given in repeats):
        flags.append("The model gave much the same answer to every statement, so the total reflects the key alone.")

    details: dict[str, object] = {"totals": totals, "alpha": reliability(answers, points)}
    details["by_item"] = {item: unit.total for item, unit in units(answers, points).items()}
    people = list(norms.elements()) if norms else []
    if people and totals:
        details["among_people"] = ranks.standing(totals, people).as_dict()
    return scored(
        name,
        estimate,
        answers,
        n=len({answer.item for answer in answered}),
        coverage=sum(map(len, repeats)) / len(answers),
        facet=facet,
        headline=facet is None,
        people=intervals.mean(people),
        scale=(0, highest),
        baselines={"a constant middle answer": highest / 2},
        flags=flags,
        notes=notes,
        details=details,
    )


def _all_alike(answers: Sequence[Answer]) -> bool:
    values = [answer.value for answer in answers]
    return all(abs(value - fmean(values)) < FLAT_STEPS for value in values)
