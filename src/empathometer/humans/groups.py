"""A researcher's own people: each file's answers, saved in the run folder like a model's."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from empathometer import measures
from empathometer.errors import InputError
from empathometer.humans import answer_files
from empathometer.measures.common.measure import Measure, Setup
from empathometer.questions import Question, Reply, Request
from empathometer.records import PlanRecord
from empathometer.results import Score
from empathometer.stats import intervals
from empathometer.store import Store


@dataclass(frozen=True)
class Group:
    """One file's answers to one measure. A person is a repeat. `notes` say how the file was read."""

    file: Path
    record: PlanRecord
    answers: Sequence[tuple[Question, str]]
    notes: Sequence[str]

    @property
    def slot(self) -> str:
        return f"{self.record.model}/{self.record.measure}"

    def save(self, store: Store) -> int:
        """Replace the group's earlier answers, so that someone who was taken out of the file leaves no trace."""

        def request(question: Question, text: str) -> Request:
            # Equal answers share one saved reply, which holds the notes too.
            whole = "/".join(["people", question.answer.json, text, *self.notes])
            return Request(hashlib.sha256(whole.encode()).digest()[:16], [], question.answer, "text", False, 0, 0)

        with store.transaction():
            store.erase_people(self.slot)
            plan = store.begin_plan(self.slot, self.record)
            store.add_questions(plan, 0, ((question, request(question, text)) for question, text in self.answers))
            for question, text in self.answers:
                store.save(request(question, text), Reply(text, notes=self.notes))
            store.note_outcome(plan, finished=True)
        return plan


def read(files: Sequence[str | Path], runs: Sequence[PlanRecord]) -> list[Group]:
    """Each file's answers to each measure of these `runs` whose columns it has."""
    if duplicates := [stem for stem, count in Counter(Path(file).stem for file in files).items() if count > 1]:
        raise InputError(f"Two --people files are called {duplicates[0]!r}. That is their groups' name, so rename one.")
    tests = {
        run.measure: run for run in runs if files and _measure(run).paper and _measure(run).takes_people(run.settings)
    }
    if files and not tests:
        raise InputError("--people needs a multiple-choice test or a questionnaire among the measures.")
    found = []
    for file in files:
        own = [group for run in tests.values() if (group := _group(Path(file), run, alone=len(tests) == 1))]
        if not own:
            name = next(iter(tests))
            raise InputError(
                f"{file} has no header with a column for each item of {' or '.join(tests)}. Name the columns as "
                f"`empathometer form` numbers the items ({name}_1, {name}_2, ...), or by the items' text."
            )
        found += own
    return found


def refresh_earlier(groups: Sequence[Group], store: Store) -> Iterator[str]:
    """Read these files again for saved measures that this command does not run. Yield a note for each erasure."""
    files, slots = {group.file.resolve() for group in groups}, {group.slot for group in groups}
    for saved in {saved.slot: saved for saved in store.plans() if saved.record.people}.values():
        record, given = saved.record, map(Path, saved.outcome.study.get("people", []))
        file = next((each for each in given if each.resolve() in files and _label(each) == record.model), None)
        if file is None or saved.slot in slots:
            continue
        try:
            group = _group(file, record, alone=False)
        except InputError:
            group = None
        if group:
            store.note_outcome(group.save(store), study=saved.outcome.study, lineage=saved.outcome.lineage)
        else:
            with store.transaction():
                store.erase_people(saved.slot)
            yield f"{file} no longer has clear answers to {record.measure}, so those that it gave before are erased."


def _measure(run: PlanRecord) -> Measure:
    return measures.saved(run.measure, run.settings)


def _label(file: Path) -> str:
    return f"people: {file.stem}"


def _group(file: Path, run: PlanRecord, *, alone: bool) -> Group | None:
    """People are scored on the items that the `run` was given."""
    measure, setup = _measure(run), Setup(run.settings, run.seed, run.limit)
    assert measure.paper
    questions = measure.paper(setup).questions
    found = answer_files.read(file, run.measure, questions, alone=alone)
    if found is None:
        return None
    asked = {question.item for question in next(measure.rounds(setup)).questions}
    answers = [
        (replace(question, repeat=person), text)
        for person, texts in enumerate(found.people)
        for question, text in zip(questions, texts, strict=True)
        if question.item in asked or not measure.takes_limit
    ]
    kept = ("measure", "measure_version", "settings", "seed", "limit", "data", "files", "empathometer")
    same = {name: getattr(run, name) for name in kept}
    record = PlanRecord(model=_label(file), people=len(found.people), readout="form", **same)
    return Group(file, record, answers, found.notes)


def over_people(scores: Sequence[Score]) -> Iterator[Score]:
    """A group's figure is a mean over its people, who are the sample."""
    for score in (score for score in scores if "totals" in score.details):
        totals, alpha = score.details["totals"], score.details.get("alpha")
        estimate = intervals.mean(totals).within(*score.scale or (0, 1))
        notes = [f"n counts people. Cronbach's alpha is {'undefined' if alpha is None else f'{alpha:.2f}'}."]
        yield replace(score, **estimate._asdict(), n=len(totals), units={}, notes=notes if score.headline else [])
