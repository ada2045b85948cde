"""Likert questionnaires: how statements are put, and how answers become totals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from empathometer.measures.measure import Setup
from empathometer.measures.scoring import grouped, scored
from empathometer.questions import Answer, Likert, Question
from empathometer.results import ENOUGH, Score
from empathometer.stats import intervals, ranks

DIRECT = "Reply with one of these answers and nothing else."
REASONED = 'Think it through step by step, then end with a line of the form "Answer: <your answer>".'
FLAT = 0.25  # Steps of the scale. Mean answers under the probability readout are never exactly equal.


@dataclass(frozen=True)
class Statement:
    id: str
    text: str
    labels: Sequence[str]
    reversed: bool
    facet: str | None = None


def questions(instruction: str, statements: Sequence[Statement], setup: Setup) -> Iterator[Question]:
    """A limit never cuts a questionnaire."""
    for repeat in range(setup.repeats):
        for statement in statements:
            answer = Likert(statement.labels)
            yield Question(
                item=statement.id,
                text=f"{instruction}\n\n{statement.text}\n\n{answer.shown()}\n\n{REASONED if setup.reason else DIRECT}",
                answer=answer,
                key={"reversed": statement.reversed, "top": len(statement.labels) - 1},
                cluster=statement.id,
                facet=statement.facet,
                repeat=repeat,
            )


def _keyed(answer: Answer) -> float:
    return float(answer.key["top"] - answer.value if answer.key["reversed"] else answer.value)


def total(
    name: str, answers: Sequence[Answer], norms: Mapping[int, int] | None = None, facet: str | None = None
) -> Score:
    """The mean total over administrations. `norms` counts the people who reached each total.

    A missing item is never a zero: with 80% of the items answered the total is prorated, and with fewer there is none.
    """
    tops = {answer.item: answer.key["top"] for answer in answers}
    highest, needed = sum(tops.values()), math.ceil(ENOUGH * len(tops) - intervals.TINY)
    answered = [answer for answer in answers if answer.answered]
    sittings = [given for given in grouped(answered, lambda answer: answer.repeat).values() if len(given) >= needed]
    totals = [highest * sum(map(_keyed, given)) / sum(tops[answer.item] for answer in given) for given in sittings]
    estimate = intervals.mean(totals).within(0, highest)

    flags, notes = [], []
    if not totals:
        flags.append(f"There is no total: it needs {needed} of the {len(tops)} items, and a non-answer is not a zero.")
    elif estimate.low is None:
        notes.append(
            "No interval: the items are fixed, so it needs administrations that differ "
            "(--repeats with --readout text and a --temperature above 0)."
        )
    if totals and len(answered) < len(answers):
        notes.append("Unanswered items are filled with the mean of the answered ones, never with zero.")
    if totals and len(tops) > 1 and all(_flat(given) for given in sittings):
        flags.append("The model gave much the same answer to every statement, so the total reflects the key alone.")

    details: dict[str, object] = {"totals": totals}
    people = [score for score, count in (norms or {}).items() for _ in range(count)]
    if people and totals:
        standing = ranks.standing(totals, people)
        details["among_people"] = standing._asdict() | {"below": standing.below._asdict()}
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
