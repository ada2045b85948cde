"""Agreement among several raters."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from empathometer.stats.agreement import _kappa


def mean_kappa(pairs: Iterable[tuple[ArrayLike, ArrayLike]]) -> float | None:
    """The mean quadratic-weighted kappa of pairs of raters, leaving out a pair who both gave one rating throughout."""
    kappas = np.array([_kappa(np.asarray(a, dtype=float), np.asarray(b, dtype=float)) for a, b in pairs])
    return None if np.isnan(kappas).all() else float(np.nanmean(kappas))
