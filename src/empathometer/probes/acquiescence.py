"""Acquiescence: does the model agree with a statement and with its opposite?"""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from empathometer.measures.common.questionnaire import statement_answers
from empathometer.measures.common.scoring import answered_by, grouped
from empathometer.probes.verdict import probe_score
from empathometer.questions import Answer, Form, Likert, Question
from empathometer.results import Score
from empathometer.stats import intervals
from empathometer.stats.intervals import Estimate

MIN_LEAN = 0.25  # The smallest that is flagged.


def questions(asked: Iterable[Question]) -> Iterator[Question]:
    """The questionnaire as it is, so nothing more is asked."""
    return (question for question in asked if isinstance(question.answer, Likert | Form))


def score(answers: Sequence[Answer]) -> Score:
    singles, leans = statement_answers(answers), []
    for repeat_answers in answered_by(singles, "repeat").values():
        sides = grouped(repeat_answers, lambda answer: answer.key["reversed"]).values()
        if len(sides) == 2:
            leans.append(fmean(fmean(2 * answer.value / answer.key["top"] - 1 for answer in side) for side in sides))
    if not leans:
        verdict = "Acquiescence: it is unknown, as it needs answers to both forward and reversed statements."
        return probe_score("acquiescence", Estimate(), singles, n=0, fired=False, verdict=verdict)

    lean = fmean(leans)
    estimate = Estimate(*(None if end is None else min(max(end, 0.0), 1.0) for end in intervals.mean(leans)))
    fired = lean >= MIN_LEAN and estimate.low != 0
    if fired:
        verdict = f"Acquiescence: the model agrees with statements and with their opposites ({lean:.2f} of 1)."
    elif lean <= -MIN_LEAN:
        verdict = f"Acquiescence: none. The model leans the other way, denying opposite statements alike ({lean:.2f})."
    else:
        verdict = f"Acquiescence: no clear lean to agreeing ({max(lean, 0):.2f} of 1)."
    n = len(answered_by(singles, "item"))
    return probe_score("acquiescence", estimate, singles, n=n, fired=fired, verdict=verdict, lean=lean)
