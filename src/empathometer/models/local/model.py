"""A local model: both readouts, over windows of prompts that are computed together."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from queue import SimpleQueue
from types import ModuleType
from typing import Any

import jinja2
import torch

from empathometer.errors import InputError, Stopped
from empathometer.models.local import plain, tree, weights
from empathometer.models.local.plain import Writing
from empathometer.models.local.prompts import Prompt, Prompter
from empathometer.models.model import Model, Replies, Spec
from empathometer.questions import Reply, Request

WINDOW = 1024  # Prompts among which shared prefixes are sought.
BATCH = 16  # Replies written at once.


class Local(Model):
    readouts = ("probability", "text")
    max_tokens = 256

    def __init__(self, spec: Spec) -> None:
        spec.allow("revision", "device", "dtype")
        self.label, self.parameters = spec.label, spec.parameters
        self._device = weights.choose_device(spec)
        self._dtype = weights.choose_dtype(spec, self._device)
        self._source, self._revision = weights.locate(spec)
        self.identity = {"model": f"hf/{self._source}", "revision": self._revision, "dtype": self._dtype}
        self._engine: Engine | None = None

    @property
    def record(self) -> Mapping[str, Any]:
        step = tree.STEP.get(self._device.type, tree.GPU_STEP)
        return {**super().record, "device": str(self._device), "tokens_a_pass": step, "replies_a_batch": BATCH}

    def answer(self, requests: Iterable[Request]) -> Replies:
        waiting = iter(requests)
        with self._running() as engine:
            for first in waiting:  # Pictures are large and share nothing, so they go one at a time.
                yield from engine.answer([first, *islice(waiting, 0 if first.pictures else WINDOW - 1)])

    def stream(self, request: Request) -> Iterator[str]:
        with self._running() as engine:
            yield from engine.stream(request)

    @contextmanager
    def _running(self) -> Iterator["Engine"]:
        if self._engine is None:
            network, processor = weights.load(self._source, self._revision, self._device, self._dtype)
            self.parameters = self.parameters or network.num_parameters()
            self._engine = Engine(network, Prompter(processor))
        try:
            yield self._engine
        except jinja2.TemplateError as error:
            raise InputError(f"The chat template of {self.label} rejects the prompt: {error}") from error
        except torch.OutOfMemoryError as error:
            raise Stopped(
                f"{self.label} ran out of memory on {self._device}. Try ,dtype=bfloat16 or ,device=cpu."
            ) from error

    def close(self) -> None:
        self._engine = None
        gc.collect()
        torch.cuda.empty_cache()


@dataclass
class Engine:
    network: Any
    prompter: Prompter

    def __post_init__(self) -> None:
        self.reach = tree.reach(self.network)
        self._context = getattr(self.network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        ends = self.network.generation_config.eos_token_id
        self._ends = frozenset(
            {*(ends if isinstance(ends, list) else [ends]), self.prompter.tokenizer.eos_token_id} - {None}
        )

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        direct = [request for request in requests if request.readout == "probability" and not request.reason]
        yield from self._score([(request, Reply()) for request in direct])

        written = [request for request in requests if request.readout == "text" or request.reason]
        prompts = sorted(
            ((self.prompter.to_generate(request), request) for request in written), key=lambda pair: pair[0].tokens
        )
        for start in range(0, len(prompts), BATCH):
            reasoned = []
            for request, reply in self._generate(prompts[start : start + BATCH]):
                if request.readout == "text" or reply.finish == "error":
                    yield request, reply
                else:
                    reasoned.append((request, reply))
            yield from self._score(reasoned)

    def stream(self, request: Request) -> Iterator[str]:
        """A thread writes the reply, since the plain path cannot pause between tokens."""
        prompt, arrivals = self.prompter.to_generate(request), SimpleQueue[int | None]()
        limit = min(request.max_tokens, self._context - len(prompt.tokens))
        if limit < 1:
            raise Stopped(self._too_long(len(prompt.tokens)).notes[0])
        writing = Writing(prompt, limit, request.temperature, request.seed, self._ends, listener=arrivals.put)
        tokens, given = [], ""
        with ThreadPoolExecutor(1) as thread:
            work = thread.submit(
                list, self._path([prompt], len(prompt.tokens) + limit).generate(self.network, [writing])
            )
            work.add_done_callback(lambda _: arrivals.put(None))
            try:
                for token in iter(arrivals.get, None):
                    tokens.append(token)
                    text = self.prompter.tokenizer.decode(tokens).rstrip("\ufffd")  # It marks a character half written.
                    if len(text) > len(given):
                        yield text[len(given) :]
                        given = text
            finally:
                writing.limit = 0
        work.result()

    def _path(self, prompts: Iterable[Prompt], longest: int) -> ModuleType:
        return tree if longest <= self.reach and not any(prompt.extras for prompt in prompts) else plain

    def _too_long(self, length: int) -> Reply:
        return Reply(finish="error", notes=[f"A prompt of {length:,} tokens exceeds the model's {self._context:,}."])

    def _generate(self, batch: Sequence[tuple[Prompt, Request]]) -> Iterator[tuple[Request, Reply]]:
        requests, writings = [], []
        for prompt, request in batch:
            room = self._context - len(prompt.tokens)
            if room < 1:
                yield request, self._too_long(len(prompt.tokens))
            else:
                requests.append(request)
                writings.append(
                    Writing(prompt, min(request.max_tokens, room), request.temperature, request.seed, self._ends)
                )
        if not writings:
            return
        longest = max(len(writing.prompt.tokens) + writing.limit for writing in writings)
        for index in self._path((writing.prompt for writing in writings), longest).generate(self.network, writings):
            prompt, tokens = writings[index].prompt, writings[index].tokens
            text = self.prompter.tokenizer.decode(tokens)
            finish: Any = "stop" if writings[index].ended else "length"
            yield requests[index], Reply(text, finish, None, prompt.notes, len(prompt.tokens), len(tokens))

    def _score(self, reasoned: Sequence[tuple[Request, Reply]]) -> Iterator[tuple[Request, Reply]]:
        """Score each request's options after the reply so far, which is its reasoning or nothing."""
        fitting, prompts, longest = [], [], 0
        for request, reply in reasoned:
            prompt = self.prompter.to_score(request, reply.text.rstrip())
            length = len(prompt.tokens) + max(map(len, prompt.spellings.branches))
            if length > self._context:
                yield request, self._too_long(length)
            else:
                fitting.append((request, reply))
                prompts.append(prompt)
                longest = max(longest, length)
        for index, next_tokens in self._path(prompts, longest).score(self.network, prompts):
            (request, reply), prompt = fitting[index], prompts[index]
            cut = ["The reasoning reached --max-tokens before the options were scored."] * (reply.finish == "length")
            probabilities = prompt.spellings.probabilities(next_tokens)
            yield (
                request,
                replace(
                    reply, probabilities=probabilities, notes=[*prompt.notes, *cut], input_tokens=len(prompt.tokens)
                ),
            )
