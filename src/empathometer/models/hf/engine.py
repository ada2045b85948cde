"""A loaded network: both readouts, over prompts that are computed together."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import Any

from empathometer.errors import Stopped
from empathometer.models.hf import batch, plain, self_check, tree
from empathometer.models.hf.plain import Writing
from empathometer.models.hf.prompts import Prompt, Prompter
from empathometer.questions import Reply, Request

REASONINGS = 16  # Those that wait, unsaved, to have their options scored together.


@dataclass
class Engine:
    network: Any
    prompter: Prompter

    def __post_init__(self) -> None:
        self.reach = self_check.reach(self.network)
        self._context = getattr(self.network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        ends = self.network.generation_config.eos_token_id
        self._ends = frozenset(
            {*(ends if isinstance(ends, list) else [ends]), self.prompter.tokenizer.eos_token_id} - {None}
        )

    def answer(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        direct = [request for request in requests if request.readout == "probability" and not request.reason]
        yield from self._score([(request, Reply()) for request in direct])

        reasoned = []
        for request, reply in self._generate([each for each in requests if each.readout == "text" or each.reason]):
            if request.readout == "text" or reply.finish == "error":
                yield request, reply
            else:
                reasoned.append((request, reply))
            if len(reasoned) == REASONINGS:
                yield from self._score(reasoned)
                reasoned = []
        yield from self._score(reasoned)

    def stream(self, request: Request) -> Iterator[str]:
        """A thread writes the reply, since the plain path cannot pause between tokens."""
        writing, arrivals = self._writing(request), SimpleQueue[int | None]()
        if writing.done:
            raise Stopped(self._too_long(len(writing.prompt.tokens)).notes[0])
        writing.listener = arrivals.put
        path = batch if self._shares(writing.prompt, writing.limit) else plain
        tokens, given = [], ""
        with ThreadPoolExecutor(1) as thread:
            work = thread.submit(list, path.generate(self.network, [writing]))
            work.add_done_callback(lambda _: arrivals.put(None))
            try:
                for token in iter(arrivals.get, None):
                    tokens.append(token)
                    text = self.prompter.tokenizer.decode(tokens).rstrip("\ufffd")  # A character half written.
                    if len(text) > len(given):
                        yield text[len(given) :]
                        given = text
            finally:
                writing.limit = 0
        work.result()

    def _shares(self, prompt: Prompt, more: int) -> bool:
        return len(prompt.tokens) + more <= self.reach and not prompt.extras

    def _too_long(self, length: int) -> Reply:
        return Reply(finish="error", notes=[f"A prompt of {length:,} tokens exceeds the model's {self._context:,}."])

    def _writing(self, request: Request) -> Writing:
        prompt = self.prompter.to_generate(request)
        limit = min(request.max_tokens, self._context - len(prompt.tokens))
        return Writing(prompt, limit, request.temperature, request.seed, self._ends)

    def _generate(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Reply]]:
        paths: dict[Any, list[tuple[Request, Writing]]] = {}
        for request in requests:
            writing = self._writing(request)
            if writing.done:
                yield request, self._too_long(len(writing.prompt.tokens))
            else:
                path = batch if self._shares(writing.prompt, writing.limit) else plain
                paths.setdefault(path, []).append((request, writing))
        for path, own in paths.items():
            for index in path.generate(self.network, [writing for _, writing in own]):
                request, writing = own[index]
                text, prompt = self.prompter.tokenizer.decode(writing.tokens), writing.prompt
                finish: Any = "stop" if writing.ended else "length"
                yield request, Reply(text, finish, None, prompt.notes, len(prompt.tokens), len(writing.tokens))

    def _score(self, reasoned: Sequence[tuple[Request, Reply]]) -> Iterator[tuple[Request, Reply]]:
        """Score each request's options after the reply so far, which is its reasoning or nothing."""
        paths: dict[Any, list[tuple[Request, Reply, Prompt]]] = {}
        for request, reply in reasoned:
            prompt = self.prompter.to_score(request, reply.text.rstrip())
            more = max(map(len, prompt.spellings.branches))
            if len(prompt.tokens) + more > self._context:
                yield request, self._too_long(len(prompt.tokens) + more)
            else:
                paths.setdefault(tree if self._shares(prompt, more) else plain, []).append((request, reply, prompt))
        for path, own in paths.items():
            for index, next_tokens in path.score(self.network, [prompt for *_, prompt in own]):
                request, reply, prompt = own[index]
                notes = [*prompt.notes]
                if reply.finish == "length":
                    notes.append("The reasoning reached --max-tokens before the options were scored.")
                probabilities = prompt.spellings.probabilities(next_tokens)
                yield request, replace(reply, probabilities=probabilities, notes=notes, input_tokens=len(prompt.tokens))
