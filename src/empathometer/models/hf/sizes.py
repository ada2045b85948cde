"""How much is computed at once. The sizes for a CPU are measured; those for a GPU are not."""

from typing import NamedTuple

import torch

WINDOW = 1024  # Prompts among which shared prefixes are sought.
CACHE_BYTES = 2**31  # For replies being written, or half the size of the weights if that is more.


class Sizes(NamedTuple):
    """Large enough to keep the hardware busy and no larger, as attention costs more a token in a longer pass."""

    tokens_a_pass: int
    replies_a_batch: int


CPU = Sizes(256, 64)
GPU = Sizes(2048, 256)


def on(device: torch.device) -> Sizes:
    return CPU if device.type == "cpu" else GPU
