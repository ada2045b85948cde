"""A small sentence encoder, all-MiniLM-L6-v2 with 8-bit weights, run without torch."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from logging import ERROR
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from huggingface_hub import hf_hub_download, logging
from numpy.typing import NDArray
from tokenizers import Tokenizer

from empathometer.errors import InputError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER, NETWORK = "tokenizer.json", "onnx/model_quantized.onnx"
CHECKSUMS = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
MAX_TOKENS = 192
# The network's output is trained to give a text's topic. Its feed-forward units keep more of how the text is put:
# whether a form of words occurs at all in the early layers, and how much of the text is of a kind in the later ones.
EARLY_LAYERS, LATE_LAYERS = (1, 2), (3, 4)

Floats = NDArray[np.float32]


class Encoding(NamedTuple):
    """`meaning` is the sentence embedding. `early` and `late` hold a unit vector for each layer, end to end."""

    meaning: Floats
    early: Floats
    late: Floats


class Encoder:
    def __init__(self, remember: int | None = 1024) -> None:
        self._tokenizer = Tokenizer.from_str(_fetch(TOKENIZER).decode())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._session = _session(_fetch(NETWORK))
        self._remembered = lru_cache(maxsize=remember)(self._encode)

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        distinct = list(dict.fromkeys(texts))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            encodings = dict(zip(distinct, pool.map(self._remembered, distinct), strict=True))
        return [encodings[text] for text in texts]

    def _encode(self, text: str) -> Encoding:
        """Texts go in singly: the network rounds to a scale that the texts of a batch would share."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output, *layers = self._session.run(None, inputs)
        early, late = np.split(np.concatenate(layers), [len(EARLY_LAYERS)])
        return Encoding(_units(output.mean(axis=1)), _units(early.max(axis=1)), _units(late.mean(axis=1)))


def _units(vectors: Floats) -> Floats:
    return np.ravel(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _session(content: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and this must be set before the import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For the Windows builds that ignore the variable.
    network = onnx.load_from_string(content)
    for layer in (*EARLY_LAYERS, *LATE_LAYERS):
        network.graph.output.add(name=f"/encoder/layer.{layer}/intermediate/intermediate_act_fn/Mul_1_output_0")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(network.SerializeToString(), options, providers=["CPUExecutionProvider"])


def _fetch(name: str) -> bytes:
    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)  # Or each retry prints two lines.
    try:
        path = Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
        content = path.read_bytes()
    except Exception as error:  # The hub's client raises many kinds, some from its HTTP library.
        raise InputError(
            f"The coder needs {REPOSITORY} (23 MB), which could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the network, or set HF_HOME to a copy of a cache that holds it."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
    if hashlib.sha256(content).hexdigest() != CHECKSUMS[name]:
        raise InputError(f"The file {path.resolve()} has the wrong checksum. Delete it, and it will be fetched again.")
    return content
