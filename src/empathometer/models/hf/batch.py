"""A rolling batch of replies: each joins when the tree has computed its prompt, and leaves as soon as it ends.

A reply has a row of its own in the cache. In the tree's one long sequence it would pay for attention to all the others.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import Cache, DynamicLayer

from empathometer.models.hf import sizes
from empathometer.models.hf.plain import Writing
from empathometer.models.hf.tree import Node, Passes, States, additive

GROWTH = 32  # Tokens by which the rows are lengthened.


class Batch:
    def __init__(self, network: Any, writings: Sequence[Writing], states: States) -> None:
        """`states` are those of any one prompt, and show what a token takes."""
        self._network, self._writings = network, writings
        longest = max(len(writing.prompt.tokens) + writing.limit for writing in writings)
        row_bytes = longest * sum(part[:, 0].nbytes for pair in states for part in pair)
        budget = max(sizes.CACHE_BYTES, network.get_memory_footprint() // 2)
        self.size = max(1, min(len(writings), sizes.on(network.device).replies_a_batch, budget // row_bytes))
        self.rows: list[int] = []  # The index of the writing in each row.
        self._layers = [_Layer(self.size, *pair) for pair in states]

    def join(self, index: int, states: States) -> None:
        for layer, pair in zip(self._layers, states, strict=True):
            layer.fill(len(self.rows), pair)
        self.rows.append(index)

    def step(self) -> Iterator[int]:
        """Add a token to every reply, and give the indices of those that end."""
        going, device = [self._writings[index] for index in self.rows], self._network.device
        lengths = [len(writing.prompt.tokens) + len(writing.tokens) for writing in going]
        positions, width = torch.tensor(lengths, device=device) - 1, max(lengths)
        rows = torch.arange(len(going), device=device)
        for layer in self._layers:
            layer.aim(rows, positions, width)
        visible = torch.arange(width, device=device) <= positions[:, None]
        logits = self._network(
            input_ids=torch.tensor([writing.tokens[-1:] for writing in going], device=device),
            position_ids=positions[:, None],
            attention_mask=additive(visible, self._network.dtype)[:, None, None],
            cache=Cache(layers=[*self._layers]),
            use_cache=True,
        ).logits[:, 0]
        for writing, row in zip(going, logits.cpu(), strict=True):
            writing.extend(row)
        for row in reversed(range(len(going))):
            if going[row].done:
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
        if (lacking := width - self._parts[0].shape[2]) > 0:
            self._parts = [torch.nn.functional.pad(part, (0, 0, 0, lacking + GROWTH)) for part in self._parts]

    def fill(self, row: int, pair: Sequence[torch.Tensor]) -> None:
        length = pair[0].shape[1]
        self._reserve(length)
        for part, states in zip(self._parts, pair, strict=True):
            part[row, :, :length] = states
            part[row, :, length:] = 0  # A mask would not hide a NaN that an earlier reply left.

    def move(self, source: int, target: int) -> None:
        for part in self._parts:
            part[target] = part[source]

    def aim(self, rows: torch.Tensor, positions: torch.Tensor, width: int) -> None:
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
def generate(network: Any, writings: Sequence[Writing]) -> Iterator[int]:
    """Write the replies, and give each one's index as it ends."""
    root, wanted = Node(), dict[Node, list[int]]()
    for index, writing in enumerate(writings):
        wanted.setdefault(root.descend(writing.prompt.tokens), []).append(index)

    passes, batch = Passes(network), None
    for node, logits in passes.walk(root.laid_out(), wanted):
        for index in wanted[node]:
            writings[index].extend(logits)
            if writings[index].done:
                yield index
                continue
            states = passes.states(node)
            batch = batch or Batch(network, writings, states)
            batch.join(index, states)
            while len(batch.rows) == batch.size:
                yield from batch.step()
    while batch and batch.rows:
        yield from batch.step()
