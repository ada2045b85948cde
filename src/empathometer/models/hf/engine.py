"""Generate text and score options with a loaded network, for many prompts at once."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import Any

from empathometer.errors import Stopped
from empathometer.models.base import CUT_OFF
from empathometer.models.hf import batch, plain, self_check, tree
from empathometer.models.hf.plain import Generation
from empathometer.models.hf.prompts import Prompt, Prompter
from empathometer.questions import Reply, Request

MAX_UNSCORED = 16  # Replies with reasoning that wait, unsaved, to have their options scored together.


@dataclass
class Engine:
    network: Any
    prompter: Prompter

    def __post_init__(self) -> None:
        self.max_shared_length = self_check.max_shared_length(self.network)
        self._context = getattr(self.network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        ends = self.network.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._ends = frozenset({*ends, self.prompter.tokenizer.eos_token_id} - {None})

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        direct = [request for request in requests if request.readout == "probability" and not request.reason]
        yield from self._score([(request, Reply()) for request in direct])

        reasoned = []
        for request, reply in self._generate([each for each in requests if each.readout == "text" or each.reason]):
            if request.readout == "text" or reply.finish == "error":
                yield request, reply
            else:
                reasoned.append((request, reply))
            if len(reasoned) == MAX_UNSCORED:
                yield from self._score(reasoned)
                reasoned = []
        yield from self._score(reasoned)

    def stream(self, request: Request) -> Iterator[str]:
        """A thread writes the reply, since the plain path cannot pause between tokens."""
        generation, new_tokens = self._generation(request), SimpleQueue[int | None]()
        if generation.done:
            raise Stopped(self._too_long(len(generation.prompt.tokens)).notes[0])
        generation.on_logits = lambda _: new_tokens.put(generation.tokens[-1])
        path = batch if self._can_share(generation.prompt, generation.limit) else plain
        tokens, given = [], ""
        with ThreadPoolExecutor(1) as thread:
            work = thread.submit(list, path.generate(self.network, [generation]))
            work.add_done_callback(lambda _: new_tokens.put(None))
            try:
                for token in iter(new_tokens.get, None):
                    tokens.append(token)
                    text = self.prompter.tokenizer.decode(tokens).rstrip("\ufffd")  # A character half written.
                    if len(text) > len(given):
                        yield text[len(given) :]
                        given = text
            finally:
                generation.limit = 0
        work.result()
        if not generation.ended:
            raise Stopped(CUT_OFF)

    def _can_share(self, prompt: Prompt, more: int) -> bool:
        return len(prompt.tokens) + more <= self.max_shared_length and not prompt.extras

    def _too_long(self, length: int) -> Reply:
        return Reply(finish="error", notes=[f"A prompt of {length:,} tokens exceeds the model's {self._context:,}."])

    def _generation(self, request: Request) -> Generation:
        prompt = self.prompter.to_generate(request)
        limit = min(request.max_tokens, self._context - len(prompt.tokens))
        return Generation(prompt, limit, request.temperature, request.seed, self._ends)

    def _generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        paths: dict[Any, list[tuple[Request, Generation]]] = {}
        for request in requests:
            generation = self._generation(request)
            if generation.done:
                yield request, self._too_long(len(generation.prompt.tokens))
            else:
                path = batch if self._can_share(generation.prompt, generation.limit) else plain
                paths.setdefault(path, []).append((request, generation))
        for path, group in paths.items():
            for index in path.generate(self.network, [generation for _, generation in group]):
                request, generation = group[index]
                text, prompt = self.prompter.tokenizer.decode(generation.tokens), generation.prompt
                finish: Any = "stop" if generation.ended else "length"
                yield request, Reply(text, finish, None, prompt.notes, len(prompt.tokens), len(generation.tokens))

    def _score(self, reasoned: Sequence[tuple[Request, Reply]]) -> Iterator[tuple[Request, Reply]]:
        """Score each request's options after the reply so far, which is its reasoning or nothing."""
        paths: dict[Any, list[tuple[Request, Reply, Prompt]]] = {}
        for request, reply in reasoned:
            prompt = self.prompter.to_score(request, reply.text.rstrip())
            more = max(map(len, prompt.spellings.branches))
            if len(prompt.tokens) + more > self._context:
                yield request, self._too_long(len(prompt.tokens) + more)
            else:
                paths.setdefault(tree if self._can_share(prompt, more) else plain, []).append((request, reply, prompt))
        for path, group in paths.items():
            for index, next_tokens in path.score(self.network, [prompt for *_, prompt in group]):
                request, reply, prompt = group[index]
                notes = [*prompt.notes]
                if reply.finish == "length":
                    notes.append("The reasoning reached --max-tokens before the options were scored.")
                probabilities = prompt.spellings.probabilities(next_tokens)
                yield request, replace(reply, probabilities=probabilities, notes=notes, input_tokens=len(prompt.tokens))
