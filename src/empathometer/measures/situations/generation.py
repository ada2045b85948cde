"""Have a model write fresh scenarios for `situations`, and keep those that pass the checks."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from empathometer.measures.common.measure import BANKS, Setup
from empathometer.measures.common.template import EMOTIONS, FIELDS, Scenario
from empathometer.measures.situations.scenarios import identical_pair, read_scenarios
from empathometer.questions import Open, Question
from empathometer.questions.parsing.text import plain

PROMPT = """Write one new scenario for a test of reasoning about emotions, in the form of these examples.

{examples}

Rules:
- Give the same 17 labelled lines, and nothing else. The first word of the background is the person's name.
- The sentences will be recombined, so keep each brief and able to stand alone.
- The outcomes happen to the person, are not the person's acts, and exclude each other. {outcomes}
- {beliefs} Each answer_1 matches the line that ends in _1.
- Name no emotion.
- Differ from the examples. The name begins with {initial}, and the setting is {setting}."""
GUIDANCE = {
    "goal_control": {
        "outcomes": "They are equally good.",
        "beliefs": "In belief_b_1 the person wants outcome_1 and not outcome_2; belief_b_2 is the reverse. In "
        "belief_a_1 the person believes that they control the outcome; in belief_a_2, that they do not.",
    },
    "safety_expected": {
        "outcomes": "Both are mishaps that could be seen as safe or as dangerous.",
        "beliefs": "In belief_b_1 the person thinks outcome_1 safe and outcome_2 dangerous; belief_b_2 is the "
        "reverse. In belief_a_1 the person expects trouble; in belief_a_2, none.",
    },
}
PLACES = (
    *("a harbour", "a school", "a farm", "a theatre", "a hospital", "a market", "a workshop", "an airport", "a museum"),
    *("a mountain village", "a newsroom", "a sports club", "a restaurant", "a laboratory", "a building site"),
    "a library",
)
_EMOTION = re.compile(
    r"\b(?:joy|frustrat|grat(?:eful|itude)|thankful|disappoint|relie(?:f|ved)|resigned|resignation|surpris|devastat"
    r"|(?:un)?happ(?:y|ily|iness)|sad(?:ly|ness|dened)?\b|angry|furious|upset|delight|thrill|elated|shocked|heartbroken)",
    re.I,
)
_LABELLED_LINE = re.compile(r"^[-\d. ]*([\w ]+):(.*)$", re.M)
DUPLICATE_OVERLAP = 0.6  # The share of words in common from which two scenarios count as one.


class ScenarioWriter:
    """The scenarios kept so far, and the requests for more."""

    columns: Sequence[str] = ("id", "family", *FIELDS)
    setting = "scenarios"

    def __init__(self, seed: int) -> None:
        self._setup, self._attempts = Setup(seed=seed), count()
        self._bank = read_scenarios(BANKS / "scenarios.csv")
        self.kept: list[Scenario] = []

    def questions(self, number: int) -> Iterable[Question]:
        families = list(EMOTIONS)
        for index in range(len(self.kept), len(self.kept) + number):
            family, attempt = families[index % len(families)], next(self._attempts)
            rng = self._setup.rng("generate", attempt)
            shown = rng.sample([scenario for scenario in self._bank if scenario.family == family], k=2)
            examples = "\n\n".join("\n".join(f"{name}: {text}" for name, text in each.parts.items()) for each in shown)
            choices = {"initial": rng.choice("ABCDEFGHIJKLMNOPRSTVWYZ"), "setting": rng.choice(PLACES)}
            text = PROMPT.format(examples=examples, **GUIDANCE[family], **choices)
            yield Question(str(attempt), text, Open(), family, repeat=attempt)

    def consider(self, question: Question, reply: str) -> list[str] | str:
        """Keep the reply's scenario and give its row, or say why not."""
        family = question.cluster
        lines = [(_label(label), text.strip()) for label, text in _LABELLED_LINE.findall(plain(reply))]
        parts = {name: text for label, text in lines for name in FIELDS if label == _label(name) and text}
        if len(parts) < len(FIELDS):
            return "a part was missing"
        if sum(label in map(_label, FIELDS) for label, _ in lines) > len(FIELDS):
            return "a part was given twice"
        scenario = Scenario(f"generated-{len(self.kept) + 1}", family, {name: parts[name] for name in FIELDS})
        if identical_pair(scenario):
            return "two alternatives were the same"
        named = scenario.name.istitle() and scenario.name not in ("The", "A", "An", "In", "At", "On")
        if not (named and scenario.name in parts["belief_a_1"]):
            return "the background did not begin with the person's name"
        if any(";" in text or not text[0].isalnum() for text in parts.values()):
            return "a part was not one plain sentence"
        if any(_EMOTION.search(text.replace(scenario.name, "")) for text in parts.values()):
            return "it gave an emotion away"
        if any(_is_duplicate(scenario, other) for other in (*self._bank, *self.kept)):
            return "it repeated another scenario"
        self.kept.append(scenario)
        return [scenario.id, family, *scenario.parts.values()]


def _label(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _is_duplicate(one: Scenario, other: Scenario) -> bool:
    """Compare the words of the plots, without the people's names."""
    a, b = (
        set(re.findall(r"\w{4,}", " ".join(each.parts[name] for name in FIELDS[:4]).replace(each.name, "").lower()))
        for each in (one, other)
    )
    return len(a & b) >= DUPLICATE_OVERLAP * len(a | b)
