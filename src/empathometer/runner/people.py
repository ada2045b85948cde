"""Researchers' own people: the blank form that they fill in, and their answers, scored by the same key as a model's."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from empathometer import measures
from empathometer.errors import InputError
from empathometer.measures.measure import Measure, Setup
from empathometer.questions import Likert, Question, Reply, Request
from empathometer.results import Score
from empathometer.runner import people_files
from empathometer.runner.planning import Plan
from empathometer.stats import intervals
from empathometer.store import Store


@dataclass(frozen=True)
class Group:
    """One file's answers to one measure. A person is a repeat. `notes` say how the file was read."""

    file: Path
    record: Mapping[str, Any]
    answers: Sequence[tuple[Question, str]]
    notes: Sequence[str]

    @property
    def slot(self) -> str:
        return f"{self.record['model']}/{self.record['measure']}"

    def save(self, store: Store) -> int:
        """It erases the group's earlier answers, so that someone who was taken out of the file leaves no trace."""

        def request(question: Question, text: str) -> Request:
            # Equal answers share one saved reply, which holds the notes too.
            whole = "/".join(["people", question.answer.json, text, *self.notes])
            return Request(hashlib.sha256(whole.encode()).digest()[:16], [], question.answer, "text", False, 0, 0)

        with store.transaction():
            store.erase_plans(saved for saved in store.plans() if saved.slot == self.slot)
            plan = store.begin_plan(self.slot, self.record)
            store.add_questions(plan, 0, ((question, request(question, text)) for question, text in self.answers))
            for question, text in self.answers:
                store.save(request(question, text), Reply(text, notes=self.notes))
            store.note_outcome(plan, finished=True)
        return plan


def forget_earlier(groups: Sequence[Group], store: Store) -> Iterator[str]:
    """Bring up to date what these files gave to measures that this command does not run. Says what it had to erase."""
    files, slots = {group.file.resolve() for group in groups}, {group.slot for group in groups}
    for saved in {saved.slot: saved for saved in store.plans() if "people" in saved.plan}.values():
        record, given = saved.plan, map(Path, saved.outcome.get("study", {}).get("people", []))
        file = next((each for each in given if each.resolve() in files and _name(each) == record["model"]), None)
        if file is None or saved.slot in slots:
            continue
        try:
            setup = Setup(record["settings"], record["seed"], record["limit"])
            group = _group(file, measures.saved(record["measure"], record["settings"]), setup, record, alone=False)
        except InputError:
            group = None
        if group:
            store.note_outcome(group.save(store), **saved.outcome)
        else:
            with store.transaction():
                store.erase_plans(each for each in store.plans() if each.slot == saved.slot)
            yield f"{file} no longer has clear answers to {record['measure']}, so those that it gave before are erased."


def _name(file: str | Path) -> str:
    return f"people: {Path(file).stem}"


def groups(files: Sequence[str | Path], plans: Sequence[Plan]) -> list[Group]:
    if twice := [stem for stem, count in Counter(Path(file).stem for file in files).items() if count > 1]:
        raise InputError(
            f"Two --people files are called {twice[0]!r}. A file's name is its group's name, so rename one."
        )
    return [group for file in files for group in _groups(file, plans)]


def _groups(file: str | Path, plans: Sequence[Plan]) -> list[Group]:
    """The file's answers to each measure of the run whose columns it has."""
    forms = {plan.measure.card.name: plan for plan in plans if plan.measure.paper and "faces" not in plan.condition}
    if not forms:
        raise InputError("--people needs a multiple-choice test or a questionnaire among the measures.")
    read = (_group(file, plan.measure, plan.setup, plan.record, alone=len(forms) == 1) for plan in forms.values())
    found = list(filter(None, read))
    if not found:
        name = next(iter(forms))
        raise InputError(
            f"{file} has no header with a column for each item of {' or '.join(forms)}. Name the columns as "
            f"`empathometer form` numbers the items ({name}_1, {name}_2, ...), or by the items' text."
        )
    return found


def _group(file: str | Path, measure: Measure, setup: Setup, run: Mapping[str, Any], *, alone: bool) -> Group | None:
    """`run` is the record of a plan of the measure."""
    assert measure.paper
    name, questions = measure.card.name, measure.paper(setup).questions
    found = people_files.read(file, name, questions, alone=alone)
    if found is None:
        return None
    asked = {question.item for question in next(measure.rounds(replace(setup, repeats=1))).questions}
    answers = [
        (replace(question, repeat=person), text)
        for person, texts in enumerate(found.people)
        for question, text in zip(questions, texts, strict=True)
        if question.item in asked or isinstance(question.answer, Likert)
    ]
    kept = ("measure", "measure_version", "settings", "seed", "limit", "data", "files", "empathometer")
    record = {
        "model": _name(file),
        "people": len(found.people),
        "readout": "form",
        "condition": {},
        "identities": {},
    }
    return Group(Path(file), {key: run[key] for key in kept} | record, answers, found.notes)


def over_people(scores: Sequence[Score]) -> Iterator[Score]:
    """A group's figure is a mean over its people, who are the sample."""
    for score in (score for score in scores if "totals" in score.details):
        totals, alpha = score.details["totals"], score.details.get("alpha")
        estimate = intervals.mean(totals).within(*score.scale or (0, 1))
        notes = [f"n counts people. Cronbach's alpha is {'undefined' if alpha is None else f'{alpha:.2f}'}."]
        yield replace(score, **estimate._asdict(), n=len(totals), units={}, notes=notes if score.headline else [])
