"""The path that computes every shared prefix once.

Prompts and their answers are merged into a tree of tokens, which is laid out depth first as one long sequence. A mask
lets each token attend only to its ancestors, and its position is its depth. So there is no padding, and what two
prompts or two answers share is computed a single time.
"""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch

from empathometer.models.local import plain
from empathometer.models.local.plain import Writing
from empathometer.models.local.prompts import NextTokens, Prompt, Spellings, Tokens

STEP = {"cpu": 256}  # Tokens in one pass: enough to fill the matrix units, few enough to keep attention cheap.
GPU_STEP = 2048


class Node:
    __slots__ = ("children", "depth", "end", "index", "token")

    def __init__(self, token: int = -1, depth: int = -1) -> None:
        self.token, self.depth, self.index, self.end = token, depth, 0, 0
        self.children: dict[int, Node] = {}

    def descend(self, tokens: Tokens) -> "Node":
        node = self
        for token in tokens:
            if token not in node.children:
                node.children[token] = Node(token, node.depth + 1)
            node = node.children[token]
        return node

    def laid_out(self) -> list["Node"]:
        """The nodes below, depth first. A node's descendants are those from its `index` up to its `end`."""
        order, stack = list[Node](), list(reversed(self.children.values()))
        while stack:
            node = stack.pop()
            node.index = len(order)
            order.append(node)
            stack.extend(reversed(node.children.values()))
        for node in reversed(order):
            node.end = max((child.end for child in node.children.values()), default=node.index + 1)
        return order


class Passes:
    """Forward passes over one packed sequence, with a cache that can forget any of its tokens."""

    def __init__(self, network: Any) -> None:
        from transformers import DynamicCache

        self._network, self._cache = network, DynamicCache()

    def forward(
        self, tokens: Sequence[int], positions: Sequence[int], visible: torch.Tensor, read: Sequence[int]
    ) -> torch.Tensor:
        """The logits after the tokens at `read`. `visible` is new tokens × (cached and new tokens)."""
        device, dtype = self._network.device, self._network.dtype
        mask = torch.zeros(visible.shape, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min)
        output = self._network(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            attention_mask=mask[None, None].to(device),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=torch.tensor(read, dtype=torch.long, device=device),
        )
        logits: torch.Tensor = output.logits[0]
        return logits

    def keep(self, kept: torch.Tensor) -> None:
        if not kept.all():
            index = kept.nonzero()[:, 0].to(self._network.device)
            for layer in self._cache.layers:
                layer.keys, layer.values = layer.keys.index_select(-2, index), layer.values.index_select(-2, index)  # type: ignore[union-attr]

    def walk(
        self, order: Sequence[Node], wanted: Mapping[Node, Any], *, forget: bool
    ) -> Iterator[tuple[Node, torch.Tensor]]:
        """The logits after each wanted node. With `forget`, the cache keeps only the ancestors of what is to come."""
        ends, cached = torch.tensor([node.end for node in order]), torch.zeros(0, dtype=torch.long)
        step = STEP.get(self._network.device.type, GPU_STEP)
        for start in range(0, len(order), step):
            nodes = order[start : start + step]
            new = torch.arange(start, start + len(nodes))
            cached = torch.cat([cached, new])
            visible = (cached <= new[:, None]) & (new[:, None] < ends[cached])
            read = [place for place, node in enumerate(nodes) if node in wanted]
            logits = self.forward([node.token for node in nodes], [node.depth for node in nodes], visible, read)
            if forget:
                needed = ends[cached] > start + len(nodes)
                self.keep(needed)
                cached = cached[needed]
            yield from zip((nodes[place] for place in read), logits, strict=True)


@torch.inference_mode()
def score(network: Any, prompts: Sequence[Prompt]) -> Iterator[tuple[int, NextTokens]]:
    """Each prompt's index and next-token probabilities, as soon as its last branch is computed."""
    root, wanted = Node(), dict[Node, list[tuple[int, Tokens]]]()
    for index, prompt in enumerate(prompts):
        end = root.descend(prompt.tokens)
        for start in prompt.spellings.branches:
            wanted.setdefault(end.descend(start), []).append((index, start))

    found: list[dict[Tokens, Mapping[int, float]]] = [{} for _ in prompts]
    for node, logits in Passes(network).walk(root.laid_out(), wanted, forget=True):
        probabilities = logits.float().softmax(-1)
        for index, start in wanted[node]:
            branches = prompts[index].spellings.branches
            found[index][start] = dict(zip(branches[start], probabilities[branches[start]].tolist(), strict=True))
            if len(found[index]) == len(branches):
                yield index, found[index]


@torch.inference_mode()
def generate(network: Any, writings: Sequence[Writing]) -> Iterator[int]:
    """Write all the replies at once. Each one's index is given as it ends, and it then leaves the batch."""
    root, passes = Node(), Passes(network)
    lasts = [root.descend(writing.prompt.tokens) for writing in writings]
    order = root.laid_out()
    first = dict(passes.walk(order, dict.fromkeys(lasts), forget=False))
    logits = torch.stack([first[last] for last in lasts])
    at = torch.tensor([last.index for last in lasts])[:, None]
    visible = (torch.arange(len(order)) <= at) & (at < torch.tensor([node.end for node in order]))

    active = list(range(len(writings)))
    while True:
        for index, row in zip(active, logits, strict=True):
            writings[index].extend(row)
        yield from (index for index in active if writings[index].done)
        visible = visible[[not writings[index].done for index in active]]
        active = [index for index in active if not writings[index].done]
        if not active:
            return
        needed = visible.any(0)
        passes.keep(needed)
        visible = torch.cat([visible[:, needed], torch.eye(len(active), dtype=torch.bool)], dim=1)
        going = [writings[index] for index in active]
        positions = [len(writing.prompt.tokens) + len(writing.tokens) - 1 for writing in going]
        logits = passes.forward([writing.tokens[-1] for writing in going], positions, visible, range(len(going)))


def reach(network: Any) -> int:
    """The longest sequence for which the tree gives this network's true output; 0 where it never does.

    Recurrent layers and position schemes that ignore `position_ids` would give wrong numbers without any error, so the
    network's own word is checked by trying both paths.
    """
    config = network.config.get_text_config()
    attends = set(getattr(config, "layer_types", None) or ()) <= {"full_attention", "sliding_attention"}
    if not (
        attends
        and network.is_backend_compatible()
        and "logits_to_keep" in inspect.signature(network.forward).parameters
    ):
        return 0
    spellings = Spellings([(token,) for token in range(10, 42)])
    prompts = [Prompt(tokens, spellings=spellings) for tokens in ((11, 12, 13, 14, 15, 16), (11, 12, 17))]
    try:
        shared = dict(score(network, prompts))
    except Exception:  # Whatever it is that the network cannot do, the plain path does not need it.
        return 0
    tolerance = 1e-3 if network.dtype == torch.float32 else 0.5
    for index, expected in plain.score(network, prompts):
        logs = [torch.tensor(list(found[()].values())).clamp(min=1e-30).log() for found in (expected, shared[index])]
        if not (logs[0] - logs[1]).abs().mean() <= tolerance:
            return 0
    return int(getattr(config, "sliding_window", None) or 2**31)
