"""EmoBench: understanding an emotion and its cause, and choosing what to do about it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

from empathometer.measures.common import multiple_choice, works
from empathometer.measures.common.measure import Measure, Settings, Setup, in_one_round, right_option
from empathometer.measures.common.scoring import grouped, whole_and_facets
from empathometer.questions import Answer, Question
from empathometer.results import Card, Score
from empathometer.sources.published import Source

CARD = Card(
    name="emobench",
    version=1,
    construct="Emotional understanding and its application",
    definition="Understanding is inferring what someone feels and why; application is choosing the most effective "
    "action or response in an emotional dilemma (Sabour et al. 2024).",
    kind="cognitive",
    direction="higher is better",
    ground_truth="test_key",
    operationalisation="200 English items for each part, with shuffled options. Understanding needs both the emotion "
    "and the cause right (chance 0.0375); application is one choice of four. The paper gives GPT-4 0.598 and 0.755.",
    does_not_show="That the model would act well unprompted. The items are public, so may have been learnt.",
    source="Sabour et al. (2024), EmoBench, github.com/Sahandfer/EmoBench.",
    licence="MIT. It is fetched, not shipped.",
    human_baseline="none: no people's scores are released.",
    validation="adapted: emotion and cause are asked apart, with no vote over repeats, and non-answers are left out. "
    "So scores compare only roughly with the paper's.",
    references=[works.SABOUR_2024],
)
FILES = Source("Sahandfer/EmoBench/3b4f84312541f8469e909965e1fff3691ef85c62/data")
PARTS = {
    ("understanding", "EU"): {
        "emotion_": "What does {subject} feel in the end?",
        "cause_": "Why does {subject} feel the way they do in the end?",
    },
    ("application", "EA"): {"": "What is the most effective {kind} for {subject}?"},
}


def items() -> Iterator[list[multiple_choice.Item]]:
    """Each item as its one or two questions, which share a cluster."""
    for (part, file), asked in PARTS.items():
        for row in map(json.loads, FILES.text(f"{file}.jsonl").strip().split("\n")):
            if row["language"] == "en":
                words = {"subject": row["subject"], "kind": row.get("question type", "").lower()}
                yield [
                    multiple_choice.Item(
                        id=f"{file}-{row['qid']}/{field}".rstrip("_/"),
                        text=f"{row['scenario']}\n\n{question.format(**words)}",
                        options=row[f"{field}choices"],
                        key=row[f"{field}label"],
                        cluster=f"{file}-{row['qid']}",
                        facet=part,
                    )
                    for field, question in asked.items()
                ]


def questions(setup: Setup) -> Iterator[Question]:
    for item in setup.stratified_sample(items(), facet=lambda item: item[0].facet):
        yield from (multiple_choice.ask(part, setup, repeat) for part in item for repeat in range(setup.repeats))


def _joined(parts: Sequence[Answer]) -> Answer:
    """One answer for an item: right if all its parts are, and a non-answer if any is."""
    key = {"right": True, "marks": {"chance": prod(part.key["marks"]["chance"] for part in parts)}, "people": None}
    decisive = next((part for part in parts if not part.answered), parts[0])
    right = all(part.value == part.key["right"] for part in parts)
    return replace(decisive, item=decisive.cluster, key=key, value=right if decisive.answered else None)


def score(answers: Sequence[Answer], _: Settings) -> Iterator[Score]:
    joined = list(map(_joined, grouped(answers, lambda answer: (answer.cluster, answer.repeat)).values()))
    for facet, given in whole_and_facets(joined):
        yield replace(multiple_choice.accuracy(given, facet), headline=True)


MEASURE = Measure(
    card=CARD,
    rounds=in_one_round(questions),
    score=score,
    sources=[FILES],
    probed=multiple_choice.PROBE_SAMPLE_SIZE,
    expected=right_option,
)
