"""A turn as a row of numbers. Nothing here is learnt, so a row depends on its own turn alone."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from empathometer.coder.codes import Turn
from empathometer.coder.encoder import Encoder, Floats
from empathometer.coder.text import plain, sentences

_TOKEN = re.compile(r"[\w']+|[?.,!]|-$")
_WORD = re.compile(r"[\w']+")
_FILLERS = frozenset({"okay", "ok", "so", "and", "yeah", "well", "right", "all", "alright", "mm", "hmm", "mhm"}).union(
    {"oh", "but", "now", "yes", "huh", "like", ",", "."}
)
_CUT_OFF = ("-", "—")


@dataclass(frozen=True)
class Rows:
    """A row for each turn, in two parts: its few `words` among very many, and `numbers` that every turn has."""

    words: sparse.csr_matrix
    numbers: Floats

    def __getitem__(self, which: Any) -> "Rows":
        return Rows(self.words[which], self.numbers[which])


def stacked(parts: Sequence[Rows]) -> Rows:
    return Rows(sparse.vstack([part.words for part in parts]), np.vstack([part.numbers for part in parts]))


def features(encoder: Encoder, turns: Sequence[Turn]) -> Rows:
    """Each block is scaled by how much it should count."""
    texts, befores = [plain(turn.text) for turn in turns], [plain(turn.before) for turn in turns]
    encodings = encoder.encode(texts)
    words = [
        1.4 * _hashed(map(_phrases, texts), 2**17),
        0.7 * _hashed(map(_openings, texts), 2**15),
        0.8 * _hashed(map(_phrases, befores), 2**16),
    ]
    numbers = [
        0.7 * np.array(list(map(_shape, texts, befores))),
        2.0 * np.array([encoding.early for encoding in encodings]),
        1.25 * np.array([encoding.late for encoding in encodings]),
    ]
    return Rows(sparse.hstack(words, format="csr", dtype=np.float32), np.hstack(numbers, dtype=np.float32))


def _hashed(rows: Iterable[list[str]], width: int) -> sparse.csr_matrix:
    return normalize(FeatureHasher(width, input_type="string").transform(map(dict.fromkeys, rows)))


def _phrases(text: str) -> list[str]:
    """Runs of one to three tokens."""
    tokens = ["^", *_TOKEN.findall(text), "$"]
    return [" ".join(tokens[start : start + size]) for size in (1, 2, 3) for start in range(len(tokens) - size + 1)]


def _clauses(text: str) -> list[list[str]]:
    """The tokens of each sentence, from the first that says something."""
    trimmed = (list(dropwhile(_FILLERS.__contains__, _TOKEN.findall(sentence))) for sentence in sentences(text))
    return [tokens for tokens in trimmed if tokens]


def _openings(text: str) -> list[str]:
    """How each sentence begins: alone, with whether it asks, and again for the last."""
    clauses, found = _clauses(text), []
    for tokens in clauses:
        kinds = ["any", "asks" if tokens[-1] == "?" else "says", *(["last"] if tokens is clauses[-1] else [])]
        found += [" ".join([kind, *tokens[:size]]) for kind in kinds for size in (1, 2, 3)]
    return found or ["nothing"]


def _shape(text: str, before: str) -> list[float]:
    """Lengths, question marks, pronouns, interruptions, and words taken up from the client: each about 0 to 1."""
    words, heard, clauses = _WORD.findall(text), _WORD.findall(before), _clauses(text)
    asked = [tokens for tokens in clauses if tokens[-1] == "?"]
    long_words = {word for word in words if len(word) > 3}
    return [
        math.log1p(len(words)) / 3,
        math.log1p(_tokens_in(clauses)) / 3,
        "?" in text,
        bool(clauses) and clauses[-1][-1] == "?",
        _tokens_in(asked) / max(_tokens_in(clauses), 1),
        min(1, 5 * sum(word.startswith("you") for word in words) / max(len(words), 1)),
        min(1, 5 * sum(word.partition("'")[0] in ("i", "we") for word in words) / max(len(words), 1)),
        text.startswith(_CUT_OFF),
        text.endswith(_CUT_OFF),
        math.log1p(len(heard)) / 3,
        before.endswith("?"),
        before.endswith(_CUT_OFF),
        len(long_words.intersection(heard)) / max(len(long_words), 1),
    ]


def _tokens_in(clauses: list[list[str]]) -> int:
    return sum(map(len, clauses))
