"""Pearson's r between guesses and a truth, averaged over columns, with intervals from resampling whole rows.

`truth` is rows × columns, and NaN leaves a row out of a column. `guesses` is rows × columns × raters. A row's raters
are pooled, each against the row's truth, and stay together in a resample.
"""

import math
from functools import lru_cache

import numpy as np
from scipy.special import ndtr

from empathometer.stats.intervals import TINY, Estimate, Floats, t_quantile

RESAMPLES = 2000
MIN_ROWS = 3  # Two points always lie on a line.
MIN_ROWS_TO_RESAMPLE = 10


def has_r(guesses: Floats, truth: Floats) -> list[bool]:
    """For each column, whether it has enough rows, and both sides vary."""
    return [
        bool(rows.sum() >= MIN_ROWS and min(np.ptp(guesses[rows, column]), np.ptp(truth[rows, column])) > TINY)
        for column, rows in enumerate(~np.isnan(truth).T)
    ]


def mean_r(guesses: Floats, truth: Floats) -> Estimate:
    """The plain mean of the columns' r. There is none unless every column has one."""
    if not all(has_r(guesses, truth)):
        return Estimate()
    return _interval(_weighted(guesses, truth, _counts(len(truth))), truth)


def difference(guesses: Floats, others: Floats, truth: Floats) -> Estimate:
    """The mean r of `guesses` minus that of `others`, taken within each resample."""
    if not all(has_r(guesses, truth) + has_r(others, truth)):
        return Estimate()
    counts = _counts(len(truth))
    return _interval(_weighted(guesses, truth, counts) - _weighted(others, truth, counts), truth)


def pseudo_values(guesses: Floats, truth: Floats) -> Floats:
    """Each row's part in the mean r, by the jackknife. Their mean is that r, and two raters' can be paired by row."""
    n = len(truth)
    whole, *without = _weighted(guesses, truth, np.vstack([np.ones(n), 1 - np.eye(n)]))
    return np.asarray(whole - (n - 1) * (without - np.mean(without)), dtype=float)


def mean_rmse(guesses: Floats, truth: Floats) -> float:
    """The plain mean of the columns' root mean squared errors."""
    return float(np.sqrt(np.nanmean((guesses - truth[..., None]) ** 2, axis=(0, 2))).mean())


@lru_cache(maxsize=1)
def _counts(rows: int) -> Floats:
    """How often each row is drawn: once each in the sample itself, then in each resample. The seed is fixed."""
    drawn = np.random.default_rng(0).integers(rows, size=(RESAMPLES, rows))
    return np.array([np.ones(rows), *(np.bincount(draw, minlength=rows) for draw in drawn)], dtype=float)


def _weighted(guesses: Floats, truth: Floats, counts: Floats) -> Floats:
    """The mean r for each row of `counts`. Sums of moments make them all one matrix product."""
    present = ~np.isnan(truth)
    x, y = _z_scores(np.where(present[..., None], guesses, np.nan)), _z_scores(truth[..., None])
    moments = np.hstack([present, *(moment.mean(axis=2) for moment in (x, y, x * x, y * y, x * y))])
    n, *sums = np.hsplit(counts @ moments, 6)
    mx, my, xx, yy, xy = (total / np.maximum(n, 1) for total in sums)
    vx, vy = xx - mx**2, yy - my**2
    # A resample that does not vary shows no association. Dropping it would let one lucky row exclude zero.
    varies = (vx > TINY) & (vy > TINY)
    r = np.where(varies, xy - mx * my, 0) / np.sqrt(np.where(varies, vx * vy, 1))
    return np.asarray(np.clip(r, -1, 1).mean(axis=1), dtype=float)


def _z_scores(values: Floats) -> Floats:
    centred = values - np.nanmean(values, axis=(0, 2), keepdims=True)
    return np.asarray(np.nan_to_num(centred / np.nanstd(values, axis=(0, 2), keepdims=True)), dtype=float)


def _interval(figures: Floats, truth: Floats) -> Estimate:
    """The expanded percentile interval (Hesterberg 2015), as the plain one is too narrow in small samples.

    Resamples that all agree say nothing of the spread, so they give none.
    """
    value, n = float(figures[0]), int((~np.isnan(truth)).sum(axis=0).max())
    if n < MIN_ROWS_TO_RESAMPLE:
        return Estimate(value)
    tail = ndtr(-math.sqrt(n / (n - 1)) * t_quantile(n))
    low, high = map(float, np.quantile(figures[1:], [tail, 1 - tail]))
    return Estimate(value, min(low, value), max(high, value)) if high - low > TINY else Estimate(value)
