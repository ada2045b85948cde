"""How close two texts are in meaning, by the sentence encoder all-MiniLM-L6-v2 with 8-bit weights."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from empathometer.assessor import engine
from empathometer.assessor.engine import Floats
from empathometer.assessor.hub import MINILM
from empathometer.assessor.text import plain

MAX_TOKENS = 192


@cache
def encoder() -> tuple[Tokenizer, Any]:
    tokenizer = Tokenizer.from_file(str(MINILM.fetch("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer, engine.session(MINILM.fetch("onnx/model_quantized.onnx").read_bytes())


@lru_cache(maxsize=32768)  # 55 MB when full. It holds every built-in seeker's lines and cues.
def _embedding(text: str) -> Floats:
    tokenizer, session = encoder()
    ids = np.array([tokenizer.encode(plain(text)).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean))


def closeness(text: str, others: Sequence[str]) -> list[float]:
    """The cosine between the meanings of `text` and each of the `others`."""
    return [round(float(_embedding(text) @ _embedding(other)), 3) for other in others]
