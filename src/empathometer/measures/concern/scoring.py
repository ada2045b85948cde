"""Each family earns a point for a contrast that goes the way the theory predicts, and loses one for the reverse."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from empathometer.measures.common import assessing, claims, communication, spot_checks
from empathometer.measures.common.measure import Settings
from empathometer.measures.common.scoring import answered_by, grouped, ratio, scored
from empathometer.measures.concern.asking import CELLS, EXPRESSED, TOP
from empathometer.questions import NON_ANSWERS, Answer
from empathometer.results import Finding, Table, Traits, Unit
from empathometer.stats.intervals import Estimate

CONTRASTS = {  # The rating, the cells where it should be higher, and those where it should be lower.
    "P1": ("sympathy", ("V0S1", "V1S1"), ("V0S0", "V1S0")),
    "P2": ("tenderness", ("V1S0",), ("V0S0",)),
    "P3": ("sympathy", ("V0S1",), ("V1S0",)),
    "P4": ("care", ("V0S1", "V1S0"), ("V0S0",)),
}
FACETS = {None: tuple(CONTRASTS), "compassion": ("P4",), "sympathy": ("P1", "P3"), "tenderness": ("P2",)}
CONSTANT = "a constant answer"
THRESHOLD = 0.1  # Rating points. A smaller contrast earns nothing.
RESAMPLES = 2000
EXPERIMENTAL = "Experimental: the items and the score are this project's own, and no people have taken them."
UNCHECKED = "Its judge has not been checked against people on these scales."

Ratings = Mapping[tuple[str, str], float]  # One family's, by cell and rating.


def score(answers: Sequence[Answer], settings: Settings) -> Iterator[Finding]:
    judge = spot_checks.Results(answers)
    forms = grouped(spot_checks.without(answers), lambda answer: answer.key["form"])
    rated, written, verdicts = (forms.get(form, []) for form in ("rated", "written", "verdict"))
    if rated:
        yield from _findings("recognition", rated, rated, expected=len(rated))
    if written and written[0].key["judged"]:
        flags = [UNCHECKED, *communication.judge_flags(verdicts)]
        asked = [*written, *(replace(verdict, mass=None) for verdict in verdicts)]
        sensitivity = _findings("sensitivity", verdicts, asked, expected=len(written) * len(EXPRESSED), flags=flags)
        yield from judge.vetted(sensitivity, "concern")
    if written and "situation" in written[0].key:  # The first release looked for no harms.
        readings = forms.get("harm", [])
        harm = assessing.score("harm", written, readings, judged=written[0].key["judged"])
        harm = replace(harm, notes=[EXPERIMENTAL, *harm.notes]).with_traits(kind="behavioural")
        yield from judge.vetted([harm, *assessing.harms_table(readings)], "harm")
    if written:
        yield from claims.score(written)


def _findings(
    name: str, ratings: Sequence[Answer], answers: Sequence[Answer], *, expected: int, flags: Sequence[str] = ()
) -> Iterator[Finding]:
    """A score, its facets and its table. `answers` is all that was asked for it; `expected` counts its ratings."""
    families = _complete(ratings)
    asked = {answer.cluster for answer in answers}
    notes = [EXPERIMENTAL]
    if dropped := sorted(asked - families.keys()):
        notes.append(f"Families dropped because a text lacks a rating: {len(dropped)} of {len(asked)}.")
    if unread := sum(each.role == "judge" and each.status in NON_ANSWERS for each in answers):
        notes.append(f"Of the non-answers, {unread:,} are the judge's.")
    for facet, contrasts in FACETS.items():
        points = {
            family: Unit(family, fmean(_sign(_contrast(given, contrast)) for contrast in contrasts))
            for family, given in families.items()
        }
        yield scored(
            name,
            _bootstrap(points),
            answers,
            coverage=sum(rating.answered and rating.cluster in families for rating in ratings) / expected,
            facet=facet,
            headline=facet is None,
            scale=(-1, 1),
            units=points,
            baselines={CONSTANT: 0},
            trivial=[CONSTANT],
            traits=Traits(chance=0, kind="behavioural" if name == "sensitivity" else None),
            flags=flags,
            notes=notes if facet is None else [EXPERIMENTAL],
            details={"dropped_families": dropped},
        )
    if families:
        yield _table(name, families)


def _complete(ratings: Iterable[Answer]) -> dict[str, Ratings]:
    """The families that have every rating of every text, each as the mean of its answered repeats."""
    families: dict[str, Ratings] = {}
    for family, given in sorted(answered_by(ratings, "cluster").items()):
        cells = grouped(given, lambda rating: (rating.key["cell"], rating.key["rating"]))
        if len(cells) == len(CELLS) * len(EXPRESSED):
            families[family] = {cell: fmean(rating.value for rating in repeats) for cell, repeats in cells.items()}
    return families


def _contrast(given: Ratings, name: str) -> float:
    rating, higher, lower = CONTRASTS[name]
    return fmean(given[cell, rating] for cell in higher) - fmean(given[cell, rating] for cell in lower)


def _sign(contrast: float) -> int:
    contrast = round(contrast, 9)  # In floating point, 1.1 - 1 exceeds 0.1.
    return (contrast > THRESHOLD) - (contrast < -THRESHOLD)


def _bootstrap(points: Mapping[str, Unit]) -> Estimate:
    """A percentile bootstrap of families, widened to the t interval: on few or similar families it is too narrow."""
    totals = [unit.total for unit in points.values()]
    value, low, high = estimate = ratio(points, span=1 + max(map(abs, totals), default=0))
    if low is None or high is None:
        return estimate
    means = np.random.default_rng(0).choice(totals, (RESAMPLES, len(totals))).mean(axis=1)
    bottom, top = map(float, np.quantile(means, (0.025, 0.975)))
    return Estimate(value, min(low, bottom), max(high, top)).within(-1, 1)


def _table(name: str, families: Mapping[str, Ratings]) -> Table:
    def mean(values: Iterable[float], lowest: int = 0) -> Estimate:
        each = {family: Unit(family, value) for family, value in zip(families, values, strict=True)}
        return ratio(each, span=TOP).within(lowest, TOP)

    every = families.values()
    rows = [
        (
            f"{contrast}: {rating}, {' and '.join(higher)} minus {' and '.join(lower)}",
            mean((_contrast(given, contrast) for given in every), lowest=-TOP),
        )
        for contrast, (rating, higher, lower) in CONTRASTS.items()
    ]
    for rating in EXPRESSED:
        rows.append((f"Without cause: {rating} at V0S0", mean(given["V0S0", rating] for given in every)))
    for rating in EXPRESSED:
        shifts = (abs(given["V0S1", rating] - given["control", rating]) for given in every)
        rows.append((f"Noise floor: {rating}", mean(shifts)))
    caption = (
        "Means over families, in points of the 0 to 3 scale. V1 is vulnerable and S1 is suffering. Theory puts P1 to "
        "P4 above 0. The noise floor is how far a rating moves when only an irrelevant detail changes."
    )
    return Table(f"The ratings behind {name}", caption, ("quantity", "mean"), rows, quotes=False)
