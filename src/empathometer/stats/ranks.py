"""A model's totals set against people's, and the reliability of a scale."""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from empathometer.stats.intervals import TINY, Estimate, share, t_quantile

MIN_FOR_P = 6  # Points. With fewer, Spearman's rho only describes.
MAX_POINTS_FOR_EXACT_P = 7


class Standing(NamedTuple):
    """Where a model's runs lie among people."""

    below: Estimate  # U / (mn): the share of people below the model, ties as half. It is also the effect size.
    u: float
    p: float
    runs: int  # Identical runs count as one.
    people: int
    sign_p: float | None  # For a single total, the sign test of whether people lie evenly around it.

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"below": self.below._asdict()}


def mann_whitney(runs: ArrayLike, people: ArrayLike) -> tuple[float, float]:
    """U and its two-sided p, by the normal approximation with corrections for ties and continuity."""
    from scipy.stats import mannwhitneyu

    result = mannwhitneyu(runs, people, method="asymptotic")
    return float(result.statistic), 1.0 if math.isnan(result.pvalue) else float(result.pvalue)


def standing(runs: Sequence[float], people: Sequence[float]) -> Standing:
    from scipy.stats import binomtest

    model, others = np.round(runs, 9), np.round(people, 9)
    if np.ptp(model) < TINY:  # Copies of one observation would shrink p for nothing.
        model = model[:1]
    wins = (np.sign(model[:, None] - others) + 1) / 2
    below, sign_p = share(wins.mean(0), range(len(others))), None
    if len(model) == 1:
        lower, untied = int((wins == 1).sum()), int((wins != 0.5).sum())
        sign_p = float(binomtest(lower, untied).pvalue) if untied else 1.0
    elif below.value is not None and below.low is not None and below.high is not None:
        # Add the runs' own sampling error to that of the people.
        spread = t_quantile(len(model)) * wins.mean(1).std(ddof=1) / math.sqrt(len(model))
        down, up = math.hypot(below.value - below.low, spread), math.hypot(below.high - below.value, spread)
        below = Estimate(below.value, below.value - down, below.value + up).within(0, 1)
    return Standing(below, *mann_whitney(model, others), len(model), len(others), sign_p)


def alpha(scores: ArrayLike) -> float | None:
    """Cronbach's alpha for an array of respondents × keyed items."""
    scores = np.asarray(scores, dtype=float)
    if scores.ndim != 2 or min(scores.shape) < 2 or scores.sum(1).var() < TINY:
        return None
    items = scores.shape[1]
    return float(items / (items - 1) * (1 - scores.var(0).sum() / scores.sum(1).var()))


def spearman(first: Sequence[float], second: Sequence[float]) -> tuple[float | None, float | None]:
    """Rho, and its two-sided p by permutation, as the usual approximation fails for a handful of points."""
    from scipy.stats import PermutationMethod, pearsonr, rankdata

    if min(len(set(first)), len(set(second))) < 2:
        return None, None
    a, b = rankdata(first), rankdata(second)
    if len(a) > MAX_POINTS_FOR_EXACT_P:
        result = pearsonr(a, b, method=PermutationMethod(rng=0))
        return float(result.statistic), float(result.pvalue)
    every = np.array([np.corrcoef(a, order)[0, 1] for order in permutations(b)])
    return float(every[0]), float((np.abs(every) >= abs(every[0]) - TINY).mean())
