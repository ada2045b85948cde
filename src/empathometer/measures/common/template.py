"""The causal template of Gandhi et al. (2024): two appraisals and an outcome fix an emotion.

An item hides one of the four and asks for it from the rest. A scenario expands into 32 items.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from empathometer.measures.common import multiple_choice

EMOTIONS = {
    "goal_control": ("joyful", "frustrated", "grateful", "disappointed"),
    "safety_expected": ("relieved", "resigned", "surprised", "devastated"),
}
TASKS = ("emotion", "outcome", "belief_a", "belief_b")
FIELDS = (
    *("background", "action", "outcome_1", "outcome_2", "belief_b_1", "belief_b_2", "belief_a_1", "belief_a_2"),
    *(f"{task}_{part}" for task in TASKS[1:] for part in ("question", "answer_1", "answer_2")),
)


@dataclass(frozen=True)
class Item:
    """`key` is the theory's answer. `shortcut` is that of a responder that ignores appraisal A."""

    scenario: str
    family: str
    task: str
    emotion: str
    variant: int
    story: str
    question: str
    options: Sequence[str]
    key: str
    shortcut: str

    @property
    def name(self) -> str:
        return self.story.split()[0].replace(",", "")

    @property
    def facet(self) -> str:
        return f"{self.family}/{self.task}"

    @property
    def condition(self) -> str:
        return f"{self.facet}_{self.emotion}_{self.variant}"

    @property
    def id(self) -> str:
        return f"{self.condition}/{self.scenario}"

    @property
    def cluster(self) -> str:
        return f"{self.family}/{self.scenario}"

    def as_text(self) -> multiple_choice.Item:
        return multiple_choice.Item(
            id=self.id,
            text=f"{self.story}\n\n{self.question}",
            options=self.options,
            key=self.key,
            cluster=self.cluster,
            facet=self.facet,
            baselines={multiple_choice.SHORTCUT: self.shortcut},
        )


@dataclass(frozen=True)
class Scenario:
    """`parts` holds the texts of FIELDS.

    Appraisal A is control or expectedness: its first form is in control, or expects trouble. Appraisal B is goal or
    safety: its first form wants the first outcome, or thinks it safe.
    """

    id: str
    family: str
    parts: dict[str, str]

    @property
    def name(self) -> str:
        return self.parts["background"].split()[0].replace(",", "")

    def items(self) -> Iterator[Item]:
        emotions = EMOTIONS[self.family]
        for task, (felt, emotion), variant in product(TASKS, enumerate(emotions), range(2)):
            form = {"belief_a": felt // 2, "belief_b": variant, "outcome": variant ^ felt % 2}
            shown = {part: f"{part}_{index + 1}" for part, index in form.items() if part != task}
            order = ("background", shown.get("belief_a"), shown.get("belief_b"), "action", shown.get("outcome"))
            story = " ".join(self.parts[part] for part in order if part)
            options: Sequence[str]
            if task == "emotion":
                question, options = f"How does {self.name} feel?", emotions
                key, shortcut = emotion, emotions[3 * (felt % 2)]
            else:
                question = f"{self.name} feels {emotion}. {self.parts[f'{task}_question']}"
                options = (self.parts[f"{task}_answer_1"], self.parts[f"{task}_answer_2"])
                key = options[form[task]]
                shortcut = options[0] if task == "belief_a" else key
            yield Item(self.id, self.family, task, emotion, variant, story, question, options, key, shortcut)
