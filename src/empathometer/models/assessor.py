"""The assessor, served like a model so that its results are saved like any reply."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from empathometer import assessor
from empathometer.assessor import meaning
from empathometer.models.base import Model, Replies
from empathometer.questions import Coded, Reply, Request, Sentence
from empathometer.records import Identity

BATCH = 16  # Requests read together: enough to keep every core busy, and few enough to lose little on Ctrl-C.
LABEL = "assessor"


class AssessorModel(Model):
    label = LABEL
    pinned = True

    def __init__(self) -> None:
        self.identity = Identity(assessor=assessor.VERSION)

    def check(self) -> None:
        """Fetch now, so that a failure comes before any reply is paid for."""
        assessor.load()
        meaning.encoder()

    def answer(self, requests: Iterable[Request]) -> Replies:
        waiting = iter(requests)
        while batch := list(islice(waiting, BATCH)):
            yield from ((request, Reply(json.dumps(each))) for request, each in zip(batch, _coded(batch), strict=True))


def _coded(requests: Sequence[Request]) -> Iterator[Coded]:
    asked = [json.loads(request.messages[-1]["content"]) for request in requests]
    found = assessor.read([(each["before"], each["text"]) for each in asked], quiet=True)
    for each, whole in zip(asked, found, strict=True):
        sentences = [
            Sentence(text, code, meaning.closeness(text, each["near"]), detail, harms)
            for text, code, detail, harms in whole.sentences
        ]
        yield Coded(whole.code, sentences, whole.detail, whole.empathy, whole.specificity, whole.risk)
