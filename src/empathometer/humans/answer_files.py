"""A file of people's answers, read strictly: a cell is an option, a missing answer, or an error."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from empathometer.errors import InputError
from empathometer.humans.answer_columns import Form, Match
from empathometer.questions import Likert, Question
from empathometer.sources import surveys
from empathometer.sources.tables import Line, Table, find_tables

_LABEL = r"(?P<label>\d+|[a-z])"
_LABELLED = (
    re.compile(rf"(?:option |choice )?\(?{_LABEL}(?:[.,]0+)?\)?(?P<text>)"),
    re.compile(rf"\(?{_LABEL}[ .):=–—-]+\(?(?P<text>.+?)\)?"),
    re.compile(rf"(?P<text>.+?)[ (:=–—-]+{_LABEL}\)?"),
)


class Answers(NamedTuple):
    people: list[list[str]]  # For each person and item, the text of the chosen option, or "".
    notes: list[str]


def read(file: str | Path, name: str, questions: Sequence[Question], *, alone: bool) -> Answers | None:
    """The file's answers to these questions, if it has a column for any."""
    form = Form(name, [question.text for question in questions], alone=alone)
    tables, missing, _ = find_tables(file, lambda header: form.missing(form.match(header)))
    if len(missing) == len(questions):
        return None
    if missing:
        raise _no_column(file, missing)
    table, *others = tables
    if others:
        raise InputError(
            f"{file} has answers to {name} on the sheets {table.sheet!r} and {others[0].sheet!r}. "
            "Keep one sheet, or give each group a file."
        )
    labels = _labels(table, form, questions)
    match = _match(table, form, labels)

    ids = [cells for _, cells in table.lines if surveys.is_import_row(cells)]
    lines = [(number, cells) for number, cells in table.lines if cells != labels and cells not in ids]
    statuses = surveys.status_of_non_people([*table.above, table.headings, labels, *ids], [row for _, row in lines])
    lines = [line for line, status in zip(lines, statuses, strict=True) if not status]
    notes = []
    if left_out := Counter(filter(None, statuses)):
        counts = ", ".join(f"{count} {status}" for status, count in left_out.items())
        notes.append(f"Left out {left_out.total()} of {len(statuses)} rows for their status: {counts}.")
    people = [answers for answers in _people(table, lines, match, questions) if any(answers)]
    if len(people) < len(lines):  # A footer, or someone who stopped at the consent page.
        notes.append(f"Left out {len(lines) - len(people)} of {len(statuses)} rows for having no answer.")
    if not people:
        raise InputError(" ".join([f"{file} has no row of a person's answers.", *notes]))
    if match.by_order:
        notes.append(f"{len(match.by_order)} items have the same heading, so their columns were taken in form order.")
    return Answers(people, notes)


def _no_column(file: str | Path, missing: Sequence[str], why: str = "") -> InputError:
    return InputError(
        f"{file} has no column for {', '.join(missing[:5])}{why}. Each item needs one, even if it is empty. "
        f"Head it with the item's text, or with a name such as {missing[0]}."
    )


def _labels(table: Table, form: Form, questions: Sequence[Question]) -> Sequence[str]:
    """The second header row, in which Qualtrics puts the questions' text, if there is one."""
    first, *rest = (cells for _, cells in table.lines[:2])
    if any(map(surveys.is_import_row, rest)):
        return first
    columns = form.match(table.headings).columns
    answers = any(_possible_options(first[columns[item]], question) for item, question in enumerate(questions))
    worded = surveys.is_label_row(first) or any(map(form.quoted, first))
    return first if worded and not answers else ()


def _match(table: Table, form: Form, labels: Sequence[str]) -> Match:
    match = form.match(table.headings, labels)
    if missing := form.missing(match):
        raise _no_column(table.path, missing, f", going by the questions' text in row {table.lines[0][0]}")
    if all(table.headings[column].isdigit() for column in match.columns.values()):
        # Under a header that is not understood, a person's answers "2, 1, 3" could pass for one.
        for cells in table.above:
            if sum(map(bool, cells)) >= max(len(match.columns), 2):
                raise _no_column(table.path, form.missing(form.match(cells)))
    if match.unclear:
        count = len(form.missing(Match()))
        raise InputError(
            f"{table.path} has a column {table.headings[match.unclear[0]]!r}, so it is unclear which hold the {count} "
            f"items of {form.name}. Name those {form.name}_1 to {form.name}_{count}, and delete the others."
        )
    return match


def _people(table: Table, lines: Sequence[Line], match: Match, questions: Sequence[Question]) -> Iterator[list[str]]:
    given = [{cells[match.columns[item]] for _, cells in lines} for item in range(len(questions))]
    readings = [
        {cell: _possible_options(cell, each) for cell in cells} for each, cells in zip(questions, given, strict=True)
    ]
    # A number that is an option's text may also be another's place, if the file gives places elsewhere.
    by_place = any(
        cell.isdigit() and found and cell not in question.answer.permitted
        for question, read in zip(questions, readings, strict=True)
        for cell, found in read.items()
    )

    def answer(number: int, cells: Sequence[str], item: int) -> str:
        column, options = match.columns[item], questions[item].answer.permitted
        cell, heading = cells[column], table.headings[column]
        found = readings[item][cell]
        if len(found) > 1 and by_place and cell.isdigit():
            raise table.error(number, f"{cell!r} under {heading!r} is one option's number and another's text")
        if not found and not surveys.is_missing(cell):
            label = "" if isinstance(questions[item].answer, Likert) else "its letter, "
            raise table.error(
                number,
                f"{cell!r} under {heading!r} is not an answer. Give an option's text ({' | '.join(options)}), "
                f"{label}its number on the form (1 to {len(options)}), or nothing",
            )
        return options[found[0]] if found else ""

    for number, cells in lines:
        yield [answer(number, cells, item) for item in range(len(questions))]


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!").strip('"')


def _possible_options(cell: str, question: Question) -> list[int]:
    """The options that the whole cell may stand for: by text, then by label. A label beside a text must agree."""
    options, plain = question.answer.permitted, _plain(cell)
    texts = [_plain(option) for option in options]
    found = [options.index(cell)] if cell in options else [n for n, text in enumerate(texts) if plain and text == plain]
    labels = {str(n + 1): n for n in range(len(options))}
    if not isinstance(question.answer, Likert):
        labels |= {ascii_lowercase[n]: n for n in range(len(options))}
    for pattern in _LABELLED:
        parts = pattern.fullmatch(plain)
        if parts and (index := labels.get(parts["label"])) is not None and _plain(parts["text"]) in ("", texts[index]):
            found.append(index)
    # A scale may carry its numbers, as in "1 = Never", where the cell has only the words.
    for index, text in enumerate(texts):
        parts = _LABELLED[1].fullmatch(text)
        if parts and parts["label"] == str(index + 1) and parts["text"] == plain:
            found.append(index)
    return list(dict.fromkeys(found))
