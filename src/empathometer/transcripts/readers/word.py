"""Word documents, whose turns are paragraphs or the rows of a table."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.table import CT_Tbl
from docx.oxml.text.paragraph import CT_P

from empathometer.errors import InputError
from empathometer.sources import tables
from empathometer.transcripts.conversation import Conversation
from empathometer.transcripts.readers import script, table
from empathometer.transcripts.readers.lines import IsSpeaker, tidy

Cells = list[list[str]]
# `Paragraph.text` would leave out tracked insertions and the text of form fields.
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"
_BLOCKS = "(.//w:p | .//w:tbl)[not(ancestor::w:tbl or ancestor::w:p)]"
_NUMBER_OR_TIME = re.compile(r"[\d\W]*")


def read(path: Path, is_speaker: IsSpeaker) -> list[Conversation]:
    blocks = _blocks(path)
    grids = [block for block in blocks if not isinstance(block, str)]
    if rows := _rows_under_header(path, grids):
        title = list(map(str, blocks[: blocks.index(grids[0])]))
        return [replace(conversation, title=title) for conversation in table.from_rows(rows)]
    lines: list[tuple[int, str]] = []
    for number, block in enumerate(blocks, start=1):
        texts = [block] if isinstance(block, str) else map(_as_line, block)
        lines += [(number, line) for text in texts for line in text.split("\n")]
    conversation = script.parse(path, tidy(lines), is_speaker, unit="paragraph")
    if any(len(_spoken(cells)) > 2 for grid in grids for cells in grid):
        note = "A table has no header, so only its speaker's column and the next were read."
        conversation = replace(conversation, notes=[*conversation.notes, note])
    return [conversation]


def _blocks(path: Path) -> list[str | Cells]:
    try:
        with zipfile.ZipFile(path) as archive:
            tables.check_size(path, sum(member.file_size for member in archive.infolist()))
        found = docx.Document(str(path)).element.body.xpath(_BLOCKS)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, OpcError, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is not a Word document, or has a password. Save it again as .docx.") from error
    return [_text(block) if isinstance(block, CT_P) else _cells(block) for block in found]


def _text(paragraph: CT_P) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS))


def _cells(found: CT_Tbl) -> Cells:
    return [["\n".join(map(_text, cell.xpath(".//w:p"))).strip() for cell in row.tc_lst] for row in found.tr_lst]


def _rows_under_header(path: Path, grids: Sequence[Cells]) -> list[tables.Row]:
    """The rows under a header, with those of later tables as wide: people split a table at the foot of a page."""
    for index, grid in enumerate(grids):
        headers = [cells for cells in grid if not table.missing_columns([tables.column_name(cell) for cell in cells])]
        if headers:
            whole = (cells for later in grids[index:] for cells in later if len(cells) == len(headers[0]))
            return tables.find_in_grid(path, whole, table.missing_columns).rows()
    return []


def _spoken(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if not _NUMBER_OR_TIME.fullmatch(cell)]


def _as_line(cells: Sequence[str]) -> str:
    return ": ".join([cell.rstrip(":") for cell in _spoken(cells)[:1]] + _spoken(cells)[1:2])
