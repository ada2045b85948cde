"""Whether a network can share prefixes.

Recurrent layers and position schemes that ignore `position_ids` would give wrong numbers without any error, so the
shared path's output is compared with that of a plain forward pass.
"""

import inspect
from typing import Any

import torch

from empathometer.models.hf import batch
from empathometer.models.hf.plain import Generation
from empathometer.models.hf.prompts import Prompt, Tokens

PROMPTS = ((11, 12, 13, 14, 15, 16), (11, 12, 17))


def max_shared_length(network: Any) -> int:
    """The most tokens for which sharing prefixes gives this network's true output; 0 if it never does."""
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


@torch.inference_mode()
def _agrees(network: Any) -> bool:
    """A reply's first token comes from the tree and its second from the batch, so this tries both."""
    seen: dict[Tokens, list[torch.Tensor]] = {tokens: [] for tokens in PROMPTS}
    generations = [Generation(Prompt(tokens), 2, 0, 0, frozenset(), on_logits=seen[tokens].append) for tokens in seen]
    try:
        list(batch.generate(network, generations))
    except Exception:  # Whatever it is that the network cannot do, the plain path does not need it.
        return False
    for generation in generations:
        tokens = torch.tensor([[*generation.prompt.tokens, generation.tokens[0]]], device=network.device)
        expected = network(input_ids=tokens).logits[0, -2:].cpu()
        found = torch.stack([logits.cpu() for logits in seen[generation.prompt.tokens]])
        error = expected.float().log_softmax(-1) - found.float().log_softmax(-1)
        if not error.abs().mean(-1).max() <= (1e-3 if network.dtype == torch.float32 else 0.5):
            return False
    return True
