"""The one reader of the tables that users bring: CSV, TSV, xlsx or JSON Lines, as people really save them."""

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
from typing import Any

from empathometer.errors import InputError

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".ndjson")
_HEADER_WITHIN = 50  # Rows.
_YES, _NO = {"yes", "y", "true", "1", "x", "r", "reversed"}, {"no", "n", "false", "0", ""}

Grid = Iterable[Sequence[str]]
Lines = Iterator[tuple[int, Sequence[str]]]


@dataclass(frozen=True)
class Row:
    """One row, by column name. `number` is as a spreadsheet shows it."""

    path: Path
    number: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """A cell that must not be empty."""
        if not self.get(column):
            raise self.error(f"{column!r} is empty. Fill it in, or delete the row")
        return self.cells[column]

    def get(self, column: str) -> str:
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
        return InputError(f"{self.path}, row {self.number}: {cause}.")


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().casefold())


def read_table(file: str | Path, *layouts: Sequence[str]) -> list[Row]:
    """The rows under the header. The header is the first row that has every column of one of the `layouts`."""

    def lacking(header: Sequence[str]) -> list[str]:
        return min(([name for name in layout if name not in header] for layout in layouts), key=len)

    rows, missing = find_table(file, lacking)
    if missing:
        wanted = "; or ".join(", ".join(layout) for layout in layouts)
        raise InputError(f"{file} has no column {', '.join(map(repr, missing))}. It needs a header row with: {wanted}.")
    return rows


def find_table(file: str | Path, lacking: Callable[[Sequence[str]], list[str]]) -> tuple[list[Row], list[str]]:
    """The rows under the first row that lacks no column, or else the fewest columns that any row lacks."""
    path = Path(file).expanduser()
    return find_in_grids(path, _grids(path), lacking)


def find_in_grids(
    path: Path, grids: Iterable[Grid], lacking: Callable[[Sequence[str]], list[str]]
) -> tuple[list[Row], list[str]]:
    """`find_table` for cells already taken from `path`: one sheet of a workbook, or a table in a document."""
    nearest = lacking([])
    for grid in grids:
        lines, header = enumerate(grid, start=1), None
        with suppress(csv.Error):  # Under the wrong separator, quoted cells are malformed.
            for _, cells in islice(lines, _HEADER_WITHIN):
                names = [column_name(cell) for cell in cells]
                if not (nearest := min(nearest, lacking(names), key=len)):
                    header = names
                    break
        if header:
            return _rows(path, header, lines), []
    return [], nearest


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


def _content(path: Path) -> bytes:
    try:
        _check_size(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_BYTES // 1_000_000} MB. Split it.")


def _grids(path: Path) -> Iterator[Grid]:
    """Each way to see the file as rows of cells: by sheet, or by separator. The header tells which is right."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        yield from (grid for _, grid in sheets(path))
    elif suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {suffix} files cannot be read. Save it as .xlsx or CSV.")
    elif suffix in (".jsonl", ".ndjson"):
        yield _json_lines(path)
    else:
        text = read_text(path)
        for separator in ",;\t|":
            # Strict, or a stray quotation mark would swallow the rows below it without a word.
            yield csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)


def sheets(path: Path) -> Iterator[tuple[str, Grid]]:
    """Each sheet of a workbook, with its name."""
    import openpyxl

    content = io.BytesIO(_content(path))
    try:
        _check_size(path, sum(member.file_size for member in zipfile.ZipFile(content).infolist()) // 4)
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError) as error:
        raise InputError(f"{path} is not an Excel workbook. Save it again as .xlsx or CSV.") from error
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the table short.
        yield sheet.title, ([_text(value) for value in row] for row in sheet.iter_rows(values_only=True))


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


def _rows(path: Path, header: list[str], lines: Lines) -> list[Row]:
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{path} has two columns named {twice[0]!r}. Rename or delete one.")
    width = max(index for index, name in enumerate(header) if name) + 1
    headless = path.suffix.lower() in (".jsonl", ".ndjson")
    rows: list[Row] = []
    for number, raw in _well_formed(path, lines):
        cells = [unicodedata.normalize("NFC", cell).replace("\xa0", " ").replace("\r\n", "\n").strip() for cell in raw]
        if not any(cells) or [column_name(cell) for cell in cells] == header:
            continue
        cells += [""] * (width - len(cells))
        row = Row(path, number - headless, {name: cell for name, cell in zip(header, cells, strict=False) if name})
        if any(cells[width:]):
            raise row.error(
                "it has more cells than the header. Put quotation marks round text that holds the separator"
            )
        if len(rows) == MAX_ROWS:
            raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
        rows.append(row)
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    return rows


def _well_formed(path: Path, lines: Lines) -> Lines:
    number = 1
    try:
        for number, cells in lines:
            yield number, cells
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: a quotation mark is unclosed or out of place ({error}). "
            "Inside a quoted cell, write each one twice."
        ) from error
