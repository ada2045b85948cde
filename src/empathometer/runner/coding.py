"""The coder of helper behaviour, served like a model so that its codes are saved like any reply."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import Any

from empathometer import coder
from empathometer.models.model import Model, Replies
from empathometer.questions import Coded, Reply, Request, Sentence

BATCH = 16  # Requests coded together: enough to keep every core busy, and few enough to lose nothing on Ctrl-C.


class CoderModel(Model):
    label = "coder"

    def __init__(self) -> None:
        self.identity = {"coder": coder.VERSION}

    def check(self) -> None:
        """Fetch and train now, so that a failure comes before any reply is paid for."""
        coder.load()

    def answer(self, requests: Iterable[Request]) -> Replies:
        waiting = iter(requests)
        while batch := list(islice(waiting, BATCH)):
            coded = _code([json.loads(request.messages[-1]["content"]) for request in batch])
            yield from ((request, Reply(json.dumps(each))) for request, each in zip(batch, coded, strict=True))


def _code(asked: list[dict[str, Any]]) -> Iterable[Coded]:
    loaded, split = coder.load(), [coder.sentences(each["text"]) for each in asked]
    turns = [
        coder.Turn(part, each["before"])
        for each, sentences in zip(asked, split, strict=True)
        for part in (each["text"], *sentences)
    ]
    codes = iter(loaded.code(turns))
    for each, sentences in zip(asked, split, strict=True):
        whole, *own = islice(codes, 1 + len(sentences))
        closeness = loaded.similarity(sentences, each["near"]).astype(float).round(3).tolist()
        yield Coded(whole, [Sentence(*parts) for parts in zip(sentences, own, closeness, strict=True)])
