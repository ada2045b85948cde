"""Whether a network can share prefixes.

Recurrent layers and position schemes that ignore `position_ids` would give wrong numbers without any error, so the
network's own word is checked against a plain pass.
"""

import inspect
from typing import Any

import torch

from empathometer.models.hf import batch
from empathometer.models.hf.plain import Writing
from empathometer.models.hf.prompts import Prompt

PROMPTS = ((11, 12, 13, 14, 15, 16), (11, 12, 17))


def reach(network: Any) -> int:
    """The longest sequence for which the shared path gives this network's true output; 0 where it never does."""
    config = network.config.get_text_config()
    attends = set(getattr(config, "layer_types", None) or ()) <= {"full_attention", "sliding_attention"}
    selective = "logits_to_keep" in inspect.signature(network.forward).parameters
    if not (attends and selective and network.is_backend_compatible() and _agrees(network)):
        return 0
    limits = [getattr(config, "sliding_window", None) or 2**31]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # One token beyond this changes the angles of all that share its pass.
        limits.append(rope["original_max_position_embeddings"])
    return int(min(limits))


class _Watched(Writing):
    def __post_init__(self) -> None:
        self.seen: list[torch.Tensor] = []

    def extend(self, logits: torch.Tensor) -> int:
        self.seen.append(logits.cpu())
        return super().extend(logits)


@torch.inference_mode()
def _agrees(network: Any) -> bool:
    """A reply's first token comes from the tree and its second from the batch, so this tries both."""
    writings = [_Watched(Prompt(tokens), 2, 0, 0, frozenset()) for tokens in PROMPTS]
    try:
        list(batch.generate(network, writings))
    except Exception:  # Whatever it is that the network cannot do, the plain path does not need it.
        return False
    for writing in writings:
        tokens = torch.tensor([[*writing.prompt.tokens, writing.tokens[0]]], device=network.device)
        expected = network(input_ids=tokens).logits[0, -2:].cpu()
        error = expected.float().log_softmax(-1) - torch.stack(writing.seen).float().log_softmax(-1)
        if not error.abs().mean(-1).max() <= (1e-3 if network.dtype == torch.float32 else 0.5):
            return False
    return True
