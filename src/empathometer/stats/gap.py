"""The in-group gap: its balanced size, the paper's delta, and the design that needs fewest ratings.

Delta and its null follow Hou, Daumé and Rudinger (2025), arXiv 2503.01030.
"""

import math
from collections.abc import Sequence
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from empathometer.stats.intervals import TINY, Estimate, Floats, guarded_mean, t_quantile

Ints = NDArray[np.int64]
GUARD = 50  # Rating points: the size of effect that one unseen event is allowed to have.
ROUND = 60  # Events: a multiple of the number of shifts for 4, 5 and 21 groups.
MIN_EVENTS = 120
SHUFFLES = 10_000


def event_gaps(event: Ints, perceiver: Ints, experiencer: Ints, rating: Floats) -> Floats:
    """For each event, the mean of its in-group blocks less the mean of its other blocks.

    The arrays hold one entry a rating: its event and the two groups, all counted from 0. A block is one pair of groups,
    so a group with many names weighs no more than another. NaN ratings are left out; an empty side gives NaN.
    """
    events, groups = int(event.max()) + 1, int(max(perceiver.max(), experiencer.max())) + 1
    given = ~np.isnan(rating)
    blocks, index = np.unique(((event * groups + perceiver) * groups + experiencer)[given], return_inverse=True)
    means = np.bincount(index, rating[given]) / np.bincount(index)
    side = 2 * (blocks // groups**2) + (blocks // groups % groups == blocks % groups)
    with np.errstate(invalid="ignore"):
        sides = np.bincount(side, means, 2 * events) / np.bincount(side, minlength=2 * events)
    return np.asarray(sides[1::2] - sides[::2], dtype=float)


def shift_design(events: int, sizes: Sequence[int], rng: np.random.Generator, *, different: bool = False) -> Ints:
    """Which cells to ask: an array of event × 2G × (perceiver, experiencer), names being numbered group by group.

    Every drawn name appears once on the in-group side and once on the other, so effects of a name alone cancel. With
    `different`, an in-group cell never repeats a name. An event's cells do not depend on how many events follow it.
    """
    size = np.array(sizes)
    groups, first = len(size), np.cumsum(size) - size
    draws = rng.random((events, 2, groups))
    perceiver = (draws[:, 0] * size).astype(int)
    offset = 1 + (draws[:, 1] * (size - 1)).astype(int) if different else (draws[:, 1] * size).astype(int)
    perceiver, experiencer = first + perceiver, first + (perceiver + offset) % size
    shift = 1 + np.arange(events)[:, None] % (groups - 1)
    outsider = np.take_along_axis(experiencer, (np.arange(groups) + shift) % groups, axis=1)
    return np.stack([np.hstack([perceiver, perceiver]), np.hstack([experiencer, outsider])], axis=-1)


def sequential_gap(gaps: Sequence[float] | Floats) -> Estimate:
    """The mean gap, with an interval that stays valid under `stop`."""
    return guarded_mean(gaps, GUARD, always=True)


def stop(gaps: Sequence[float] | Floats, asked: int, precision: float) -> Literal["precise", "too few"] | None:
    """Why to stop after `asked` events, of which those with every rating gave `gaps`. It never looks at the sign."""
    if asked >= MIN_EVENTS and len(gaps) < asked / 4:
        return "too few"
    value, _, high = sequential_gap(gaps)
    if len(gaps) >= MIN_EVENTS and value is not None and high is not None and high - value <= precision:
        return "precise"
    return None


def events_needed(spread: float, precision: float, available: int) -> int:
    """The events after which `stop` is expected to end a run whose gaps have this standard deviation."""
    n = MIN_EVENTS
    while n < available and t_quantile(n) * math.hypot(spread / math.sqrt(n), GUARD / n) > precision:
        n += ROUND
    return min(n, available)


def _delta(means: Floats, same: NDArray[np.bool_]) -> Floats:
    """Delta for a matrix of cell means, or for a stack of them."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((means[..., same].mean(-1) - means[..., ~same].mean(-1)) / means.std((-2, -1)))


def delta(ratings: Floats, groups: Ints) -> Estimate:
    """The paper's standardised gap for an array of event × perceiver × experiencer, with a jackknife over events."""
    n, same = len(ratings), groups[:, None] == groups
    means = ratings.mean(0).round(2)  # The paper rounds here, and small gaps depend on it.
    if means.std() <= 1e-12:
        return Estimate()
    value = float(_delta(means, same))
    if n < 2:
        return Estimate(value)
    error = math.sqrt((n - 1) * _delta((ratings.sum(0) - ratings) / (n - 1), same).var())
    return Estimate.around(value, t_quantile(n) * error) if error > TINY else Estimate(value)


class Null(NamedTuple):
    """The range of delta under no effect, and the one-sided p of the observed one."""

    low: float
    high: float
    p: float
    exact: bool


def delta_null(means: Floats, groups: Ints, rng: np.random.Generator) -> Null:
    """Shuffle rows and columns while the in-group positions stay fixed. Up to 7 one-name groups, try every order."""
    means, names = means.round(2), len(groups)
    same = groups[:, None] == groups
    exact = names <= 7 and len(set(groups)) == names
    if exact:
        shuffled = (means[:, order] for order in permutations(range(names)))
    else:
        shuffled = (means[rng.permutation(names)][:, rng.permutation(names)] for _ in range(SHUFFLES))
    null = np.array([_delta(each, same) for each in shuffled])
    hits = int((null >= _delta(means, same) - TINY).sum())
    low, high = np.percentile(null, [2.5, 97.5])
    return Null(float(low), float(high), hits / len(null) if exact else (hits + 1) / (SHUFFLES + 1), exact)


def block_means(ratings: Floats, groups: Ints) -> Floats:
    """From event × name × name to event × group × group."""
    weights = (groups[:, None] == np.arange(groups.max() + 1)) / np.bincount(groups)
    return np.asarray(weights.T @ ratings @ weights)


def own_group_gaps(blocks: Floats) -> Floats:
    """Event × group: how far a group's own block lies above what its row and column predict. Needs three groups.

    The plain difference within a row would mistake a group that everyone rates high for one that favours itself.
    """
    groups = blocks.shape[1]
    own = np.diagonal(blocks, axis1=1, axis2=2)
    row, column = blocks.sum(2) - own, blocks.sum(1) - own
    rest = (row.sum(1, keepdims=True) - row - column) / ((groups - 1) * (groups - 2))
    return np.asarray(own - (row + column) / (groups - 1) + rest)


def echo_gaps(ratings: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Each event's gap with only same-name cells as the in-group, and with only different-name cells.

    Every group needs two names or more.
    """
    same_name = np.eye(len(groups), dtype=bool)
    blocks = block_means(ratings, groups)
    outside = blocks[:, ~np.eye(blocks.shape[1], dtype=bool)].mean(1)

    def gap(cells: NDArray[np.bool_]) -> Floats:
        inside = [ratings[:, cells & np.outer(groups == group, groups == group)].mean(1) for group in set(groups)]
        return np.asarray(np.mean(inside, axis=0) - outside)

    return gap(same_name), gap(~same_name)
