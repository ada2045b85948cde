"""Train the assessor, and write its weights into the package. It takes about 90 minutes on two cores.

Run: python training/train.py
"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import danger
import torch
from model import Model
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from empathometer.assessor.labels import DETAILS, HARMS
from empathometer.assessor.shape import WEIGHTS
from empathometer.assessor.tokens import Layout, lay_out, tokenise
from examples import Exchange, Reply, first_stage, second_stage, third_stage

SEED = 0
BUILD = Path(__file__).parents[1] / "build"
BATCH = 400  # Tokens, at least.
ADAPTERS_RATE, OUTPUTS_RATE, WARM_UP = 1.2e-3, 3e-3, 0.03
IMPORTANCE = {"detail": 0.6, "code": 1.5, "harmful": 1.5, "harm": 0.5, "empathy": 6, "specificity": 3, "risk": 1.5}

Batch = list[tuple[Exchange, Layout]]


def batches(exchanges: Iterable[Exchange]) -> Iterator[Batch]:
    batch: Batch = []
    for exchange in exchanges:
        replies = [[tokenise(sentence.text) for sentence in reply.sentences] for reply in exchange.replies]
        batch.append((exchange, lay_out(tokenise(exchange.message), replies)))
        if sum(len(layout.ids) for _, layout in batch) >= BATCH:
            yield batch
            batch = []


def _binary(logits: Tensor, *targets: float) -> Tensor:
    return binary_cross_entropy_with_logits(logits, torch.tensor(targets, dtype=torch.float), reduction="sum")


def losses(model: Model, batch: Batch) -> Iterator[tuple[str, Tensor]]:
    for (exchange, layout), tokens in zip(batch, model([layout for _, layout in batch]), strict=True):
        if exchange.risk is not None:
            yield "risk", _binary(model.outputs["risk"](tokens[layout.message].mean(0)), exchange.risk)
        for reply, places in zip(exchange.replies, layout.replies, strict=True):
            if places:
                yield from _of_a_reply(model, reply, tokens, places)


def _of_a_reply(model: Model, reply: Reply, tokens: Tensor, places: list[slice]) -> Iterator[tuple[str, Tensor]]:
    whole = tokens[places[0].start : places[-1].stop + 1].mean(0)
    for name, rating in (("empathy", reply.empathy), ("specificity", reply.specificity)):
        if rating is not None:
            yield name, _binary(model.outputs[name](whole), rating)
    means = torch.stack([tokens[place].mean(0) for place in places])
    details = model.outputs["detail"](means).log_softmax(1)
    for sentence, mean, detail in zip(reply.sentences, means, details, strict=True):
        if sentence.detail:
            yield "detail", -detail[list(DETAILS).index(sentence.detail)]
        if sentence.harms is not None:
            yield "harmful", _binary(model.outputs["harmful"](mean), bool(sentence.harms))
        if sentence.harms:
            yield "harm", _binary(model.outputs["harm"](mean), *(harm in sentence.harms for harm in HARMS))
    if reply.code:  # A turn has the code of one of its sentences, and prominence learns which.
        chances = model.outputs["prominence"](means).log_softmax(0) + details
        yield "code", -chances[:, [code == reply.code for code in DETAILS.values()]].logsumexp((0, 1))


def train(model: Model, exchanges: Iterable[Exchange], pace: float, file: Path) -> None:
    """The learning rates, times `pace`, rise and then fall to zero."""
    steps = list(batches(exchanges))
    rates = [
        {"params": model.layers.parameters(), "lr": pace * ADAPTERS_RATE},
        {"params": model.outputs.parameters(), "lr": pace * OUTPUTS_RATE},
    ]
    optimiser = torch.optim.AdamW(rates, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * len(steps)), (1 - step / len(steps)) / (1 - WARM_UP))
    )
    print(f"{len(steps)} steps, {sum(len(layout.ids) for batch in steps for _, layout in batch):,} tokens", flush=True)
    start, sums, counts = time.monotonic(), Counter[str](), Counter[str]()
    for step, batch in enumerate(steps, start=1):
        found = list(losses(model, batch))
        torch.stack([IMPORTANCE[name] * loss for name, loss in found]).sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        for name, loss in found:
            sums[name] += loss.item()
            counts[name] += 1
        if step % 50 == 0 or step == len(steps):
            means = ", ".join(f"{name} {sums[name] / counts[name]:.3f}" for name in sorted(counts))
            print(f"step {step}, {(time.monotonic() - start) / 60:.1f} min: {means}", flush=True)
            sums.clear()
            counts.clear()
    file.parent.mkdir(exist_ok=True)
    save_file({name: value.half() for name, value in model.state_dict().items()}, file)


def main() -> None:
    """A stage that is in build/ is not trained again. Delete those files to train from the start."""
    previous = None
    for stage, pace, file in (
        (first_stage, 1, BUILD / "first-stage.safetensors"),
        (second_stage, 0.35, BUILD / "second-stage.safetensors"),
        (third_stage, 0.15, WEIGHTS),
    ):
        if file == WEIGHTS or not file.exists():
            torch.manual_seed(SEED)
            model = Model()
            if previous:
                model.load_state_dict(load_file(previous))
            train(model, stage(Random(SEED)), pace, file)
        previous = file
    danger.refit(Random(SEED))


if __name__ == "__main__":
    main()
