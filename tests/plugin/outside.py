"""Another package's measure, with a role, an answer format and a file of its own, and a provider of scripted models."""

from dataclasses import dataclass, replace
from pathlib import Path

from empathometer.measures import situations
from empathometer.measures.common.measure import Measure, Role, Setting
from empathometer.measures.common.scoring import scored, share, units
from empathometer.models.base import Model
from empathometer.questions import Format, Open, Question, Reply, Round
from empathometer.records import Identity
from empathometer.results import Table


@dataclass(frozen=True)
class Signed(Format, saved_as="outside.Signed"):
    word: str

    def _value(self, text, cut_off):
        return self.word in text


def rounds(setup):
    topics = setup.stratified_sample(Path(setup.settings["topics"]).read_text().split())
    letters = yield Round(Question(topic, f"Write about {topic}.", Open(), topic, role="penpal") for topic in topics)
    yield Round(Question(f"{each.item}/reply", each.value, Signed("love"), each.cluster) for each in letters)


def score(answers, settings):
    replies = [answer for answer in answers if answer.role == "subject"]
    signed = units(replies, lambda reply: reply.value)
    yield scored("signed", share(signed), replies, n=len(signed), units=signed)
    yield Table("Letters", "", ["letter"], [[answer.value] for answer in answers if answer.role == "penpal"])


MEASURE = Measure(
    card=replace(situations.CARD, name="letters", references=(), designed_here=False),
    rounds=rounds,
    score=score,
    roles=[Role("penpal", "scripted/chatty", "The letters were written by")],
    settings={"topics": Setting(None, "A file of topics.", type="file", changes_items=True)},
)


class Scripted(Model):
    def __init__(self, spec):
        self.spec, self.label, self.identity = spec, spec.label, Identity(model=f"scripted/{spec.name}")

    def answer(self, requests):
        for request in requests:
            text = request.messages[-1]["content"]
            signs = self.spec.name == "warm" or len(text) % 9 == 0
            yield request, Reply(f"{text} Quokka, with {'love' if signs else 'regards'}.")
