"""The pretrained models that the assessor builds on, each fetched at a pinned revision and checksum."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from logging import ERROR
from pathlib import Path

from huggingface_hub import hf_hub_download, logging

from empathometer.errors import InputError


@dataclass(frozen=True)
class Pretrained:
    repository: str
    revision: str
    megabytes: int
    checksums: Mapping[str, str]
    needed_by: str = "The assessor"

    def fetch(self, name: str) -> Path:
        verbosity = logging.get_verbosity()
        logging.set_verbosity(ERROR)  # Or each retry prints two lines.
        try:
            path = Path(hf_hub_download(self.repository, name, revision=self.revision))
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
        except Exception as error:  # The hub's client raises many kinds, some from its HTTP library.
            raise InputError(
                f"{self.needed_by} needs {self.repository} ({self.megabytes} MB), which could not be fetched from the "
                f"Hugging Face hub ({type(error).__name__}). Check the network, or set HF_HOME to a copy of a cache "
                "that holds it."
            ) from error
        finally:
            logging.set_verbosity(verbosity)
        if checksum != self.checksums[name]:
            raise InputError(
                f"The file {path.resolve()} has the wrong checksum. Delete it, and it will be fetched again."
            )
        return path


DEBERTA = Pretrained(  # Apache-2.0.
    "cross-encoder/nli-deberta-v3-base",
    "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    738,
    {
        "model.safetensors": "d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa",
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    },
)
MINILM = Pretrained(  # Apache-2.0.
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    23,
    {
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
