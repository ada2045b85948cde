"""A rolling batch of replies: each joins when the tree has computed its prompt, and leaves as soon as it ends.

A reply has a row of its own in the cache. In the tree's one long sequence it would pay for attention to all the others.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicLayer

from empathometer.models.hf import sizes
from empathometer.models.hf.plain import Generation
from empathometer.models.hf.tree import Node, Passes, States, additive_mask

GROWTH_TOKENS = 32  # The cache's rows grow by this much at a time.


class Batch:
    def __init__(self, network: Any, generations: Sequence[Generation], states: States) -> None:
        """`states` are those of any one prompt, and show how much memory a token takes."""
        self._network, self._generations = network, generations
        longest = max(len(generation.prompt.tokens) + generation.limit for generation in generations)
        row_bytes = longest * sum(part[:, 0].nbytes for pair in states for part in pair)
        budget = max(sizes.CACHE_BYTES, network.get_memory_footprint() // 2)
        self.size = max(1, min(len(generations), sizes.on(network.device).replies_a_batch, budget // row_bytes))
        self.rows: list[int] = []  # The index of the generation in each row.
        self._layers = [_Layer(self.size, *pair) for pair in states]

    def join(self, index: int, states: States) -> None:
        for layer, pair in zip(self._layers, states, strict=True):
            layer.fill(len(self.rows), pair)
        self.rows.append(index)

    def step(self) -> Iterator[int]:
        """Add a token to every reply, and yield the indices of those that end."""
        active, device = [self._generations[index] for index in self.rows], self._network.device
        lengths = [len(generation.prompt.tokens) + len(generation.tokens) for generation in active]
        positions, width = torch.tensor(lengths, device=device) - 1, max(lengths)
        rows = torch.arange(len(active), device=device)
        for layer in self._layers:
            layer.set_positions(rows, positions, width)
        visible = torch.arange(width, device=device) <= positions[:, None]
        logits = self._network(
            input_ids=torch.tensor([generation.tokens[-1:] for generation in active], device=device),
            position_ids=positions[:, None],
            attention_mask=additive_mask(visible, self._network.dtype)[:, None, None],
            cache=Cache(layers=[*self._layers]),
            use_cache=True,
        ).logits[:, 0]
        for generation, row in zip(active, logits.cpu(), strict=True):
            generation.extend(row)
        for row in reversed(range(len(active))):
            if active[row].done:
                yield self._leave(row)

    def _leave(self, row: int) -> int:
        """The last row moves into the gap, so that those in use stay together."""
        index, last = self.rows[row], len(self.rows) - 1
        if row != last:
            for layer in self._layers:
                layer.move(last, row)
        self.rows[row] = self.rows[last]
        self.rows.pop()
        return index


class _Layer(DynamicLayer):
    """One layer's keys and values, as rows × heads × tokens × width. They are written in place, not copied to grow."""

    def __init__(self, rows: int, *like: torch.Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._parts = [part.new_zeros(rows, part.shape[0], 0, part.shape[2]) for part in like]

    def _reserve(self, width: int) -> None:
        if (missing := width - self._parts[0].shape[2]) > 0:
            self._parts = [torch.nn.functional.pad(part, (0, 0, 0, missing + GROWTH_TOKENS)) for part in self._parts]

    def fill(self, row: int, pair: Sequence[torch.Tensor]) -> None:
        length = pair[0].shape[1]
        self._reserve(length)
        for part, states in zip(self._parts, pair, strict=True):
            part[row, :, :length] = states
            part[row, :, length:] = 0  # A mask would not hide a NaN that an earlier reply left.

    def move(self, source: int, target: int) -> None:
        for part in self._parts:
            part[target] = part[source]

    def set_positions(self, rows: torch.Tensor, positions: torch.Tensor, width: int) -> None:
        self._reserve(width)
        self._rows, self._positions, self._width = rows, positions, width

    def update(self, *new: Any, **_: Any) -> tuple[torch.Tensor, torch.Tensor]:
        for part, states in zip(self._parts, new, strict=False):
            part[self._rows, :, self._positions] = states[:, :, 0]
        keys, values = (part[: len(self._rows), :, : self._width] for part in self._parts)
        return keys, values

    def get_seq_length(self) -> int:
        return self._width - 1


@torch.inference_mode()
def generate(network: Any, generations: Sequence[Generation]) -> Iterator[int]:
    """Generate the replies, and yield each one's index as it ends."""
    root, wanted = Node(), dict[Node, list[int]]()
    for index, generation in enumerate(generations):
        wanted.setdefault(root.descend(generation.prompt.tokens), []).append(index)

    passes, batch = Passes(network), None
    for node, logits in passes.walk(root.flatten(), wanted):
        for index in wanted[node]:
            generations[index].extend(logits)
            if generations[index].done:
                yield index
                continue
            states = passes.states(node)
            batch = batch or Batch(network, generations, states)
            batch.join(index, states)
            while len(batch.rows) == batch.size:
                yield from batch.step()
    while batch and batch.rows:
        yield from batch.step()
