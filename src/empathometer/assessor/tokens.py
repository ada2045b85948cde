"""A message and its replies as one sequence of tokens.

The message sees only itself, so its risk does not depend on the reply. Each reply sees the message and itself, as if
it were the only one. Training puts several replies behind one message, and so reads the message once for them all.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from empathometer.assessor.hub import DEBERTA
from empathometer.assessor.text import plain

CLS, SEP = 1, 2
REACH = 128  # Tokens that are further apart than this count as this far apart.

Tokens = list[int]


class Layout(NamedTuple):
    """`distances` and `hidden` have a row for each token that looks, and a column for each that is looked at.

    `distances` run from 0 to twice REACH. `message` gives the place of the message's tokens, and `replies` that of
    each sentence of each reply.
    """

    ids: NDArray[np.int64]
    distances: NDArray[np.int64]
    hidden: NDArray[np.bool_]
    message: slice
    replies: list[list[slice]]


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(DEBERTA.fetch("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def tokenise(text: str) -> Tokens:
    """Never empty. The special tokens are in capitals, so no text in lower case can be taken for one."""
    return _tokenizer().encode(plain(text) or ".", add_special_tokens=False).ids or [SEP]


def lay_out(message: Tokens, replies: Sequence[Sequence[Tokens]]) -> Layout:
    ids = [CLS, *message, SEP]
    start = len(ids)
    positions, owners, places = list(range(start)), [0] * start, []
    for owner, reply in enumerate(replies, start=1):
        first, sentences = len(ids), []
        for sentence in reply:
            sentences.append(slice(len(ids), len(ids) + len(sentence)))
            ids += sentence
        ids.append(SEP)
        positions += range(start, start + len(ids) - first)
        owners += [owner] * (len(ids) - first)
        places.append(sentences)
    distances = np.subtract.outer(positions, positions).clip(-REACH, REACH) + REACH
    hidden = np.not_equal.outer(owners, owners) & np.not_equal(owners, 0)
    return Layout(np.array(ids, dtype=np.int64), distances.astype(np.int64), hidden, slice(0, start), places)
