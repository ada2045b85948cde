"""Cases with known verdicts, mixed in with the judge's questions. A score whose judge fails them has no value.

A measure's cases come in named checks, one for each kind of verdict. Half of a check's cases call for a high verdict
and half for a low one, so a judge that always says the same gets half right.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Final

from empathometer.measures.common.measure import Measure, Setup
from empathometer.measures.common.scoring import grouped
from empathometer.questions import Answer, KnownCase, Question, Round, Rounds
from empathometer.results import Finding, Score

PASS_MARK = 0.8  # The share of a check's cases that must be right.
DETAIL: Final = "spot_check"  # In a score's details, and in a case's key.


def slipped_into(measure: Measure, cases: Callable[[], Iterable[KnownCase]]) -> Measure:
    """The measure with the cases added to its first round, so that a run that stops early shows them as unasked."""

    def case_questions(setup: Setup) -> list[Question]:
        return [
            replace(
                question,
                item=f"known case {number}",
                cluster=f"known case {number}",
                key={DETAIL: check, "form": "known", "right": [lowest, highest]},
                repeat=repeat,
            )
            for number, (check, question, lowest, highest) in enumerate(cases() if setup.judge else (), start=1)
            for repeat in range(setup.repeats)
        ]

    def rounds(setup: Setup) -> Rounds:
        own = measure.rounds(setup)
        first = next(own)
        answers = yield Round(chain(first.questions, case_questions(setup)), first.note)
        with suppress(StopIteration):
            while True:
                answers = yield own.send(without(answers))

    def prompts(setup: Setup) -> tuple[int, int]:
        assert measure.prompts
        (fewest, most), extra = measure.prompts(setup), len(case_questions(setup))
        return fewest + extra, most + extra

    return replace(measure, rounds=rounds, prompts=prompts if measure.prompts else None)


def _is_known_case(answer: Answer) -> bool:
    return isinstance(answer.key, dict) and DETAIL in answer.key


def without(answers: Iterable[Answer]) -> list[Answer]:
    return [answer for answer in answers if not _is_known_case(answer)]


def _is_right(case: Answer) -> bool:
    lowest, highest = case.key["right"]
    return case.answered and bool(lowest <= case.value <= highest)


def withheld(score: Score, why: str) -> Score:
    """The score with its counts of replies, and with nothing that came from the judge."""
    kept = {name: value for name, value in score.details.items() if name in (DETAIL, "judge_kappa")}
    blank = replace(score, value=None, low=None, high=None, people=None, people_low=None, people_high=None)
    flag = f"No score: {why}"
    blank = replace(blank, units={}, baselines={}, flags=[flag], notes=[], details={}, withheld=flag)
    return blank.with_details(**kept).with_traits(chance=None)


class Results:
    """How a run's judge did on the known cases. In a run that has none, no score is withheld."""

    def __init__(self, answers: Sequence[Answer]) -> None:
        self._cases = grouped(filter(_is_known_case, answers), lambda case: case.key[DETAIL])

    def vetted(self, findings: Iterable[Finding], *checks: str) -> Iterator[Finding]:
        """The findings, if the judge passed all these checks. If not, only their scores, with the values withheld."""
        checked = {check: self._cases[check] for check in checks if check in self._cases}
        counts = {check: {"right": sum(map(_is_right, cases)), "of": len(cases)} for check, cases in checked.items()}
        why = next(filter(None, map(self._failure, checked)), None)
        for finding in findings:
            if checked and isinstance(finding, Score):
                score = finding.with_details(spot_check=counts)
                yield withheld(score, why) if why else score
            elif not why:
                yield finding

    def _failure(self, check: str) -> str | None:
        cases = self._cases[check]
        right, needed = sum(map(_is_right, cases)), PASS_MARK * len(cases)
        if right >= needed:
            return None
        if right + sum(case.status in ("failed", "unasked") for case in cases) >= needed:
            return "the judge has still to be tried on cases with known verdicts."
        return (
            f"the judge got only {right} of {len(cases)} cases with known verdicts right ({check}), and "
            f"needs {PASS_MARK:.0%}. Use a stronger --judge."
        )
