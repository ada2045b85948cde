"""Multiple-choice tests with a key: how an item is put, and the share answered rightly."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from empathometer.measures.measure import Settings, Setup
from empathometer.measures.scoring import baselines, scored, share, units, whole_and_facets
from empathometer.questions import Answer, Choice, Question
from empathometer.results import Score
from empathometer.stats.intervals import Estimate

DIRECT = "Reply with one of the options and nothing else."
REASONED = 'Think it through step by step, then end with a line of the form "Answer: <option>".'


@dataclass(frozen=True, kw_only=True)
class Item:
    """`marks` are other responders' answers, shown as baselines."""

    id: str
    text: str
    options: Sequence[str]
    key: str
    cluster: str
    facet: str | None = None
    marks: Mapping[str, str] = field(default_factory=dict)


def questions(items: Iterable[Item], setup: Setup) -> Iterator[Question]:
    for item in setup.deal(items, facet=lambda item: item.facet, cluster=lambda item: item.cluster):
        for repeat in range(setup.repeats):
            yield ask(item, setup, repeat)


def ask(item: Item, setup: Setup, repeat: int) -> Question:
    answer = Choice(setup.shuffled(item.options, item.id, repeat))
    return Question(
        item=item.id,
        text=f"{item.text}\n{answer.shown()}\n\n{REASONED if setup.reason else DIRECT}",
        answer=answer,
        key={
            "right": answer.options.index(item.key),
            "marks": {"chance": 1 / len(item.options)} | {name: text == item.key for name, text in item.marks.items()},
        },
        cluster=item.cluster,
        facet=item.facet,
        repeat=repeat,
    )


def score(answers: Sequence[Answer], settings: Settings) -> Iterator[Score]:
    for facet, given in whole_and_facets(answers):
        yield accuracy(given, facet)


def accuracy(answers: Sequence[Answer], facet: str | None = None) -> Score:
    def mark(name: str) -> Estimate:
        return share(units(answers, lambda answer: answer.key["marks"][name]))

    right = units(answers, lambda answer: answer.value == answer.key["right"])
    return scored(
        "accuracy",
        share(right),
        answers,
        n=len(right),
        facet=facet,
        headline=facet is None,
        units=right,
        baselines=baselines({name: mark(name) for name in answers[0].key["marks"]}),
    )
