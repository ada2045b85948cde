"""Score and generate one prompt at a time, sharing no prefixes. It works for any network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from empathometer.models.hf.prompts import NextTokens, Prompt, Tokens


@dataclass
class Generation:
    """A reply that is being generated. It samples from the whole distribution: no top-k, top-p or penalty applies."""

    prompt: Prompt
    limit: int
    temperature: float
    seed: int
    ends: frozenset[int]
    tokens: list[int] = field(default_factory=list)
    ended: bool = False
    on_logits: Callable[[torch.Tensor], None] | None = None  # Called after each token is added, with its logits.

    def __post_init__(self) -> None:
        self._generator = torch.Generator().manual_seed(self.seed)

    @property
    def done(self) -> bool:
        return self.ended or len(self.tokens) >= self.limit

    def extend(self, logits: torch.Tensor) -> int:
        if self.temperature:
            weights = (logits.float().cpu() / self.temperature).softmax(-1)
            token = int(torch.multinomial(weights, 1, generator=self._generator))
        else:
            token = int(logits.float().cpu().numpy().argmax())  # Several times as fast as torch's.
        if token in self.ends:
            self.ended = True
        else:
            self.tokens.append(token)
            if self.on_logits:
                self.on_logits(logits)
        return token


def _inputs(network: Any, prompt: Prompt, more: Tokens = ()) -> dict[str, Any]:
    ids = torch.tensor([prompt.tokens + more])
    inputs: dict[str, Any] = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    for name, value in prompt.extras.items():
        if value.shape == (1, len(prompt.tokens)):  # One entry a token: the added ones are text, like the last.
            value = torch.cat([value, value[:, -1:].expand(1, len(more))], dim=1)
        inputs[name] = value.to(network.dtype) if value.is_floating_point() else value
    return {name: value.to(network.device) for name, value in inputs.items()}


@torch.inference_mode()
def score(network: Any, prompts: Sequence[Prompt]) -> Iterator[tuple[int, NextTokens]]:
    for index, prompt in enumerate(prompts):
        branches = prompt.spellings.branches
        found: dict[Tokens, Mapping[int, float]] = {}
        for longest in sorted(branches, key=len, reverse=True):
            if longest not in found:  # One pass also serves every shorter start of the same answer.
                logits = network(**_inputs(network, prompt, longest)).logits[0, len(prompt.tokens) - 1 :]
                for length, row in enumerate(logits.float().softmax(-1)):
                    tokens = branches[longest[:length]]
                    found[longest[:length]] = dict(zip(tokens, row[tokens].tolist(), strict=True))
        yield index, found


@torch.inference_mode()
def generate(network: Any, generations: Sequence[Generation]) -> Iterator[int]:
    from transformers import GenerationConfig, LogitsProcessorList, StoppingCriteriaList

    for index, generation in enumerate(generations):

        def choose(_: torch.Tensor, logits: torch.Tensor, generation: Generation = generation) -> torch.Tensor:
            forced = torch.full_like(logits, -torch.inf)
            forced[0, generation.extend(logits[0])] = 0
            return forced

        # A fresh configuration, as the model's own may hold penalties that would change the logits.
        ends = list(generation.ends)
        network.generation_config = GenerationConfig(eos_token_id=ends, pad_token_id=min(ends, default=0))
        network.generate(
            **_inputs(network, generation.prompt),
            max_new_tokens=generation.limit,
            logits_processor=LogitsProcessorList([choose]),
            stopping_criteria=StoppingCriteriaList([lambda *_, generation=generation, **__: generation.done]),
        )
        yield index
