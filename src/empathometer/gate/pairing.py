"""Which section of the new run stands against which of the old, and why two runs may not be comparable at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from empathometer import measures, run_folder
from empathometer.analysis import sections
from empathometer.analysis.answers import answers_of
from empathometer.errors import InputError
from empathometer.measures.common.scoring import grouped
from empathometer.questions import Answer
from empathometer.report import wording
from empathometer.results import Section, Unit


class Side(NamedTuple):
    """`non_answers` holds each item's share of them, failed questions included."""

    section: Section
    non_answers: dict[str, Unit]

    @property
    def name(self) -> str:
        condition = wording.condition(self.section.condition)
        name = f"{self.section.card.name} of {self.section.model}"
        return f"{name} ({condition})" if condition else name


@dataclass(frozen=True)
class Run:
    folder: Path
    lineage: str | None
    sides: Sequence[Side]

    @classmethod
    def read(cls, folder: Path) -> "Run":
        with run_folder.reading(folder) as saved:
            sides = [
                _side(section, [answer for answer in answers_of(saved, plan) if answer.role == "subject"])
                for plan, section in sections.of_folder(saved).items()
                if not (section.skipped or section.record.people or section.card.name in measures.JUDGE_CHECKS)
            ]
            lineage = saved.lineage()
        if not sides:
            raise InputError(f"{folder} holds no model's scores.")
        if unfinished := next((side for side in sides if not side.section.finished), None):
            raise InputError(
                f"{folder} is unfinished ({unfinished.name}). Run its command again with --reuse, then compare."
            )
        return cls(folder, lineage, sides)

    @property
    def models(self) -> set[str]:
        return {side.section.model for side in self.sides}


def _side(section: Section, answers: Sequence[Answer]) -> Side:
    non_answers = {
        item: Unit(given[0].cluster, sum(not answer.answered for answer in given) / len(given))
        for item, given in grouped(answers, lambda answer: answer.item).items()
    }
    return Side(section, non_answers)


def pairs(old: Run, new: Run) -> tuple[list[tuple[Side, Side]], list[tuple[Run, Side]]]:
    """The pairs, and what has no partner."""
    by_name = len(old.models) > 1 or len(new.models) > 1

    def part(side: Side) -> str:
        return repr([side.section.card.name, _settings(side.section, ("facet",))])

    def topic(side: Side) -> tuple[object, ...]:
        return side.section.model if by_name else None, part(side)

    found = []
    for each in dict.fromkeys(map(topic, new.sides)):
        found += _matched(*([side for side in run.sides if topic(side) == each] for run in (old, new)))
    for before, after in found:
        if reason := _incomparable(before.section, after.section, same_folder=old.lineage == new.lineage):
            raise InputError(f"The runs are not comparable on {after.section.card.name}: {reason}")
    if not found:
        shared = "model by name and no measure" if by_name else "measure"
        raise InputError(f"The runs are not comparable: they share no {shared} under one condition, so no items.")

    used = {id(side) for pair in found for side in pair}
    olds, news = ([side for side in run.sides if id(side) not in used] for run in (old, new))
    for before, after in product(olds, news):
        if part(before) == part(after):  # One has taken the other's place, and must not slip through untested.
            raise InputError(
                f"The runs are not comparable: only {old.folder} has {before.name}, and only {new.folder} has "
                f"{after.name}. Keep the models' labels, and change one system prompt at a time."
            )
    return found, [*((old, side) for side in olds), *((new, side) for side in news)]


def _matched(olds: Sequence[Side], news: Sequence[Side]) -> list[tuple[Side, Side]]:
    """Equal conditions pair first. What is then left alone on each side pairs too: the change may be the release."""
    if len(olds) == 1:
        return [(olds[0], new) for new in _nearest(olds[0], news)]
    found: list[tuple[Side, Side]] = []
    for depth in (3, 2, 1, 0):
        used = {id(side) for pair in found for side in pair}
        left = [[side for side in sides if id(side) not in used] for sides in (olds, news)]
        for new in left[1]:
            partners, rivals = (
                [s for s in each if _manner(s.section)[:depth] == _manner(new.section)[:depth]] for each in left
            )
            if len(partners) == len(rivals) == 1:
                found.append((partners[0], new))
    return found


def _nearest(old: Side, news: Sequence[Side]) -> Sequence[Side]:
    """A lone old side stands against every new one with its settings, or else against all, so that one is refused."""
    return [new for new in news if _manner(new.section)[0] == _manner(old.section)[0]] or news


def _manner(section: Section) -> tuple[object, ...]:
    asked = {key: value for key, value in section.condition.items() if key not in section.record.settings}
    return _settings(section, ("condition", "fixed")), asked, section.readout


def _settings(section: Section, effects: Sequence[str]) -> dict[str, Any]:
    """A file stands for its content, as two checkouts give it two paths."""
    settings, files = section.record.settings, section.record.files
    known = measures.saved(section.card.name, settings).settings
    return {
        key: files.get(value, value)
        for key, value in settings.items()
        if key in known and (known[key].effect in effects or (value in files and "condition" in effects))
    }


def _incomparable(old: Section, new: Section, *, same_folder: bool) -> str | None:
    if old.readout != new.readout:
        return f"one has the {old.readout} readout and the other {new.readout}. Run both with --readout text."
    for role in sorted(
        {*old.record.identities, *new.record.identities} - {"subject"}, key=lambda role: role != "judge"
    ):
        if old.record.identities.get(role) != new.record.identities.get(role):
            both = "; ".join(str(section.record.identities.get(role, "none")) for section in (old, new))
            return f"they have another {wording.role(role)} ({both}). Use one."
    if ("scored_by" in old.condition) != ("scored_by" in new.condition):
        return "people graded one, and a judge the other. Give `report --scores` a sheet for each."
    if old.record.measure_version != new.record.measure_version:
        return "they used other versions of the measure. Run the old model again."
    before, after = (_settings(section, ("condition", "fixed")) for section in (old, new))
    if changed := [key for key in before | after if before.get(key) != after.get(key)]:
        return f"its `{changed[0]}` differs, so they have no shared items. Run both with the same."
    asked = [(each.record.subject, each.condition, each.record.seed, each.record.edition) for each in (old, new)]
    if same_folder and asked[0] == asked[1]:
        return "both hold the very same replies, as one folder is or began as a copy of the other. Run into a new one."
    return None
