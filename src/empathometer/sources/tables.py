"""The one reader of the tables that users bring: CSV, TSV, xlsx or JSON Lines, as people save them."""

import csv
import io
import json
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from empathometer.errors import InputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
_JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", *_JSON_LINES)
_MAX_HEADER_ROW = 50
_YES, _NO = {"yes", "y", "true", "1", "x", "r", "reversed"}, {"no", "n", "false", "0", ""}

Grid = Iterable[Sequence[str]]
Line = tuple[int, Sequence[str]]  # A row's number and its cells.
HeaderCheck = Callable[[Sequence[str]], list[str]]  # Returns the required columns that a header lacks.


@dataclass(frozen=True)
class Row:
    """One row by column name, numbered as in a spreadsheet. Reading a `duplicated` column name is an error."""

    path: Path
    number: int
    cells: Mapping[str, str]
    sheet: str = ""
    duplicated: frozenset[str] = frozenset()

    @property
    def place(self) -> str:
        return f"sheet {self.sheet!r}, row {self.number}" if self.sheet else f"row {self.number}"

    def __getitem__(self, column: str) -> str:
        """A cell that must not be empty."""
        if not self.get(column):
            raise self.error(f"{column!r} is empty. Fill it in, or delete the row")
        return self.cells[column]

    def get(self, column: str) -> str:
        if column in self.duplicated:
            raise InputError(f"{self.path} has two columns named {column!r}. Rename or delete one.")
        return self.cells.get(column, "")

    def decimal(self, column: str) -> float:
        """A number with a decimal point or comma. A percentage becomes a share."""
        match = re.fullmatch(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+))\s*(%?)", self[column])
        if match is None:
            raise self.error(f"{column!r} must be a number, not {self[column]!r}")
        return float(match[1].replace(",", ".")) / (100 if match[2] else 1)

    def flag(self, column: str) -> bool:
        word = self.get(column).casefold()
        if word not in _YES | _NO:
            raise self.error(f"{column!r} must be yes or no, not {self[column]!r}")
        return word in _YES

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.path}, {self.place}: {cause}.")


@dataclass(frozen=True)
class Table:
    """A header as it was written, the rows `above` it, and the `lines` under it, each as wide as the header."""

    path: Path
    sheet: str
    above: Sequence[Sequence[str]]
    headings: Sequence[str]
    lines: Sequence[Line]

    def column(self, index: int) -> list[str]:
        return [cells[index] for _, cells in self.lines]

    def rows(self) -> list[Row]:
        names = [column_name(heading) for heading in self.headings]
        duplicated = frozenset(name for name, count in Counter(names).items() if name and count > 1)
        return [
            Row(self.path, number, {n: cell for n, cell in zip(names, cells, strict=True) if n}, self.sheet, duplicated)
            for number, cells in self.lines
        ]

    def error(self, number: int, cause: str) -> InputError:
        return Row(self.path, number, {}, self.sheet).error(cause)


class Found(NamedTuple):
    """A file's tables, or else the fewest columns that any row lacks. `other_sheets` hold tables of another kind."""

    tables: list[Table]
    missing: list[str]
    other_sheets: Sequence[str] = ()

    def rows(self) -> list[Row]:
        return [row for table in self.tables for row in table.rows()]


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_table(file: str | Path, *layouts: Sequence[str]) -> list[Row]:
    """The rows under the header, on every sheet that has one."""
    return read_tables(file, *layouts).rows()


def read_tables(file: str | Path, *layouts: Sequence[str]) -> Found:
    """A table's header is the first row that has every column of one of the `layouts`."""

    def missing_in(header: Sequence[str]) -> list[str]:
        return min(([name for name in layout if name not in header] for layout in layouts), key=len)

    found = find_tables(file, missing_in)
    if found.missing:
        missing, wanted = ", ".join(map(repr, found.missing)), "; or ".join(", ".join(layout) for layout in layouts)
        raise InputError(f"{file} has no column {missing}. It needs a header row with: {wanted}.")
    return found


def find_tables(file: str | Path, missing_in: HeaderCheck) -> Found:
    """The table of a text file, or of each sheet of a workbook. Its header is the first row that lacks no column."""
    path = Path(file).expanduser()
    found = (
        _search_book(path, missing_in) if path.suffix.lower() == ".xlsx" else _search(path, _grids(path), missing_in)
    )
    return _check_row_count(path, found)


def find_in_grid(path: Path, grid: Grid, missing_in: HeaderCheck) -> Found:
    """`find_tables` for cells already taken from `path`: one sheet of a workbook, or a table in a document."""
    return _check_row_count(path, _search(path, [grid], missing_in))


def _search(path: Path, grids: Iterable[Grid], missing_in: HeaderCheck, sheet: str = "") -> Found:
    missing = missing_in([])
    for grid in grids:
        lines, seen = enumerate(grid, start=1), []
        with suppress(csv.Error):  # Under the wrong separator, quoted cells are malformed.
            for _, cells in islice(lines, _MAX_HEADER_ROW):
                seen.append([_tidy(cell) for cell in cells])
                if not (missing := min(missing, missing_in([column_name(cell) for cell in seen[-1]]), key=len)):
                    break
        if not missing:
            *above, headings = seen
            body = list(islice(_body(path, sheet, headings, lines), MAX_ROWS + 1))
            return Found([Table(path, sheet, above, headings, body)], [])
    return Found([], missing)


