"""The coder of helper behaviour, served like a model so that its codes are saved like any reply."""

import json
from collections.abc import Iterable

from empathometer import coder
from empathometer.models.model import Model, Replies
from empathometer.questions import Coded, Reply, Request, Sentence


class CoderModel(Model):
    label = "coder"

    def __init__(self) -> None:
        self.identity = {"coder": coder.VERSION}

    def answer(self, requests: Iterable[Request]) -> Replies:
        for request in requests:
            yield request, Reply(json.dumps(_code(**json.loads(request.messages[-1]["content"]))))

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0


def _code(text: str, before: str, near: list[str]) -> Coded:
    loaded, sentences = coder.load(), coder.sentences(text)
    whole, *codes = loaded.code([coder.Turn(part, before) for part in (text, *sentences)])
    closeness = loaded.similarity(sentences, near).round(3).tolist()
    return Coded(whole, [Sentence(*each) for each in zip(sentences, codes, closeness, strict=True)])
