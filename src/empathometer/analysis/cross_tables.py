"""Tables that compare sections: with people, by model size, by phrasing and over time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

from empathometer import measures
from empathometer.analysis.differences import difference
from empathometer.results import Score, Section, Table, usable_headlines
from empathometer.stats import ranks
from empathometer.stats.ranks import MIN_FOR_P

MIN_MODELS_FOR_RHO = 3


def tables(sections: Sequence[Section]) -> list[Table]:
    records = {section.card.name: section.record for section in sections}.values()
    declared = (measures.saved(record.measure, record.settings).cross_table for record in records)
    makers = (_against_groups, _by_size, _order_by_wording, _over_time, *filter(None, declared))
    return [replace(table, quotes=False) for make in makers if (table := make(sections)).rows]


def _against_groups(sections: Sequence[Section]) -> Table:
    rows = []
    for (_, group), (_, score) in product(usable_headlines(sections, people=True), usable_headlines(sections)):
        if score.full_name == group.full_name and score.details.get("totals"):
            rank = ranks.standing(score.details["totals"], group.details["totals"])
            rows.append([score.full_name, score.run_name, group.model, rank.below, rank.u, f"{rank.p:.2g}", rank.runs])
    caption = "Mann-Whitney tests. The share below, with ties as half, is the effect size. Identical runs count as one."
    columns = ["score", "model", "group", "share below", "U", "p", "runs"]
    return Table("Models among your people", caption, columns, rows)


def _by_size(sections: Sequence[Section]) -> Table:
    sized: dict[tuple[str, str, str], list[tuple[float, float | None]]] = {}
    for section, score in usable_headlines(sections):
        if size := section.outcome.models.get("subject", {}).get("parameters"):
            sized.setdefault((score.full_name, score.readout, repr(score.condition)), []).append((size, score.value))
    rows = []
    for (name, *_), points in sized.items():
        if len(points) >= MIN_MODELS_FOR_RHO:
            rho, p = ranks.spearman(*zip(*points, strict=True))
            rows.append([name, rho, f"{p:.2g}" if p is not None and len(points) >= MIN_FOR_P else "none", len(points)])
    caption = f"Spearman's rho with parameter count, one point a model. Under {MIN_FOR_P} models it only describes."
    return Table("Score and model size", caption, ["score", "rho", "p", "models"], rows)


def _order_by_wording(sections: Sequence[Section]) -> Table:
    alike: dict[tuple[str, str, str], dict[str, Sequence[float]]] = {}
    for score in (score for section in sections for score in section.scores):
        for name, values in score.details.get("by_phrasing", {}).items():
            key = f"{score.measure} {name}", score.readout, repr(score.condition)
            alike.setdefault(key, {})[score.run_name] = values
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
    for section, score in usable_headlines(sections):
        record = section.record
        same = (record.model, score.full_name, score.readout, repr([score.condition, record.files]))
        series.setdefault(same, []).append((section.started, score))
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
