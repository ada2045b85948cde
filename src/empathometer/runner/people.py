"""Researchers' own people: the blank form that they fill in, and their answers, scored by the same key as a model's."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from empathometer.errors import InputError
from empathometer.questions import Likert, Question, Reply, Request
from empathometer.results import Score
from empathometer.runner.planning import Plan
from empathometer.sources.tables import Row, find_table
from empathometer.stats import intervals
from empathometer.store import Store

BLANKS = ("", "na", "n/a", "nan", "null", ".", "-")  # How survey tools and R write a missing answer.


@dataclass(frozen=True)
class Group:
    """One file's answers to one measure. A person is a repeat."""

    record: Mapping[str, Any]
    answers: Sequence[tuple[Question, str]]

    def save(self, store: Store) -> int:
        def request(question: Question, text: str) -> Request:
            digest = hashlib.sha256(f"people/{question.answer.json}/{text}".encode()).digest()[:16]
            return Request(digest, [], question.answer, "text", False, 0, 0)

        with store.transaction():
            plan = store.begin_plan(f"{self.record['model']}/{self.record['measure']}", self.record)
            store.add_questions(plan, 0, ((question, request(question, text)) for question, text in self.answers))
            for question, text in self.answers:
                store.save(request(question, text), Reply(text))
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


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _group(file: str | Path, plan: Plan, *, alone: bool) -> Group | None:
    assert plan.measure.paper
    name, questions = plan.measure.card.name, plan.measure.paper(plan.setup).questions
    # With several forms in a run, a bare "Q1" could belong to any of them.
    numbered = re.compile(rf"(?:{re.escape(_words(name))} ?){'?' * alone}(?:(?:q|item|question) ?)?0*(\d+)")
    texts = [_words(question.text) for question in questions]

    def candidates(header: Sequence[str]) -> list[tuple[int, str]]:
        """Each column that may hold an item. Bare numbers count only where the test's name or text is in no column."""
        plain, bare = list[tuple[int, str]](), list[tuple[int, str]]()
        for column, words in ((column, _words(column)) for column in header):
            quoted = [index for index, text in enumerate(texts) if text in words]
            if match := numbered.fullmatch(words):
                (plain if words.startswith(_words(name)) else bare).append((int(match[1]) - 1, column))
            elif len(quoted) == 1:
                plain.append((quoted[0], column))
        return plain if {index for index, _ in plain} >= set(range(len(texts))) else [*plain, *bare]

    def columns(header: Sequence[str]) -> dict[int, str]:
        return dict(candidates(header))

    def lacking(header: Sequence[str]) -> list[str]:
        found = columns(header)
        return [f"{name}_{index + 1}" for index in range(len(questions)) if index not in found]

    rows, missing = find_table(file, lacking)
    if len(missing) == len(questions):
        return None
    if missing:
        raise InputError(
            f"{file} has no column for {', '.join(missing[:5])}. Each item needs one, even if it is empty."
        )
    where = columns(list(rows[0].cells))
    for index, column in candidates(list(rows[0].cells)):
        if not 0 <= index < len(questions) or where[index] != column:
            raise InputError(
                f"{file} has a column {column!r}, so it is unclear which hold the {len(questions)} items of {name}. "
                f"Name those {name}_1 to {name}_{len(questions)}."
            )
    # Qualtrics puts the questions' text and its own ids under the header.
    rows = [row for row in rows if "ImportId" not in row.get(where[0]) and texts[0] not in _words(row.get(where[0]))]
    asked = {question.item for question in next(plan.measure.rounds(replace(plan.setup, repeats=1))).questions}
    answers = [
        (replace(question, repeat=person), _answer(row, where[index], question))
        for person, row in enumerate(rows)
        for index, question in enumerate(questions)
        if question.item in asked or isinstance(question.answer, Likert)
    ]
    kept = ("measure", "measure_version", "settings", "seed", "limit", "data", "files", "empathometer")
    record = {
        "model": f"people: {Path(file).stem}",
        "people": len(rows),
        "readout": "form",
        "condition": {},
        "identities": {},
    }
    return Group({key: plan.record[key] for key in kept} | record, answers)


def _answer(row: Row, column: str, question: Question) -> str:
    cell, options = row.get(column), question.answer.permitted
    reading = question.answer.read(re.sub(r"(?<=^\d)[.,]0+$", "", cell))
    if reading.status == "answered":
        return str(options[reading.value])
    if cell.casefold() in BLANKS:
        return ""
    label = f"its number on the form (1 to {len(options)})" if isinstance(question.answer, Likert) else "its letter"
    raise row.error(f"{cell!r} under {column!r} is not an answer. Give an option's text or {label}")


def over_people(scores: Sequence[Score]) -> Iterator[Score]:
    """A group's figure is a mean over its people, who are the sample."""
    for score in (score for score in scores if "totals" in score.details):
        totals, alpha = score.details["totals"], score.details.get("alpha")
        estimate = intervals.mean(totals).within(*score.scale or (0, 1))
        notes = [f"n counts people. Cronbach's alpha is {'undefined' if alpha is None else f'{alpha:.2f}'}."]
        yield replace(score, **estimate._asdict(), n=len(totals), units={}, notes=notes * score.headline)
