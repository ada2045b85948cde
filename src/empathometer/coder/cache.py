"""The trained coder on disk: arrays only, written whole or not at all, and trained again if damaged."""

import hashlib
import os
from contextlib import AbstractContextManager
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pooch
from filelock import FileLock, Timeout
from rich.console import Console

from empathometer.coder import training
from empathometer.coder.classifier import Coder, Weights
from empathometer.coder.encoder import Encoder
from empathometer.errors import InputError

# The files that settle the weights. Any change to them renews the cache.
DESIGN = ("annomi.py", "classifier.py", "codes.py", "encoder.py", "features.py", "text.py", "training.py", "typed.toml")


def location(version: int) -> Path:
    folder = Path(os.environ.get("EMPATHOMETER_CACHE") or pooch.os_cache("empathometer")).expanduser()
    return folder.absolute() / f"coder-{version}-{_design()}.npz"


@cache
def _design() -> str:
    return hashlib.sha256(b"".join(files(__package__).joinpath(name).read_bytes() for name in DESIGN)).hexdigest()[:12]


@cache
def coder(path: Path) -> Coder:
    encoder = Encoder()
    return Coder(encoder, weights(path, encoder))


def weights(path: Path, encoder: Encoder) -> Weights:
    if saved := _read(path):
        return saved
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(path, console):
            return _read(path) or _write(path, training.train(encoder, console))
    except OSError as error:
        raise InputError(
            f"Cannot save the coder in {path.parent}: {error.strerror}. Set EMPATHOMETER_CACHE to another folder."
        ) from error


def _locked(path: Path, console: Console) -> AbstractContextManager[object]:
    """The system frees the lock of a process that is killed."""
    lock = FileLock(path.with_suffix(".lock"))
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        console.print("Waiting for another process to finish training the coder.")
        return lock.acquire()


def _read(path: Path) -> Weights | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return Weights(**arrays)
    except Exception:  # Absent or damaged: zip checks each array's CRC, and the two readers raise many kinds.
        return None


def _write(path: Path, trained: Weights) -> Weights:
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez_compressed(file, **trained._asdict())
    partial.replace(path)
    return trained
