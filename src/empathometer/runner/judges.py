"""A judged score stands beside its judge's agreement with people, or says that the judge failed or is unchecked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from empathometer.measures import CHECKS
from empathometer.measures.communication import RATED
from empathometer.results import ENOUGH, Score, Section

POOR_KAPPA = 0.4
HOW_TO_CHECK = "Run `empathometer check-judge -m JUDGE` with the same -o."


class _Standing(NamedTuple):
    sentence: str
    trusted: bool = False
    figures: dict[str, Any] | None = None


def with_judges(sections: Sequence[Section]) -> list[Section]:
    """Only a check that asked as a judge is asked will do: no system prompt or reasoning, and today's prompts."""
    checks = {
        (_who(section, "subject"), section.card.name, score.facet): score
        for section in sections
        if section.card.name in CHECKS
        and not section.condition
        and section.record["measure_version"] == section.card.version
        for score in section.scores
        if score.value is not None
    }

    def annotated(section: Section, score: Score) -> Score:
        judge = _who(section, "judge")
        if dimension := score.details.get(RATED):
            return _beside(score, _on_ratings(dimension, checks.get((judge, "ratings-check", dimension))))
        if section.card.name == "strange-stories":
            return _beside(score, _on_stories(checks.get((judge, "judge-check", None))))
        return score

    return [
        replace(section, scores=[annotated(section, score) for score in section.scores])
        if "judge" in section.condition
        else section
        for section in sections
    ]


def _who(section: Section, role: str) -> str:
    return repr(sorted(section.record["identities"][role].items()))


def _beside(score: Score, standing: _Standing) -> Score:
    if standing.figures:
        score = replace(score, details={**score.details, "judge_kappa": standing.figures})
    if not standing.trusted:
        return replace(score, flags=[*score.flags, standing.sentence])
    # A measure's many minor rows would each repeat the sentence.
    return replace(score, notes=[*score.notes, standing.sentence]) if score.headline or not score.facet else score


def _on_stories(check: Score | None) -> _Standing:
    if check is None or check.value is None:
        return _Standing(f"The judge is unchecked against people. {HOW_TO_CHECK}")
    sentence = f"The judge's weighted kappa with people is {_kappa(check)}, on {check.n} answers."
    if check.value < POOR_KAPPA or check.coverage < ENOUGH:
        return _Standing(f"{sentence} That is too weak to rely on.", False, _figures(check))
    return _Standing(sentence, True, _figures(check))


def _on_ratings(dimension: str, check: Score | None) -> _Standing:
    if check is None:
        return _Standing(f"The judge is unchecked against experts. {HOW_TO_CHECK}")
    figures, verdict = {**_figures(check), **check.details, "experts": check.people}, check.details["verdict"]
    if verdict == "undecided":
        sentence = f"The judge is as good as unchecked on {dimension}: it rated only {check.n} of the experts' items."
        return _Standing(sentence, False, figures)
    return _Standing(
        f"The judge {'passed' if verdict == 'pass' else 'failed'} its check on {dimension}: its kappa is "
        f"{check.details['single_experts']:z.2f} with single experts, who reach {check.people:.2f} with each other, "
        f"and {_kappa(check)} with their median.",
        verdict == "pass",
        figures,
    )


def _kappa(check: Score) -> str:
    return f"{check.value:z.2f} ({check.low:z.2f} to {check.high:z.2f})"


def _figures(check: Score) -> dict[str, Any]:
    return {"value": check.value, "low": check.low, "high": check.high, "n": check.n}
