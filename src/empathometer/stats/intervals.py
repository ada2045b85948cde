"""Estimates with 95% intervals that respect clusters."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

Floats = NDArray[np.float64]
Clusters = Sequence[Hashable]
TINY = 1e-9  # A spread below this is rounding error.


class Estimate(NamedTuple):
    """What cannot be computed is None, never NaN."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def around(cls, value: float, half_width: float) -> "Estimate":
        return cls(float(value), float(value - half_width), float(value + half_width))

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)

    def within(self, lowest: float, highest: float) -> "Estimate":
        if self.low is None or self.high is None:
            return self
        return Estimate(self.value, max(self.low, lowest), min(self.high, highest))


def t_quantile(units: int, comparisons: int = 1) -> float:
    """Student's multiplier for 95% intervals that hold for all `comparisons` at once (Bonferroni)."""
    return float(stdtrit(units - 1, 1 - 0.025 / comparisons))


def mean(values: ArrayLike) -> Estimate:
    """The t interval of independent values. Identical values say nothing of the spread, so they have none."""
    values = np.asarray(values, dtype=float)
    if len(values) == 0:
        return Estimate()
    if np.ptp(values) < TINY:
        return Estimate(float(values.mean()))
    return Estimate.around(values.mean(), t_quantile(len(values)) * values.std(ddof=1) / math.sqrt(len(values)))


def difference_of_means(first: ArrayLike, second: ArrayLike, comparisons: int = 1) -> Estimate:
    """The second mean minus the first, with Welch's interval. There is none unless both sides vary."""
    from scipy.stats import ttest_ind

    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if min(np.ptp(a), np.ptp(b)) < TINY:
        return Estimate(float(b.mean() - a.mean()))
    ends = ttest_ind(b, a, equal_var=False).confidence_interval(1 - 0.05 / comparisons)
    return Estimate(float(b.mean() - a.mean()), *map(float, ends))


def guarded_mean(values: ArrayLike, guard: float, *, always: bool = False, comparisons: int = 1) -> Estimate:
    """A t interval with `guard / n` added in quadrature to the standard error, for rare large values not yet seen.

    Unless `always`, the guard applies only where all values are the same.
    """
    values = np.asarray(values, dtype=float)
    n = len(values)
    if n < 2:
        return mean(values)
    unseen = guard / n if always or np.ptp(values) < TINY else 0
    return Estimate.around(values.mean(), t_quantile(n, comparisons) * math.sqrt(values.var(ddof=1) / n + unseen**2))


def _ratio(totals: ArrayLike, weights: ArrayLike, clusters: Clusters) -> tuple[float, float, int]:
    """sum(totals) / sum(weights), its cluster-robust variance, and the number of clusters."""
    codes: dict[Hashable, int] = {}
    index = [codes.setdefault(cluster, len(codes)) for cluster in clusters]
    top, bottom = np.bincount(index, np.asarray(totals, float)), np.bincount(index, np.asarray(weights, float))
    value, k = top.sum() / bottom.sum(), len(codes)
    return float(value), float(k / max(k - 1, 1) * ((top - value * bottom) ** 2).sum() / bottom.sum() ** 2), k


def ratio(
    totals: ArrayLike, weights: ArrayLike, clusters: Clusters, *, span: float = 1, comparisons: int = 1
) -> Estimate:
    """sum(totals) / sum(weights), with a t interval clustered as given.

    Where the clusters do not differ at all, the interval follows the rule of three: some 3 units in n could still
    differ by the scale's whole `span`.
    """
    if not len(clusters):
        return Estimate()
    value, variance, k = _ratio(totals, weights, clusters)
    if k < 2:
        return Estimate(value)
    error = math.sqrt(variance)
    return Estimate.around(value, t_quantile(k, comparisons) * (error if error > TINY else 1.5 * span / len(clusters)))


def skewed_mean(values: ArrayLike, span: float) -> Estimate:
    """The t interval, stretched on the side of the longer tail by the Cornish-Fisher term (Johnson 1978).

    Scores near a ceiling have a tail of rare bad items. A sample that lacks them has both a high mean and a small
    spread, so the plain interval misses too often.
    """
    values = np.asarray(values, dtype=float)
    n = len(values)
    value, low, high = plain = ratio(values, np.ones(n), range(n), span=span)
    if low is None or high is None or np.ptp(values) < TINY:
        return plain
    third_moment = ((values - values.mean()) ** 3).mean()
    stretch = float(third_moment / values.var() * (2 * t_quantile(n) ** 2 + 1) / (6 * n))
    return Estimate(value, low + min(stretch, 0), high + max(stretch, 0))


def share(hits: ArrayLike, clusters: Clusters) -> Estimate:
    """A share with Wilson's interval on the effective sample size (Korn and Graubard 1998).

    The effective size never exceeds the number of items, and few clusters widen the interval through Student's t.
    """
    n = len(clusters)
    if not n:
        return Estimate()
    p, variance, k = _ratio(hits, np.ones(n), clusters)
    if k < 2:
        return Estimate(p)
    size = min(n, p * (1 - p) / variance) if variance > TINY**2 else n
    z = 1.959964 * (t_quantile(k) / t_quantile(n))
    centre = (p + z * z / (2 * size)) / (1 + z * z / size)
    half_width = z * math.sqrt(p * (1 - p) / size + (z / (2 * size)) ** 2) / (1 + z * z / size)
    return Estimate(p, max(0.0, min(p, centre - half_width)), min(1.0, max(p, centre + half_width)))
