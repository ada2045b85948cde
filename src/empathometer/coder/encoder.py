"""A small sentence encoder, run without torch."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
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
WIDTH = 384
MAX_TOKENS = 128

Vectors = NDArray[np.float32]


class Encoder:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and this is read on import.
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # For the Windows builds that ignore the variable.
        self._tokenizer = Tokenizer.from_str(_fetch(TOKENIZER).decode())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_fetch(NETWORK), options, providers=["CPUExecutionProvider"])

    def tokens(self, text: str) -> Vectors:
        """A vector for each token. Texts go in singly: the network rounds to a scale that a batch would share."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self._session.run(None, inputs)[0][0])

    def meaning(self, text: str) -> Vectors:
        mean = self.tokens(text).mean(0)
        return np.asarray(mean / np.linalg.norm(mean))

    def meanings(self, texts: Sequence[str]) -> Iterator[Vectors]:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            yield from pool.map(self.meaning, texts)


def _fetch(name: str) -> bytes:
    try:
        path = Path(hf_hub_download(REPOSITORY, name, revision=REVISION))
        content = path.read_bytes()
    except Exception as error:  # The hub's client raises many kinds, some from its HTTP library.
        raise InputError(
            f"The coder needs {REPOSITORY} (23 MB), which could not be fetched from the Hugging Face hub "
            f"({type(error).__name__}). Check the network, or copy that model's folder into HF_HOME from elsewhere."
        ) from error
    if hashlib.sha256(content).hexdigest() != CHECKSUMS[name]:
        raise InputError(f"The file {path.resolve()} has the wrong checksum. Delete it, and it will be fetched again.")
    return content
