"""Time one harness on some workloads: `harnesses.py JOB.json RESULT.json`, in that harness's environment.

Each is called at its own model interface, from chat messages to replies or probabilities. Loading is not timed, and no
harness writes a log or a cache.
"""

import asyncio
import json
import math
import sys
import time
from collections import Counter
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import torch

ATTENTION = torch.nn.functional.scaled_dot_product_attention


class Empathometer:
    package = "empathometer"

    def __init__(self, model, dtype):
        from empathometer.models import open_model

        self.model = open_model(f"hf/{model},device=cpu,dtype={dtype}")
        with self.model._running() as engine:
            self.network = engine.network

    def ask(self, work, prompts, _):
        from empathometer.questions import Request
        from empathometer.questions.formats import format_from_json

        readout, limit = ("text", work["max_tokens"]) if work["max_tokens"] else ("probability", 1)
        requests = [
            Request(n.to_bytes(4), prompt["messages"], format_from_json(prompt["format"]), readout, False, limit, 0)
            for n, prompt in enumerate(prompts)
        ]
        replies = {request.id: reply for request, reply in self.model.answer(requests)}
        replies = [replies[request.id] for request in requests]
        if work["max_tokens"]:
            return [reply.text for reply in replies]
        # lm-eval's "1" includes "10" and "100", so ours are added up to match.
        return [
            [
                sum(p for other, p in zip(prompt["options"], reply.probabilities, strict=True) if other.startswith(one))
                for one in prompt["options"]
            ]
            for prompt, reply in zip(prompts, replies, strict=True)
        ]


class LmEval:
    """Its `logits_cache`, which lets options that differ only in their last token share a pass, is on."""

    package = "lm_eval"

    def __init__(self, model, dtype):
        from lm_eval.models.huggingface import HFLM

        self.model = HFLM(model, device="cpu", dtype=dtype, logits_cache=True)
        self.network = self.model.model

    def ask(self, work, prompts, batch):
        from lm_eval.api.instance import Instance

        self.model.batch_size_per_gpu = batch
        texts = [self.model.apply_chat_template(prompt["messages"]) for prompt in prompts]
        if work["max_tokens"]:
            settings = {"max_gen_toks": work["max_tokens"], "do_sample": False, "until": []}
            requests = [Instance("generate_until", {}, (text, settings), 0) for text in texts]
            return self.model.generate_until(requests, disable_tqdm=True)
        requests = [
            Instance("loglikelihood", {}, (text + prompt["lead_in"], option), 0)
            for text, prompt in zip(texts, prompts, strict=True)
            for option in prompt["options"]
        ]
        logs = iter(self.model.loglikelihood(requests, disable_tqdm=True))
        return [[math.exp(log) for log, _ in islice(logs, len(prompt["options"]))] for prompt in prompts]


class Inspect:
    """It is given every prompt at once and in order of length, so that it neither waits nor pads more than it must."""

    package = "inspect_ai"

    def __init__(self, model, dtype):
        from inspect_ai.model import get_model

        self.model = get_model(f"hf/{model}", device="cpu", dtype=dtype, do_sample=False).api
        self.network = self.model.model

    def ask(self, work, prompts, batch):
        from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig

        kinds = {"system": ChatMessageSystem, "user": ChatMessageUser}
        config = GenerateConfig(max_tokens=work["max_tokens"], max_connections=batch)
        chats = [[kinds[each["role"]](content=each["content"]) for each in prompt["messages"]] for prompt in prompts]
        order = sorted(
            range(len(chats)), key=lambda n: len(self.model.tokenizer.encode(self.model.hf_chat(chats[n], [])))
        )

        async def every():
            return await asyncio.gather(*(self.model.generate(chats[n], [], "none", config) for n in order))

        outputs = dict(zip(order, asyncio.run(every()), strict=True))
        return [outputs[n].completion for n in range(len(chats))]


HARNESSES = {"empathometer": Empathometer, "lm-eval": LmEval, "Inspect": Inspect}


class Meter:
    """What a network computes, padding and repeats included, and how long its two main parts take."""

    def __init__(self, network, clock):
        self.clock, self.totals, head = clock, Counter(), network.get_output_embeddings()
        layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Linear)]
        self.body, self.head = sum(layer.weight.numel() for layer in layers if layer is not head), head.weight.numel()
        embedding = network.get_input_embeddings()
        embedding.register_forward_pre_hook(lambda _, given: self.totals.update(tokens=given[0].numel()))
        head.register_forward_pre_hook(lambda _, given: self.totals.update(rows=given[0].shape[:-1].numel()))
        for layer in layers:
            layer.forward = self.timed("products", layer.forward)
        torch.nn.functional.scaled_dot_product_attention = self.timed("attention", ATTENTION)

    def timed(self, part, function):
        def call(*arguments, **named):
            start = self.clock()
            result = function(*arguments, **named)
            self.totals[part] += self.clock() - start
            return result

        return call

    def take(self):
        totals, self.totals = self.totals, Counter()
        return {**totals, "operations": 2 * (totals["tokens"] * self.body + totals["rows"] * self.head)}


def main(job):
    torch.set_num_threads(job["threads"])
    clock, kind = getattr(time, job["clock"]), HARNESSES[job["harness"]]
    results = {"versions": {name: version(name) for name in (kind.package, "torch", "transformers")}, "runs": []}
    for dtype, workloads in job["parts"]:
        harness = kind(job["model"], dtype)
        meter = Meter(harness.network, clock)
        assert harness.network.dtype == getattr(torch, dtype)

        def timed(work, count, batch, harness=harness, meter=meter):
            meter.take()
            start = clock()
            answers = harness.ask(work, work["prompts"][:count], batch)
            return {"seconds": clock() - start, "answers": answers, "batch": batch, **meter.take()}

        timed({**workloads[0], "max_tokens": 2}, 2, 2)  # The first call reads the weights from disk.
        results["runs"].append(runs := {})
        for work in workloads:
            count = len(work["prompts"])
            tried = [timed(work, work["trial"], batch) for batch in work["batches"] if kind is not Empathometer]
            best = min(tried, key=lambda run: run["seconds"], default={"batch": None})
            if not tried or work["trial"] < count:
                best = timed(work, count, best["batch"])
            runs[work["name"]] = best | {"tried": {run["batch"]: work["trial"] / run["seconds"] for run in tried}}
    return results


if __name__ == "__main__":
    job, result = map(Path, sys.argv[1:])
    result.write_text(json.dumps(main(json.loads(job.read_text("utf-8")))), "utf-8")
