"""Match the new run's sections with the old run's, or say why the runs cannot be compared."""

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


class RunSection(NamedTuple):
    """A section of either run. `non_answers` is each item's share of non-answers, failed questions included."""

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
    entries: Sequence[RunSection]

    @classmethod
    def read(cls, folder: Path) -> "Run":
        with run_folder.reading(folder) as saved:
            entries = [
                _with_non_answers(section, [answer for answer in answers_of(saved, plan) if answer.role == "subject"])
                for plan, section in sections.of_folder(saved).items()
                if not (section.skipped or section.record.people or section.card.name in measures.JUDGE_CHECKS)
            ]
            lineage = saved.lineage()
        if not entries:
            raise InputError(f"{folder} holds no model's scores.")
        if unfinished := next((entry for entry in entries if not entry.section.finished), None):
            raise InputError(
                f"{folder} is unfinished ({unfinished.name}). Run its command again with --reuse, then compare."
            )
        return cls(folder, lineage, entries)

    @property
    def models(self) -> set[str]:
        return {entry.section.model for entry in self.entries}


def _with_non_answers(section: Section, answers: Sequence[Answer]) -> RunSection:
    non_answers = {
        item: Unit(given[0].cluster, sum(not answer.answered for answer in given) / len(given))
        for item, given in grouped(answers, lambda answer: answer.item).items()
    }
    return RunSection(section, non_answers)


def pairs(old: Run, new: Run) -> tuple[list[tuple[RunSection, RunSection]], list[tuple[Run, RunSection]]]:
    """The (old, new) pairs, and the sections that have no partner."""
    by_name = len(old.models) > 1 or len(new.models) > 1

    def part(entry: RunSection) -> str:
        return repr([entry.section.card.name, _settings(entry.section, ("facet",))])

    def topic(entry: RunSection) -> tuple[object, ...]:
        return entry.section.model if by_name else None, part(entry)

    found = []
    for each in dict.fromkeys(map(topic, new.entries)):
        found += _matched(*([entry for entry in run.entries if topic(entry) == each] for run in (old, new)))
    for before, after in found:
        if reason := _incomparable(before.section, after.section, same_folder=old.lineage == new.lineage):
            raise InputError(f"The runs are not comparable on {after.section.card.name}: {reason}")
    if not found:
        shared = "model by name and no measure" if by_name else "measure"
        raise InputError(f"The runs are not comparable: they share no {shared} under one condition, so no items.")

    used = {id(entry) for pair in found for entry in pair}
    olds, news = ([entry for entry in run.entries if id(entry) not in used] for run in (old, new))
    for before, after in product(olds, news):
        if part(before) == part(after):  # One has taken the other's place, and must not slip through untested.
            raise InputError(
                f"The runs are not comparable: only {old.folder} has {before.name}, and only {new.folder} has "
                f"{after.name}. Keep the models' labels, and change one system prompt at a time."
            )
    return found, [*((old, entry) for entry in olds), *((new, entry) for entry in news)]


def _matched(olds: Sequence[RunSection], news: Sequence[RunSection]) -> list[tuple[RunSection, RunSection]]:
    """Equal conditions pair first. If one is then left in each run, those pair too: the change may be under test."""
    if len(olds) == 1:  # It pairs with each new one that has its settings. If none has, the pair is refused later.
        nearest = [new for new in news if _setup(new.section)[0] == _setup(olds[0].section)[0]] or news
        return [(olds[0], new) for new in nearest]
    found: list[tuple[RunSection, RunSection]] = []
    for depth in (3, 2, 1, 0):
        used = {id(entry) for pair in found for entry in pair}
        left = [[entry for entry in entries if id(entry) not in used] for entries in (olds, news)]
        for new in left[1]:
            wanted = _setup(new.section)[:depth]
            partners, rivals = ([entry for entry in each if _setup(entry.section)[:depth] == wanted] for each in left)
            if len(partners) == len(rivals) == 1:
                found.append((partners[0], new))
    return found


def _setup(section: Section) -> tuple[object, ...]:
    asked = {key: value for key, value in section.condition.items() if key not in section.record.settings}
    return _settings(section, ("condition", "fixed")), asked, section.readout


def _settings(section: Section, effects: Sequence[str]) -> dict[str, Any]:
    """The settings with these effects. A file's checksum replaces its path, which differs between checkouts."""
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
    roles = {*old.record.identities, *new.record.identities} - {"subject"}
    for role in sorted(roles, key=lambda role: (role != "judge", role)):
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
