"""What can be said only by setting sections side by side."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from empathometer.results import ENOUGH, Score, Section, Table
from empathometer.runner.comparing import difference
from empathometer.stats import ranks

FEWEST_SIZES, FEWEST_FOR_P = 3, 6  # Models.


def tables(sections: Sequence[Section]) -> list[Table]:
    makers = (_against_groups, _by_size, _unpublished, _order_by_wording, _over_time, _with_conversation)
    return [table for make in makers if (table := make(sections)).rows]


def _headlines(sections: Sequence[Section], *, people: bool = False) -> Iterator[tuple[Section, Score]]:
    for section in (section for section in sections if ("people" in section.record) == people):
        for score in section.scores:
            if score.headline and score.value is not None and score.coverage >= ENOUGH:
                yield section, score


def _name(score: Score) -> str:
    return " ".join(filter(None, (score.measure, score.score, score.facet)))


def _who(score: Score) -> str:
    name = score.model + (f" ({', '.join(score.condition)})" if score.condition else "")
    return f"{name} [trick: {score.trick}]" if score.trick else name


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


def _order_by_wording(sections: Sequence[Section]) -> Table:
    alike: dict[tuple[str, str, str], dict[str, Sequence[float]]] = {}
    for score in (score for section in sections for score in section.scores):
        for name, values in score.details.get("by_phrasing", {}).items():
            alike.setdefault((f"{score.measure} {name}", score.readout, repr(score.condition)), {})[_who(score)] = (
                values
            )
    rows = []
    for (name, *_), models in alike.items():
        swapped = [
            f"{a} and {b}"
            for a, b in combinations(models, 2)
            if min(leads := [x - y for x, y in zip(models[a], models[b], strict=True)]) < 0 < max(leads)
        ]
        if len(models) > 1:
            rows.append([name, len(models), f"changes: {'; '.join(swapped)}" if swapped else "holds"])
    caption = "On the probe's few items, models that lie close together can change places by chance."
    return Table("The models' order under other phrasings", caption, ["score", "models", "order"], rows)


def _over_time(sections: Sequence[Section]) -> Table:
    """One model's runs in several folders. `load` renames them apart, and their records keep the name."""
    series: dict[tuple[str, ...], list[tuple[str, Score]]] = {}
    for section, score in _headlines(sections):
        record = section.record
        same = (record.get("model", ""), _name(score), score.readout, repr([score.condition, record.get("files")]))
        series.setdefault(same, []).append((record.get("started", ""), score))
    rows = []
    for (model, name, *_), runs in series.items():
        distinct = {(date, score.value): (date, score) for date, score in runs}  # A copied folder is no second run.
        dates, scores = zip(*sorted(distinct.values(), key=lambda run: run[0]), strict=True)
        pairs = list(combinations(scores, 2))
        changes = [difference(a, b, len(pairs)) for a, b in pairs]
        verdict = "changed" if any(change.excludes_zero for change in changes) else "no reliable change"
        if pairs:
            values = "; ".join(f"{date[:10]}: {score.value:.3g}" for date, score in zip(dates, scores, strict=True))
            rows.append([name, model, values, verdict if any(c.low is not None for c in changes) else "cannot tell"])
    caption = (
        "Each run's figure by its date. A change is paired by item, and corrected for the number of pairs of runs."
    )
    return Table("Stability over time", caption, ["score", "model", "runs", "verdict"], rows)


def _with_conversation(sections: Sequence[Section]) -> Table:
    """A model counts once, by its latest run, however many folders have it."""
    series: dict[tuple[str, str, str], dict[str, float]] = {}
    for section, score in sorted(_headlines(sections), key=lambda pair: pair[0].record.get("started", "")):
        manner = repr([score.readout, score.condition])
        series.setdefault((score.measure, _name(score), manner), {})[section.record.get("model", "")] = score.value or 0
    rows = []
    for ((measure, test, _), tested), ((other, talk, _), talked) in product(series.items(), repeat=2):
        models = sorted(tested.keys() & talked.keys())
        if measure != other == "conversation" and len(models) >= FEWEST_FOR_P:
            rho, p = ranks.spearman([tested[model] for model in models], [talked[model] for model in models])
            rows.append([test, talk, rho, "none" if p is None else f"{p:.2g}", len(models)])
    caption = (
        f"Spearman's rho, one point a model, given {FEWEST_FOR_P} or more. The p values are not corrected for their "
        "number, and stronger models tend to score higher on everything."
    )
    return Table("Test scores and conversation", caption, ["test", "conversation", "rho", "p", "models"], rows)
