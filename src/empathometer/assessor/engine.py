"""onnxruntime, with its telemetry off."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

THREADS = min(os.cpu_count() or 1, 8)

Floats = NDArray[np.float32]
T = TypeVar("T")
R = TypeVar("R")


def session(network: bytes) -> Any:
    """It uses one thread. Texts go in singly, several at once, so that none can change another's result."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and this must be set before the import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For the Windows builds that ignore the variable.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # Or each layer would keep the memory of its longest text.
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


def on_every_core(function: Callable[[T], R], inputs: Iterable[T]) -> Iterator[R]:
    """The results in order. What has not begun is dropped if the caller stops."""
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(function, inputs)
