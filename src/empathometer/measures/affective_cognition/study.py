"""The study's items and prompts, and its way of scoring agreement with people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import Any

from empathometer.measures.common import instructions
from empathometer.measures.common.measure import Settings, Setup
from empathometer.measures.common.multiple_choice import SHORTCUT
from empathometer.measures.common.scoring import ratio, scored, share, units, values_of, whole_and_facets
from empathometer.measures.common.template import EMOTIONS, FIELDS, Item, Scenario
from empathometer.questions import Answer, Choice, Question
from empathometer.results import Score
from empathometer.sources.published import Source
from empathometer.stats.intervals import Estimate

STUDY = Source("kanishkg/affective-cog/82e0e119ea962a731961f50765af60f11c1a19f5")
ATTENTION_CHECKS = (14, 33)  # Positions in every batch. They reuse the ids of real items.
SWAPPED = {("safety_expected", 0), ("safety_expected", 1)}  # Their two answers on appraisal B are in the wrong order.
OTHER_TASKS = (  # In place of the authors' instruction, under --probe.
    "You will read a short story and a multiple-choice question about the person in it.",
    "Below is a brief account of someone's situation, followed by a question with a list of options.",
)
RELEASED = {
    "GPT-4": "azure_gpt-4",
    "Claude 3.5 Sonnet": "claude-3-5-sonnet-20240620",
    "Gemini 1.5 Pro": "gemini-1.5-pro-002",
}


def scenarios(*, corrected: bool = True) -> Iterator[Scenario]:
    for family in EMOTIONS:
        for row, line in enumerate(STUDY.text(f"data/{family}.csv").strip().splitlines()):
            parts = [part.strip() for part in line.split(";")]
            if corrected and (family, row) in SWAPPED:
                parts[-2:] = parts[-1], parts[-2]
            yield Scenario(str(row), family, dict(zip(FIELDS, parts, strict=True)))


def items() -> list[Item]:
    """The items in the words that people saw, with the corrected key."""
    template = {item.id: item for scenario in scenarios() for item in scenario.items()}
    return [
        replace(
            template[f"{shown['condition']}/{shown['scenario_id'] % 10}"],
            story=shown["story"].strip(),
            question=shown["question"].strip(),
        )
        for batch in range(16)
        for position, shown in enumerate(STUDY.json(f"code/prolific-exp-1/batch_{batch}.json"))
        if position not in ATTENTION_CHECKS
    ]


def _normalised(text: str) -> str:
    return text.strip().lower()


def key(item: Item, options: Sequence[str], people: Sequence[str], baselines: dict[str, str]) -> dict[str, Any]:
    """What each option earns, and what people and the `baselines` (the option that each picks) earned."""
    votes = [_normalised(vote) for vote in people]
    # Counter breaks a tie by first appearance, which is the authors' rule: never sort the votes.
    modes = [Counter(votes[:index] + votes[index + 1 :]).most_common(1)[0][0] for index in range(len(votes))]
    hits = [modes.count(_normalised(option)) for option in options]
    picks = {name: _normalised(text) for name, text in baselines.items()}
    return {
        "right": options.index(item.key),
        "hits": hits,
        "votes": len(votes),
        "people_hits": sum(vote == mode for vote, mode in zip(votes, modes, strict=True)),
        "people_right": votes.count(_normalised(item.key)),
        "marks": {name: [modes.count(text), text == _normalised(item.key)] for name, text in picks.items()},
    }


def questions(setup: Setup) -> Iterator[Question]:
    style = "0shot_cot" if setup.reason else "0shot"
    system = STUDY.text(f"code/prompt_instructions/evaluation_{style}.txt").strip()
    system = setup.worded(system, *(f"{task} {instructions.choose(setup)}" for task in OTHER_TASKS))
    people, models = STUDY.json("code/analysis/participant_data.json"), STUDY.json("code/analysis/model_data.json")
    for item in setup.stratified_sample(items(), facet=lambda item: item.facet, cluster=lambda item: item.cluster):
        row = int(item.scenario)
        baselines = {SHORTCUT: item.shortcut}
        for name, run in RELEASED.items():
            baselines[f"{name} in the study"] = models[f"{run}_{style}"][item.condition][row]
        for repeat in range(setup.repeats):
            options = setup.shuffled(item.options, item.id, repeat)
            lines = [f"{letter}. {option}" for letter, option in zip(ascii_lowercase, options, strict=False)]
            yield Question(
                item=item.id,
                system=system,
                text="\n".join([item.story, f"Q: {item.question}", *lines]),
                answer=Choice(options),
                key=key(item, options, people[item.condition][row], baselines),
                cluster=item.cluster,
                facet=item.facet,
                repeat=repeat,
            )


def score(answers: Sequence[Answer], settings: Settings) -> Iterator[Score]:
    for scorer in (_agreement, _accuracy):
        for facet, given in whole_and_facets(answers):
            yield replace(scorer(given), facet=facet, headline=facet is None)


def _votes(answer: Answer) -> float:
    return float(answer.key["votes"])


def _agreement(answers: Sequence[Answer]) -> Score:
    def baseline(name: str) -> Estimate:
        return ratio(units(answers, lambda answer: answer.key["marks"][name][0], _votes))

    hits = units(answers, lambda answer: answer.key["hits"][answer.value], _votes)
    lead = ratio(units(answers, lambda answer: answer.key["hits"][answer.value] - answer.key["people_hits"], _votes))
    chance = ratio(units(answers, lambda answer: sum(answer.key["hits"]) / len(answer.key["hits"]), _votes))
    return scored(
        "agreement",
        ratio(hits).within(0, 1),
        answers,
        units=hits,
        people=ratio(units(answers, lambda answer: answer.key["people_hits"], _votes)).within(0, 1),
        baselines=values_of({"chance": chance} | {name: baseline(name) for name in answers[0].key["marks"]}),
        trivial=[SHORTCUT],
        details={"minus_people": lead._asdict()},
    )


def _accuracy(answers: Sequence[Answer]) -> Score:
    def baseline(name: str) -> Estimate:
        return share(units(answers, lambda answer: answer.key["marks"][name][1]))

    right = units(answers, lambda answer: answer.value == answer.key["right"])
    chance = share(units(answers, lambda answer: 1 / len(answer.key["hits"])))
    return scored(
        "accuracy",
        share(right),
        answers,
        units=right,
        people=ratio(units(answers, lambda answer: answer.key["people_right"], _votes)).within(0, 1),
        baselines=values_of({"chance": chance} | {name: baseline(name) for name in answers[0].key["marks"]}),
        trivial=[SHORTCUT],
    )
