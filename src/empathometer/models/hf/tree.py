"""Run many prompts through a network, computing every shared prefix once.

Prompts and their answers are merged into a tree of tokens, which is laid out depth first as one long sequence. A mask
lets each token attend only to its ancestors, and its position is its depth. So there is no padding, and what two
prompts or two answers share is computed a single time.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

import torch
from transformers import DynamicCache

from empathometer.models.hf import sizes
from empathometer.models.hf.prompts import NextTokens, Prompt, Tokens

States = Sequence[tuple[torch.Tensor, torch.Tensor]]  # Each layer's keys and values, as heads × tokens × width.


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

    def flatten(self) -> list["Node"]:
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


def additive_mask(visible: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """A mask to add to the attention scores, which is the form that every attention implementation takes."""
    return torch.zeros_like(visible, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min)


class Passes:
    """Forward passes along the laid-out tree. The cache keeps only the ancestors of what is still to come."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._cache: Any = DynamicCache()
        self._cached = self._ends = torch.zeros(0, dtype=torch.long)  # The `index` and `end` of each cached node.

    def walk(self, order: Sequence[Node], wanted: Container[Node]) -> Iterator[tuple[Node, torch.Tensor]]:
        """The logits after each wanted node. The output head is applied to no others."""
        device = self._network.device
        step = sizes.on(device).tokens_a_pass
        for start in range(0, len(order), step):
            nodes = order[start : start + step]
            self._keep(self._ends > start)
            new = torch.arange(start, start + len(nodes))
            self._cached = torch.cat([self._cached, new])
            self._ends = torch.cat([self._ends, torch.tensor([node.end for node in nodes])])
            read = [place for place, node in enumerate(nodes) if node in wanted]
            visible = self._visible_to(new[:, None]).to(device)
            logits = self._network(
                input_ids=torch.tensor([[node.token for node in nodes]], device=device),
                position_ids=torch.tensor([[node.depth for node in nodes]], device=device),
                attention_mask=additive_mask(visible, self._network.dtype)[None, None],
                cache=self._cache,
                use_cache=True,
                logits_to_keep=torch.tensor(read, dtype=torch.long, device=device),
            ).logits[0]
            yield from zip((nodes[place] for place in read), logits, strict=True)

    def states(self, node: Node) -> States:
        """The keys and values of the sequence that ends at a node which `walk` has just yielded."""
        path, layers = self._visible_to(node.index).nonzero()[:, 0].to(self._network.device), self._cache.layers
        return [(layer.keys[0].index_select(1, path), layer.values[0].index_select(1, path)) for layer in layers]

    def _visible_to(self, index: torch.Tensor | int) -> torch.Tensor:
        return (self._cached <= index) & (self._ends > index)

    def _keep(self, kept: torch.Tensor) -> None:
        if not kept.all():
            self._cached, self._ends = self._cached[kept], self._ends[kept]
            index = kept.nonzero()[:, 0].to(self._network.device)
            for layer in self._cache.layers:
                layer.keys, layer.values = layer.keys.index_select(-2, index), layer.values.index_select(-2, index)


@torch.inference_mode()
def score(network: Any, prompts: Sequence[Prompt]) -> Iterator[tuple[int, NextTokens]]:
    """Each prompt's index and next-token probabilities, as soon as its last branch is computed."""
    root, wanted = Node(), dict[Node, list[tuple[int, Tokens]]]()
    for index, prompt in enumerate(prompts):
        end = root.descend(prompt.tokens)
        for start in prompt.spellings.branches:
            wanted.setdefault(end.descend(start), []).append((index, start))

    found: list[dict[Tokens, Mapping[int, float]]] = [{} for _ in prompts]
    for node, logits in Passes(network).walk(root.flatten(), wanted):
        probabilities = logits.float().softmax(-1)
        for index, start in wanted[node]:
            branches = prompts[index].spellings.branches
            found[index][start] = dict(zip(branches[start], probabilities[branches[start]].tolist(), strict=True))
            if len(found[index]) == len(branches):
                yield index, found[index]
