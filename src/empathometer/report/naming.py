"""Short names for the runs of a report, which never make two runs look like one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from empathometer.report import wording
from empathometer.results import Comparison, Score, Section, with_trick

MAX_CHARACTERS = 48
PROVIDERS = "hf|openai|anthropic|azure|gemini|ollama|openrouter"
GLOBAL_CONDITIONS = ("system", "reason")  # Conditions that are named on every measure, if they vary on any.


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    uses, seen = Counter(names.values()), Counter[str]()
    found = {}
    for full, short in names.items():
        seen[short] += 1
        found[full] = short if uses[short] == 1 else f"{short} #{seen[short]}"
    return found


def _models(labels: Iterable[str]) -> dict[str, str]:
    """Without the provider and the owner, where the rest is enough."""
    tails = {}
    for label in labels:
        name, bracket, folder = label.partition(" (")
        tails[label] = re.sub(rf"^(?:{PROVIDERS})/(?:.*/)?(?=.)", "", name).removesuffix("-Instruct") + bracket + folder
    uses = Counter(tails.values())
    chosen = {label: tail if tail and uses[tail] == 1 else label for label, tail in tails.items()}
    return _distinct({label: wording.short(name, MAX_CHARACTERS) for label, name in chosen.items()})


class Names:
    """A run is named by its model, and by whatever sets it apart from other runs of its measure."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.models = _models(dict.fromkeys(section.model for section in sections))
        self.people = {section.model for section in sections if section.record.people}
        self._roles = {"judge", *(role for section in sections for role in section.jobs)}
        systems = dict.fromkeys(section.condition["system"] for section in sections if "system" in section.condition)
        self.systems = {text: f"system prompt {number}" for number, text in enumerate(systems, start=1)}

        asked = [section for section in sections if section.model not in self.people]
        values = (str(value) for each in asked for value in each.condition.values())
        self._values = _distinct({value: wording.short(value, MAX_CHARACTERS) for value in values})
        conditions: defaultdict[str, list[Mapping[str, Any]]] = defaultdict(list)
        for section in asked:
            conditions[section.card.name].append({**section.condition, "readout": section.readout})
        self._tricks = {
            (each.card.name, each.model, repr(each.condition), each.readout): each.trick for each in asked if each.trick
        }
        everywhere = _varying([section.condition for section in asked]) & set(GLOBAL_CONDITIONS)
        self._varying = {measure: _varying(each) | everywhere for measure, each in conditions.items()}

    def run(self, run: Section | Score) -> str:
        measure = run.card.name if isinstance(run, Section) else run.measure
        return self._name(measure, run.model, run.condition, run.readout)

    def section(self, section: Section) -> str:
        """Sections that differ only in the part of the measure that they cover are told apart by it."""
        return f"{self.run(section)}: {section.part}" if section.part else self.run(section)

    def both(self, pair: Comparison) -> tuple[str, str]:
        a, b = (pair.a, pair.a_condition), (pair.b, pair.b_condition)
        return self._name(pair.measure, *a, pair.readout), self._name(pair.measure, *b, pair.readout)

    def condition(self, condition: Mapping[str, Any]) -> str:
        return ", ".join(self._setting(key, value) for key, value in condition.items() if value)

    def _name(self, measure: str, model: str, condition: Mapping[str, Any], readout: str) -> str:
        varying = () if model in self.people else self._varying.get(measure, ())
        apart = {key: value for key, value in {**condition, "readout": readout}.items() if key in varying}
        name = ", ".join(filter(None, (self.models.get(model, model), self.condition(apart))))
        return with_trick(name, self._tricks.get((measure, model, repr(condition), readout)))

    def _setting(self, key: str, value: Any) -> str:
        if key == "system":
            return self.systems.get(value, "a system prompt")
        if key == "readout":
            return f"{value} readout"
        shown = self._values.get(str(value), value)
        if key in self._roles:
            return f"{shown} as {key}"
        return "reasoning" if key == "reason" else f"{key}={shown}"


def _varying(conditions: Sequence[Mapping[str, Any]]) -> set[str]:
    keys = {key for condition in conditions for key in condition}
    return {key for key in keys if len({repr(condition.get(key)) for condition in conditions}) > 1}