def _search_book(path: Path, missing_in: HeaderCheck) -> Found:
    worksheets, tables, missing, others = _worksheets(path, with_merges=True), [], missing_in([]), []
    for sheet in worksheets:
        found = _search(path, [_merged_down(sheet)], missing_in, sheet.title if len(worksheets) > 1 else "")
        if found.tables and sheet.sheet_state != "visible":
            raise InputError(f"{path} has a table on the hidden sheet {sheet.title!r}. Unhide it, or delete it.")
        if found.missing and any(sum(map(bool, row)) > 1 for row in islice(_cells(sheet), _MAX_HEADER_ROW)):
            others.append(sheet.title)
        tables += found.tables
        missing = min(missing, found.missing, key=len)
    return Found(tables, missing, others)


def _check_row_count(path: Path, found: Found) -> Found:
    count = sum(len(table.lines) for table in found.tables)
    if found.tables and not count:
        raise InputError(f"{path} has a header but no rows.")
    if count > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    return found._replace(tables=[table for table in found.tables if table.lines])


def read_text(path: Path) -> str:
    try:
        text = _content(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'{path}, row {row}: the text is not UTF-8. Save it as UTF-8 ("CSV UTF-8" in Excel).'
        ) from error
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def read_start(path: Path, characters: int) -> str:
    """Enough to tell what kind of file it is. Whatever cannot be read gives no text."""
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(characters)
    return ""


def _content(path: Path) -> bytes:
    try:
        check_size(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES // 1_000_000} MB. Split it.")


def _grids(path: Path) -> Iterator[Grid]:
    """The file split into cells by each possible separator. The header tells which separator is right."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {suffix} files cannot be read. Save it as .xlsx or CSV.")
    if suffix in _JSON_LINES:
        yield _json_lines(path)
    else:
        text = read_text(path)
        for separator in ",;\t|":
            # Strict, or a stray quotation mark would silently swallow the rows below it.
            yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)


def sheets(path: Path) -> Iterator[tuple[str, Grid]]:
    """Each sheet of a workbook, with its name. A merged cell's text is in its first row only."""
    for sheet in _worksheets(path, with_merges=False):
        yield sheet.title, _cells(sheet)


def _worksheets(path: Path, *, with_merges: bool) -> list[Any]:
    import openpyxl

    content = io.BytesIO(_content(path))
    try:
        archive = zipfile.ZipFile(content)
        check_size(path, sum(member.file_size for member in archive.infolist()) // 4)
        # The read-only mode needs far less memory, but does not show merged cells.
        merged = with_merges and any(b"mergeCell " in archive.read(name) for name in archive.namelist())
        book = openpyxl.load_workbook(content, read_only=not merged, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError) as error:
        raise InputError(f"{path} is not an Excel workbook. Save it again as .xlsx or CSV.") from error
    if book.read_only:
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the table short.
    return list(book.worksheets)


def _cells(sheet: Any) -> Iterator[list[str]]:
    return ([_text(value) for value in row] for row in sheet.iter_rows(values_only=True))


def _merged_down(sheet: Any) -> Iterator[list[str]]:
    """Excel keeps a merged cell's value in its top left corner, but it belongs to every row that it spans."""
    merges = [] if sheet.parent.read_only else sheet.merged_cells.ranges
    spanned: dict[int, dict[int, str]] = {}
    for merge in merges:
        for number in range(merge.min_row + 1, merge.max_row + 1):
            spanned.setdefault(number, {})[merge.min_col - 1] = _text(merge.start_cell.value)
    for number, cells in enumerate(_cells(sheet), start=1):
        # A row with nothing of its own only makes the one above it taller.
        above = spanned.get(number, {}) if any(cells) else {}
        yield [above.get(index, cell) for index, cell in enumerate(cells)]


def _json_lines(path: Path) -> Grid:
    """The keys as a header that takes up no line, then one row a line."""
    records = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        try:
            record = json.loads(line) if line.strip() else {}
            records.append({column_name(key): _text(value) for key, value in record.items()})
        except (ValueError, AttributeError) as error:
            raise InputError(f"{path}, row {number}: each line must be one JSON object.") from error
    header = list(dict.fromkeys(key for record in records for key in record))
    return [header, *([record.get(key, "") for key in header] for record in records)]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\r\n", "\n").strip()


def _body(path: Path, sheet: str, headings: Sequence[str], lines: Iterator[Line]) -> Iterator[Line]:
    """The lines that are neither empty nor a repeat of the header, padded to the header's width."""
    header = [column_name(heading) for heading in headings]
    width = max(index for index, name in enumerate(header) if name) + 1
    offset = 1 if path.suffix.lower() in _JSON_LINES else 0  # Their header takes up no line.
    number = 1
    try:
        for number, raw in lines:
            cells = [_tidy(cell) for cell in raw]
            if not any(cells) or list(map(column_name, cells)) == header:
                continue
            if any(cells[width:]):
                raise Row(path, number - offset, {}, sheet).error(
                    "it has more cells than the header. Put quotation marks round text that holds the separator"
                )
            yield number - offset, (cells + [""] * len(header))[: len(header)]
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: a quotation mark is unclosed or out of place ({error}). "
            "Inside a quoted cell, write each one twice."
        ) from error
