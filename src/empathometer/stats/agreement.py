"""Agreement between raters."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from empathometer.stats.intervals import TINY, Clusters, Estimate, Floats, share

RESAMPLES = 2000


def cohens_kappa(first: Sequence[Hashable], second: Sequence[Hashable], clusters: Clusters) -> Estimate:
    """Cohen's (1960) kappa, for unordered codes. There is none if both raters gave the same code throughout.

    As in Cohen's standard error, the agreement expected by chance is taken as fixed. The interval is then that of the
    share agreed on (Wilson's, by cluster), put on kappa's scale: it holds for a short transcript, where resampling
    does not, and it never has zero width.
    """
    agreed = share([a == b for a, b in zip(first, second, strict=True)], clusters)
    theirs = Counter(second)
    by_chance = sum(count * theirs[category] for category, count in Counter(first).items())
    pairs = len(first) ** 2
    if by_chance == pairs:
        return Estimate()
    ends = (None if end is None else (end * pairs - by_chance) / (pairs - by_chance) for end in agreed)
    return Estimate(*ends).within(-1, 1)


def _kappa(a: Floats, b: Floats) -> Floats:
    """Quadratic-weighted kappa along the last axis. Chance disagreement follows from the means and variances."""
    by_chance = a.var(-1) + b.var(-1) + (a.mean(-1) - b.mean(-1)) ** 2
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(1 - ((a - b) ** 2).mean(-1) / by_chance)


def weighted_kappa(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Quadratic-weighted kappa, with a percentile interval from resampling the items.

    Perfect agreement and a constant rater give the same kappa in every resample. Their interval follows the rule of
    three instead: some 3 items in n could still go the other way, each moving kappa by about 2 / n.
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(a) < 2 or np.isnan(value := float(_kappa(a, b))):
        return Estimate()
    rng = np.random.default_rng(0)
    blocks = (rng.integers(len(a), size=(100, len(a))) for _ in range(RESAMPLES // 100))  # They bound the memory.
    low, high = np.nanpercentile([_kappa(a[draws], b[draws]) for draws in blocks], [2.5, 97.5])
    if high - low < TINY:
        return Estimate.around(value, 6 / len(a)).within(-1, 1)
    return Estimate(value, float(low), float(high))


def rank_correlation(first: ArrayLike, second: ArrayLike) -> Estimate:
    """Spearman's rho, with Bonett and Wright's (2000) interval. There is none if either side is constant."""
    from scipy.stats import spearmanr

    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if len(a) < 4 or min(np.ptp(a), np.ptp(b)) < TINY:
        return Estimate()
    rho = float(spearmanr(a, b).statistic)
    centre, reach = np.arctanh(np.clip(rho, -0.999, 0.999)), 1.96 * np.sqrt((1 + rho**2 / 2) / (len(a) - 3))
    return Estimate(rho, min(rho, float(np.tanh(centre - reach))), max(rho, float(np.tanh(centre + reach))))


def mean_kappa(pairs: Iterable[tuple[ArrayLike, ArrayLike]]) -> float | None:
    """The mean quadratic-weighted kappa of pairs of raters, leaving out a pair who both gave one rating throughout."""
    kappas = np.array([_kappa(np.asarray(a, dtype=float), np.asarray(b, dtype=float)) for a, b in pairs])
    return None if np.isnan(kappas).all() else float(np.nanmean(kappas))
