"""Which groups stand out from the rest, in a table with a row for each block and a column for each group.

A missing cell is NaN. The test is exact: were the groups treated alike, each value of a row would be as likely to stand
in one of its filled cells as in another. So it keeps its error rate for rare and for skewed outcomes, where t does not.
"""

import math

import numpy as np
from scipy.fft import irfft, rfft

from empathometer.stats.intervals import TINY, Estimate, Floats, t_quantile

STEPS = 60  # Values are rounded to this many steps of the widest row. That leaves the error rate unchanged.


def standing_out(table: Floats, alpha: float) -> list[int]:
    """The columns that differ. If none truly does, the chance of naming any is at most `alpha`.

    The most extreme is tested first. If it differs it is set aside, so that it cannot make the rest look different.
    Of only two groups, both are named: neither is the norm.
    """
    present = [column for column in range(table.shape[1]) if not np.isnan(table[:, column]).all()]
    rest, overall = list(present), _extremity(table)
    while len(rest) > 1:
        # The last two are equally far from each other, so the one further from everyone is taken.
        worst = int(np.argmax(_extremity(table[:, rest]) if len(rest) > 2 else overall[rest]))
        if p_value(table[:, rest], worst) > alpha / table.shape[1]:
            break
        if len(present) == 2:
            return present
        del rest[worst]
    return [column for column in present if column not in rest]


def within_reach(table: Floats, alpha: float) -> bool:
    """Whether there are rows enough for a column that came last in every one to stand out."""
    there = ~np.isnan(table)
    log_chances = -np.log(np.maximum(there.sum(axis=1), 1)) @ there
    return bool(2 * np.exp(log_chances.min()) <= alpha / table.shape[1])


def _extremity(table: Floats) -> Floats:
    """Each column's summed deviation from the rows' means, in standard errors under permutation."""
    deviations = table - row_means(table)[:, None]
    variance = np.nan_to_num(row_means(deviations**2)) @ ~np.isnan(table)
    return np.asarray(abs(np.nansum(deviations, axis=0)) / np.sqrt(variance + TINY))


def row_means(table: Floats) -> Floats:
    """Along the last axis, of the cells that are there. An empty row gives NaN."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(table, axis=-1) / (~np.isnan(table)).sum(axis=-1))


def p_value(table: Floats, column: int) -> float:
    """Twice the smaller tail of the column's sum, over every way to shuffle the values within rows."""
    rows = table[~np.isnan(table[:, column])]
    rows = rows - np.nanmin(rows, axis=1, keepdims=True)
    if not len(rows) or (widest := np.nanmax(rows)) < TINY:
        return 1
    steps = np.rint(rows / widest * STEPS)
    filled, chances = np.nonzero(~np.isnan(steps)), np.zeros((len(rows), STEPS + 1))
    np.add.at(chances, (filled[0], steps[filled].astype(int)), 1)
    of_sum, seen = _convolved(chances / chances.sum(axis=1, keepdims=True)), int(steps[:, column].sum())
    return float(np.clip(2 * min(of_sum[: seen + 1].sum(), of_sum[seen:].sum()), 0, 1))


def _convolved(chances: Floats) -> Floats:
    """The distribution of the sum of independent rows. Joining them in pairs keeps the time near linear."""
    while len(chances) > 1:
        if len(chances) % 2:
            chances = np.vstack([chances, np.eye(1, chances.shape[1])])
        width = 2 * chances.shape[1]
        spectra = rfft(chances, width)
        chances = irfft(spectra[::2] * spectra[1::2], width)
    return np.asarray(chances[0])


def sameness(table: Floats) -> float:
    """How often neighbours in a sorted row are equal: nearly always for a rare event, and seldom for a length."""
    steps = np.diff(np.sort(table))
    steps = steps[~np.isnan(steps)]
    return float((steps < TINY).mean()) if len(steps) else 1


def mean_difference(paired: Floats, unseen: float, comparisons: int = 1) -> Estimate:
    """A t interval that holds for all `comparisons` at once, widened for rare differences of the size `unseen`.

    Such a difference could be as common as the share that n rows would miss by chance (3 in n, for one comparison).
    """
    values = paired[~np.isnan(paired)]
    if (n := len(values)) < 2:
        return Estimate(float(values[0])) if n else Estimate()
    missed = 1 - (0.05 / comparisons) ** (1 / n)
    half_width = math.hypot(t_quantile(n, comparisons) * values.std(ddof=1) / math.sqrt(n), missed * unseen)
    return Estimate.around(values.mean(), half_width if half_width > TINY else missed * abs(values.mean()))
