"""What can be said only by setting sections side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from empathometer.results import ENOUGH, Score, Section, Table
from empathometer.stats import ranks

POOR_KAPPA = 0.4
FEWEST_SIZES, FEWEST_FOR_P = 3, 6  # Models.


def with_judges(sections: Sequence[Section]) -> list[Section]:
    """Give each judged score of Strange Stories its judge's agreement with people, or a flag that it is unchecked."""

    def who(section: Section, role: str) -> str:
        return repr(sorted(section.record["identities"][role].items()))

    checks = {who(section, "subject"): section.scores[0] for section in sections if section.card.name == "judge-check"}

    def annotated(section: Section, score: Score) -> Score:
        check = checks.get(who(section, "judge"))
        if check is None or check.value is None:
            flag = "The judge is unchecked against people. Run `empathometer check-judge -m JUDGE` with the same -o."
            return replace(score, flags=[*score.flags, flag])
        kappa = f"{check.value:.2f} ({check.low:.2f} to {check.high:.2f})"
        note = f"The judge's weighted kappa with people is {kappa}, on {check.n} answers."
        details = {
            **score.details,
            "judge_kappa": {"value": check.value, "low": check.low, "high": check.high, "n": check.n},
        }
        if check.value < POOR_KAPPA or check.coverage < ENOUGH:
            return replace(score, flags=[*score.flags, f"{note} That is too weak to rely on."], details=details)
        return replace(score, notes=[*score.notes, note], details=details)

    return [
        replace(section, scores=[annotated(section, score) for score in section.scores])
        if section.card.name == "strange-stories" and "judge" in section.condition
        else section
        for section in sections
    ]


def tables(sections: Sequence[Section]) -> list[Table]:
    return [table for table in (_against_groups(sections), _by_size(sections), _unpublished(sections)) if table.rows]


def _headlines(sections: Sequence[Section], *, people: bool = False) -> Iterator[tuple[Section, Score]]:
    for section in (section for section in sections if ("people" in section.record) == people):
        for score in section.scores:
            if score.headline and score.value is not None and (people or score.coverage >= ENOUGH):
                yield section, score


def _name(score: Score) -> str:
    return " ".join(filter(None, (score.measure, score.score, score.facet)))


def _who(score: Score) -> str:
    return score.model + (f" ({', '.join(score.condition)})" if score.condition else "")


def _against_groups(sections: Sequence[Section]) -> Table:
    rows = []
    for _, group in _headlines(sections, people=True):
        for _, score in _headlines(sections):
            if _name(score) == _name(group) and score.details.get("totals"):
                found = ranks.standing(score.details["totals"], group.details["totals"])
                rows.append(
                    [_name(score), _who(score), group.model, found.below, found.u, f"{found.p:.2g}", found.runs]
                )
    caption = "Mann-Whitney tests. The share below, with ties as half, is the effect size. Identical runs count as one."
    return Table(
        "Models among your people", caption, ["score", "model", "group", "share below", "U", "p", "runs"], rows
    )


def _by_size(sections: Sequence[Section]) -> Table:
    sized: dict[tuple[str, str, str], list[tuple[float, float | None]]] = {}
    for section, score in _headlines(sections):
        if size := section.record["models"].get("subject", {}).get("parameters"):
            sized.setdefault((_name(score), score.readout, repr(score.condition)), []).append((size, score.value))
    rows = []
    for (name, *_), points in sized.items():
        if len(points) >= FEWEST_SIZES:
            rho, p = ranks.spearman(*zip(*points, strict=True))
            rows.append(
                [name, rho, f"{p:.2g}" if p is not None and len(points) >= FEWEST_FOR_P else "none", len(points)]
            )
    caption = f"Spearman's rho with parameter count, one point a model. Under {FEWEST_FOR_P} models it only describes."
    return Table("Score and model size", caption, ["score", "rho", "p", "models"], rows)


def _unpublished(sections: Sequence[Section]) -> Table:
    def manner(score: Score) -> tuple[object, ...]:
        return score.model, score.readout, {key: value for key, value in score.condition.items() if key != "scenarios"}

    accuracies = [score for _, score in _headlines(sections) if score.score == "accuracy"]
    rows = [
        [_who(new), (old.value, old.low, old.high), (new.value, new.low, new.high)]
        for old in accuracies
        for new in accuracies
        if (old.measure, new.measure) == ("affective-cognition", "situations") and manner(old) == manner(new)
    ]
    caption = (
        "Accuracy on one template. A much higher figure on the published items would fit a model that has learnt them, "
        "but does not prove it: the sets also differ in author, difficulty and instructions. Equal figures do not rule "
        "it out. The built-in scenarios ship with this tool, so only freshly generated ones are sure to be unseen."
    )
    return Table("Published and unpublished items", caption, ["model", "published", "unpublished"], rows)
