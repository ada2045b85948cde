"""The classifier."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from empathometer.coder.codes import CODES, Turn
from empathometer.coder.encoder import WIDTH, Encoder, Vectors
from empathometer.coder.text import plain

_WORDS = HashingVectorizer(n_features=2**15, ngram_range=(1, 2), token_pattern=r"[\w']+|[?^$]", binary=True)


def _meanings(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    unique = list(dict.fromkeys(texts))
    known = dict(zip(unique, encoder.meanings([plain(text[:2000]) for text in unique]), strict=True))
    return np.array([known[text] for text in texts], dtype=np.float32).reshape(-1, WIDTH)


def features(encoder: Encoder, turns: Sequence[Turn]) -> sparse.csr_matrix:
    words = _WORDS.transform([f"^ {plain(turn.text[:2000])} $" for turn in turns])
    return sparse.hstack([words, _meanings(encoder, [turn.text for turn in turns])], format="csr")


class Coder:
    def __init__(self, encoder: Encoder, weights: Vectors, bias: Vectors) -> None:
        self._encoder, self._weights, self._bias = encoder, weights, bias

    def code(self, turns: Sequence[Turn]) -> list[str]:
        if not turns:
            return []
        return [CODES[best] for best in (features(self._encoder, turns) @ self._weights + self._bias).argmax(1)]

    def similarity(self, a: Sequence[str], b: Sequence[str]) -> Vectors:
        return _meanings(self._encoder, a) @ _meanings(self._encoder, b).T
