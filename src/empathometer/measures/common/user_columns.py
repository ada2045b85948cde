"""The columns of a user's own test: their other accepted names, and notes on those that go unused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from empathometer.errors import InputError
from empathometer.sources.tables import Row, Table, column_name, read_tables

TEST, QUESTIONNAIRE = ("question", "answer"), ("statement", "scale", "reversed")
_USED: dict[Sequence[str], re.Pattern[str]] = {
    TEST: re.compile(
        r"id|kind|facet|emotion|question|answer|story|picture|image|people|options|(option_)?[a-z]|option_\d+"
    ),
    QUESTIONNAIRE: re.compile(r"id|kind|facet|emotion|statement|scale|reversed|instruction"),
}
_STORY = re.compile(
    r"(story|stories|scenarios?|vignettes?|situations?|context|passage|case|narrative|background|scene|stimulus|dialogue)"
    r"(_?(text|description))?"
)
_INSTRUCTION = re.compile("instructions?")
# Headings of columns that are plainly not meant for the model.
_REMARKS = re.compile(
    r"(?<![a-z])(note|comment|remark|source|reference|citation|author|explanation|rationale|reason|feedback)s?(?![a-z])"
)


def read(file: str, layout: Sequence[str]) -> tuple[list[Row], list[str]]:
    """The rows of every sheet, and a note on whatever was not used."""
    found = read_tables(file, layout)
    column, names = ("story", _STORY) if layout == TEST else ("instruction", _INSTRUCTION)
    tables = [_renamed(table, column, names) for table in found.tables]
    unused = dict.fromkeys(heading for table in tables for heading in _unused(table, layout))
    rows, notes = [row for table in tables for row in table.rows()], []
    _check_copies(rows, layout)
    if unused:
        notes.append(f"Columns that were not used, so no model saw them: {', '.join(unused)}.")
    if found.other_sheets:
        sheets = ", ".join(map(repr, found.other_sheets))
        notes.append(f"Sheets that were not read, for want of a header with {', '.join(layout)}: {sheets}.")
    return rows, notes


def _has_words(cells: Sequence[str], min_words: int) -> bool:
    """Whether some cell has at least `min_words` words. Scripts without spaces count two characters as a word."""
    return any(len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S+", cell)) >= min_words for cell in cells)


def _renamed(table: Table, column: str, other_names: re.Pattern[str]) -> Table:
    """If `column` is absent, give its name to the longest column that has one of its `other_names` and holds text."""
    names = [column_name(heading) for heading in table.headings]
    others = [n for n, name in enumerate(names) if other_names.fullmatch(name) and _has_words(table.column(n), 2)]
    if column in names or not others:
        return table
    longest = max(others, key=lambda index: sum(map(len, table.column(index))))
    return replace(table, headings=[column if n == longest else heading for n, heading in enumerate(table.headings)])


def _unused(table: Table, layout: Sequence[str]) -> Iterator[str]:
    """The non-empty columns that are not used. Raises if one holds sentences that may be part of the items."""
    names = [column_name(heading) for heading in table.headings]
    lacks_story = layout == TEST and not any(any(table.column(n)) for n, name in enumerate(names) if name == "story")
    for index, (heading, name) in enumerate(zip(table.headings, names, strict=True)):
        if _USED[layout].fullmatch(name) or not any(cells := table.column(index)):
            continue
        shown = repr(heading) if heading else f"number {index + 1} (it has no heading)"
        if _has_words(cells, 4) and not _REMARKS.search(name) and (lacks_story or _STORY.fullmatch(name)):
            raise InputError(
                f"{table.path}: the column {shown} holds text that no model would see. If the items need it, put it "
                f"in the column {'story' if layout == TEST else 'statement'!r}. If not, head it 'notes'."
            )
        yield shown


def _check_copies(rows: Sequence[Row], layout: Sequence[str]) -> None:
    """A draft or a backup on another sheet would count its items twice."""
    first: dict[frozenset[tuple[str, str]], Row] = {}
    for row in rows:
        asked = (name for name in row.cells if _USED[layout].fullmatch(name) and name not in ("id", "answer"))
        same = first.setdefault(frozenset((name, row.cells[name]) for name in asked if row.cells[name]), row)
        if same.sheet != row.sheet:
            raise row.error(f"it repeats {same.place}. Every sheet is read, so delete the copy")
