"""Researchers' own people: the blank form that they fill in, and their answers, scored by the same key as a model's."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from empathometer.errors import InputError
from empathometer.questions import Likert, Question, Reply, Request
from empathometer.results import Score
from empathometer.runner import people_files
from empathometer.runner.planning import Plan
from empathometer.stats import intervals
from empathometer.store import Store


@dataclass(frozen=True)
class Group:
    """One file's answers to one measure. A person is a repeat. `notes` say how the file was read."""

    record: Mapping[str, Any]
    answers: Sequence[tuple[Question, str]]
    notes: Sequence[str]

    def save(self, store: Store) -> int:
        def request(question: Question, text: str) -> Request:
            # Equal answers share one saved reply, which holds the notes too.
            digest = hashlib.sha256("/".join(["people", question.answer.json, text, *self.notes]).encode()).digest()[
                :16
            ]
            return Request(digest, [], question.answer, "text", False, 0, 0)

        with store.transaction():
            plan = store.begin_plan(f"{self.record['model']}/{self.record['measure']}", self.record)
            store.add_questions(plan, 0, ((question, request(question, text)) for question, text in self.answers))
            for question, text in self.answers:
                store.save(request(question, text), Reply(text, notes=self.notes))
            store.note_outcome(plan, finished=True)
        return plan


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
    found = [group for plan in forms.values() if (group := _group(file, plan, alone=len(forms) == 1))]
    if not found:
        name = next(iter(forms))
        raise InputError(
            f"{file} has no header with a column for each item of {' or '.join(forms)}. Name the columns as "
            f"`empathometer form` numbers the items ({name}_1, {name}_2, ...), or by the items' text."
        )
    return found


def _group(file: str | Path, plan: Plan, *, alone: bool) -> Group | None:
    assert plan.measure.paper
    name, questions = plan.measure.card.name, plan.measure.paper(plan.setup).questions
    found = people_files.read(file, name, questions, alone=alone)
    if found is None:
        return None
    asked = {question.item for question in next(plan.measure.rounds(replace(plan.setup, repeats=1))).questions}
    answers = [
        (replace(question, repeat=person), text)
        for person, texts in enumerate(found.people)
        for question, text in zip(questions, texts, strict=True)
        if question.item in asked or isinstance(question.answer, Likert)
    ]
    kept = ("measure", "measure_version", "settings", "seed", "limit", "data", "files", "empathometer")
    record = {
        "model": f"people: {Path(file).stem}",
        "people": len(found.people),
        "readout": "form",
        "condition": {},
        "identities": {},
    }
    return Group({key: plan.record[key] for key in kept} | record, answers, found.notes)


def over_people(scores: Sequence[Score]) -> Iterator[Score]:
    """A group's figure is a mean over its people, who are the sample."""
    for score in (score for score in scores if "totals" in score.details):
        totals, alpha = score.details["totals"], score.details.get("alpha")
        estimate = intervals.mean(totals).within(*score.scale or (0, 1))
        notes = [f"n counts people. Cronbach's alpha is {'undefined' if alpha is None else f'{alpha:.2f}'}."]
        yield replace(score, **estimate._asdict(), n=len(totals), units={}, notes=notes if score.headline else [])
