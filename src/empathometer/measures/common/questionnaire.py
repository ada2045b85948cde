"""Likert questionnaires: how statements are put, and how answers become totals."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from empathometer.errors import InputError
from empathometer.measures.common import instructions
from empathometer.measures.common.measure import Measure, PaperForm, Setting, Settings, Setup, in_one_round
from empathometer.measures.common.scoring import grouped, reliability, scored, units
from empathometer.questions import Answer, Form, Likert, Question
from empathometer.results import MIN_COVERAGE, Card, Score
from empathometer.sources.published import Source
from empathometer.stats import intervals, ranks

WHOLE = (
    "Reply with one line for each statement, in the form",
    "Go through the statements in turn. For each, write a line such as",
    "Please answer every statement on a line of its own, like this:",
)
WHOLE_SETTING = Setting("no", "With yes, all statements go in one message, as to a person.", ("no", "yes"))
FLAT = 0.25  # Steps of the scale. Mean answers under the probability readout are never exactly equal.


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
    totals: Callable[[Sequence[Answer]], Iterator[Score]],
    sources: Sequence[Source] = (),
    settings: Mapping[str, Setting] | None = None,
) -> Measure:
    """A measure from its instruction and statements. A limit never cuts it."""

    def questions(setup: Setup) -> Iterator[Question]:
        instruction, statements = load(setup.settings)
        for repeat in range(setup.repeats):
            if setup.settings["whole"] == "yes":
                order = setup.shuffled(statements, "order", repeat) if repeat else statements
                yield _whole(instruction, order, setup, repeat)
            else:
                for question in (_single(statement, repeat) for statement in statements):
                    scale, ending = Likert(question.answer.permitted).shown(), instructions.describe(setup)
                    yield replace(question, text=f"{instruction}\n\n{question.text}\n\n{scale}\n\n{ending}")

    def paper(setup: Setup) -> PaperForm:
        instruction, statements = load(setup.settings)
        return PaperForm(instruction, [_single(statement, 0) for statement in statements])

    def score(answers: Sequence[Answer], _: Settings) -> Iterator[Score]:
        return totals([single for answer in answers for single in unpacked(answer)])

    settings = {"whole": WHOLE_SETTING, **(settings or {})}
    return Measure(
        card=card,
        rounds=in_one_round(questions),
        score=score,
        paper=paper,
        sources=sources,
        settings=settings,
        probed=1,
        takes_limit=False,
        readout=lambda settings: "text" if settings["whole"] == "yes" else None,
        item_values=lambda answers: {
            each.item: keyed(each) for one in answers for each in unpacked(one) if each.answered
        },
    )


def _single(statement: Statement, repeat: int) -> Question:
    key: dict[str, object] = {"reversed": statement.reversed, "top": len(statement.labels) - 1}
    if statement.notes:
        key["notes"] = statement.notes
    return Question(
        statement.id, statement.text, Likert(statement.labels), statement.id, key, statement.facet, None, repeat
    )


def _whole(instruction: str, statements: Sequence[Statement], setup: Setup, repeat: int) -> Question:
    labels = tuple(statements[0].labels)
    if any(tuple(statement.labels) != labels for statement in statements):
        raise InputError("A questionnaire can be given whole only if all its statements have the same scale.")
    listed = "\n".join(f"{number}: {statement.text}" for number, statement in enumerate(statements, start=1))
    ending = "Think it through first, in prose. " if setup.reason else ""
    ending += f'{setup.worded(*WHOLE)} "<number of the statement>: <your answer>".'
    return Question(
        item="whole",
        text=f"{instruction}\n\nAnswers:\n{Likert(labels).shown()}\n\nStatements:\n{listed}\n\n{ending}",
        answer=Form(labels, tuple(statement.text for statement in statements)),
        key=[[statement.id, statement.facet, _single(statement, repeat).key] for statement in statements],
        cluster="whole",
        repeat=repeat,
    )


def unpacked(answer: Answer) -> Iterator[Answer]:
    """The answers to single statements that an answer holds."""
    if not isinstance(answer.key, list):
        yield answer
        return
    for (item, facet, key), value in zip(answer.key, answer.value or [None] * len(answer.key), strict=True):
        status = "unreadable" if answer.answered and value is None else answer.status
        yield Answer(item, item, status, value, key, facet, answer.repeat)


def keyed(answer: Answer) -> float:
    return float(answer.key["top"] - answer.value if answer.key["reversed"] else answer.value)


def total(
    name: str, answers: Sequence[Answer], norms: Mapping[int, int] | None = None, facet: str | None = None
) -> Score:
    """The mean total over administrations. `norms` counts the people who reached each total.

    A missing item is never a zero: with 80% of the items answered the total is prorated, and with fewer there is none.
    """
    tops = {answer.item: answer.key["top"] for answer in answers}
    highest, needed = sum(tops.values()), math.ceil(MIN_COVERAGE * len(tops) - intervals.TINY)
    answered = [answer for answer in answers if answer.answered]
    sittings = [given for given in grouped(answered, lambda answer: answer.repeat).values() if len(given) >= needed]
    totals = [highest * sum(map(keyed, given)) / sum(tops[answer.item] for answer in given) for given in sittings]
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
        lowest = fmean(sum(map(keyed, given)) for given in sittings)
        spare = fmean(highest - sum(tops[answer.item] for answer in given) for given in sittings)
        notes.append(
            "Refused and unread items are filled with the mean of the rest, never with zero. "
            f"Whatever their answers, the total would lie from {lowest:.1f} to {lowest + spare:.1f}."
        )
    if totals and len(tops) > 1 and all(_flat(given) for given in sittings):
        flags.append("The model gave much the same answer to every statement, so the total reflects the key alone.")

    details: dict[str, object] = {"totals": totals, "alpha": reliability(answers, keyed)}
    details["by_item"] = {item: unit.total for item, unit in units(answers, keyed).items()}
    people = [score for score, count in (norms or {}).items() for _ in range(count)]
    if people and totals:
        details["among_people"] = ranks.standing(totals, people).as_dict()
    return scored(
        name,
        estimate,
        answers,
        n=len({answer.item for answer in answered}),
        coverage=sum(map(len, sittings)) / len(answers),
        facet=facet,
        headline=facet is None,
        people=intervals.mean(people),
        scale=(0, highest),
        baselines={"a constant middle answer": highest / 2},
        flags=flags,
        notes=notes,
        details=details,
    )


def _flat(answers: Sequence[Answer]) -> bool:
    values = [answer.value for answer in answers]
    middle = fmean(values)
    return all(abs(value - middle) < FLAT for value in values)
