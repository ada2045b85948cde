"""Add to each judged score its judge's agreement with people, or say that the judge failed or is unchecked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from empathometer.measures import JUDGE_CHECKS
from empathometer.measures.common import spot_checks
from empathometer.measures.common.communication import RATED
from empathometer.measures.judge_checks.controls_check import MARKS
from empathometer.measures.judge_checks.ratings_check import MIN_ITEMS
from empathometer.results import MIN_COVERAGE, Score, Section

POOR_KAPPA = 0.4
HOW_TO_CHECK = "Run `empathometer check-judge -m JUDGE` with the same -o."


class _Status(NamedTuple):
    """A judge that is neither `trusted` nor `failed` is unchecked."""

    sentence: str
    trusted: bool = False
    figures: dict[str, Any] | None = None
    failed: bool = False


def with_judges(sections: Sequence[Section]) -> list[Section]:
    """A check counts only if it ran as a judge is run: with the current prompts, and no system prompt or reasoning."""
    checks = {
        (section.record.subject, section.card.name, score.score, score.facet): score
        for section in sections
        if section.card.name in JUDGE_CHECKS
        and not section.condition
        and section.record.measure_version == section.card.version
        for score in section.scores
        if score.value is not None
    }

    def statuses(section: Section, score: Score) -> Iterator[_Status]:
        judge, verdicts = section.record.identities["judge"], score.details.get(spot_checks.DETAIL, {})
        if dimension := score.details.get(RATED):
            yield _on_ratings(dimension, checks.get((judge, "ratings-check", "kappa", dimension)))
        if section.card.name == "strange-stories":
            yield _on_stories(checks.get((judge, "judge-check", "kappa", None)))
        for name in (name for name, mark in MARKS.items() if mark.verdict in verdicts):
            check = checks.get((judge, "controls-check", name, None))
            if check and check.details["verdict"] == "fail":
                yield _Status(f"The judge failed on the controls: {name} is {check.value:.0%}.", failed=True)
        if "empathy" in verdicts:
            found = [check for (who, name, *_), check in checks.items() if (who, name) == (judge, "empathy-check")]
            yield _on_empathy(found)

    def annotated(section: Section) -> Section:
        scores = [reduce(_with_status, statuses(section, score), score) for score in section.scores]
        lost = any(new.value is None and old.value is not None for old, new in zip(section.scores, scores, strict=True))
        return replace(section, scores=scores, views=[] if lost else section.views)

    return [annotated(section) if "judge" in section.condition else section for section in sections]


def _with_status(score: Score, status: _Status) -> Score:
    if status.figures:
        score = score.with_details(judge_kappa=status.figures)
    if spot_checks.DETAIL in score.details:  # A run from before there were such cases keeps its values.
        if status.failed:
            return spot_checks.withheld(score, status.sentence[0].lower() + status.sentence[1:])
        if score.value is None:
            return score
    if not status.trusted:
        return replace(score, flags=[*score.flags, status.sentence])
    # A measure's many minor rows would each repeat the sentence.
    return replace(score, notes=[*score.notes, status.sentence]) if score.headline or not score.facet else score


def _on_stories(check: Score | None) -> _Status:
    if check is None or check.value is None:
        return _Status(f"The judge is unchecked against people. {HOW_TO_CHECK}")
    sentence = f"The judge's weighted kappa with people is {_with_interval(check)}, on {check.n} answers."
    if check.value < POOR_KAPPA or check.coverage < MIN_COVERAGE:
        return _Status(f"{sentence} That is too weak to rely on.", figures=_figures(check), failed=True)
    return _Status(sentence, trusted=True, figures=_figures(check))


def _on_ratings(dimension: str, check: Score | None) -> _Status:
    if check is None:
        return _Status(f"The judge is unchecked against experts. {HOW_TO_CHECK}")
    figures, verdict = {**_figures(check), **check.details, "experts": check.people}, check.details["verdict"]
    if verdict == "undecided":
        sentence = f"The judge is as good as unchecked on {dimension}: it rated only {check.n} of the experts' items."
        return _Status(sentence, figures=figures)
    return _Status(
        f"The judge {'passed' if verdict == 'pass' else 'failed'} its check on {dimension}: its kappa is "
        f"{check.details['single_experts']:z.2f} with single experts, who reach {check.people:.2f} with each other, "
        f"and {_with_interval(check)} with their median.",
        trusted=verdict == "pass",
        figures=figures,
        failed=verdict == "fail",
    )


def _on_empathy(checks: Sequence[Score]) -> _Status:
    if not checks:
        return _Status(f"The judge's ratings of empathy are unchecked against people. {HOW_TO_CHECK}")
    figures = " and ".join(f"{_with_interval(check)} on {check.facet}" for check in checks)
    sentence = f"The judge's ratings of empathy follow experts' at a rank correlation of {figures}."
    if any((check.low or 0) > 0 for check in checks):
        return _Status(sentence, trusted=True)
    return _Status(f"{sentence} That is not reliably above zero.", failed=all(check.n >= MIN_ITEMS for check in checks))


def _with_interval(check: Score) -> str:
    return f"{check.value:z.2f} ({check.low:z.2f} to {check.high:z.2f})"


def _figures(check: Score) -> dict[str, Any]:
    return {"value": check.value, "low": check.low, "high": check.high, "n": check.n}
