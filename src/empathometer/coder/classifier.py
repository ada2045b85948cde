"""A linear classifier of turns: logistic regression, with each of the four codes given the same total weight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg

from empathometer.coder.codes import CODES, Turn
from empathometer.coder.encoder import Encoder, Floats
from empathometer.coder.features import Rows, features
from empathometer.coder.text import plain

BATCH = 200  # Turns.
JITTER = 0.01  # Repeated turns would make the inner products singular.


class Weights(NamedTuple):
    """A row for each code."""

    words: Floats
    numbers: Floats
    intercepts: Floats

    def codes(self, rows: Rows) -> list[str]:
        scores = rows.words @ self.words.T + _products(rows.numbers, self.numbers) + self.intercepts
        return [CODES[best] for best in scores.argmax(axis=1)]


def fit(rows: Rows, codes: Sequence[str]) -> Weights:
    """There are far more features than turns, so the fit is made in the space that the turns span.

    The Cholesky factor of their inner products has the same inner products, and so the same solution.
    """
    from sklearn.linear_model import LogisticRegression

    products = rows.numbers @ rows.numbers.T
    for start in range(0, len(products), BATCH):
        products[start : start + BATCH] += (rows.words[start : start + BATCH] @ rows.words.T).toarray()
    products[np.diag_indices_from(products)] += JITTER
    factor = linalg.cholesky(products.T, lower=True, overwrite_a=True)
    centre = factor.mean(axis=0)  # The solver needs far fewer steps on centred columns.
    fitted = LogisticRegression(class_weight="balanced", tol=3e-4, max_iter=1000)
    fitted.fit(factor - centre, [CODES.index(code) for code in codes])
    by_turn = linalg.solve_triangular(factor, fitted.coef_.T.astype(np.float32), lower=True, trans="T").T
    return Weights(by_turn @ rows.words, by_turn @ rows.numbers, fitted.intercept_ - fitted.coef_ @ centre)


def _products(a: Floats, b: Floats) -> Floats:
    """Of each row with each, pair by pair: the rounding of a matrix product varies with its shape."""
    return np.asarray(np.vecdot(a[:, np.newaxis], b))


def batches(turns: Sequence[Turn]) -> list[Sequence[Turn]]:
    return [turns[start : start + BATCH] for start in range(0, len(turns), BATCH)]


class Coder:
    def __init__(self, encoder: Encoder, weights: Weights) -> None:
        self._encoder, self._weights = encoder, weights

    def code(self, turns: Sequence[Turn]) -> list[str]:
        """One of CODES for each turn, whatever the other turns are."""
        return [code for batch in batches(turns) for code in self._weights.codes(features(self._encoder, batch))]

    def similarity(self, a: Sequence[str], b: Sequence[str]) -> Floats:
        """The cosine between the meanings of each text of `a` and each of `b`."""
        if not (a and b):
            return np.zeros((len(a), len(b)), dtype=np.float32)
        return _products(self._meanings(a), self._meanings(b))

    def _meanings(self, texts: Sequence[str]) -> Floats:
        return np.array([encoding.meaning for encoding in self._encoder.encode([plain(text) for text in texts])])
