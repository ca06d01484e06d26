"""The tabs of an .xlsx workbook."""

import io
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.grid import Grid, Lines, check_cell_count
from pillars.base.spreadsheet.numbers import StoredNumber

MAX_UNPACKED_BYTES = 500_000_000

# Only those that state their place, so that their neighbours stay where they are.
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*(?:/>|></c>)')
_EMPTY_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)')


def workbook_grids(path: Path, content: bytes) -> list[Grid]:
    try:
        book = load_workbook(_without_empty_cells(path, content), data_only=True)
        check_cell_count(path, sum(tab.max_row * tab.max_column for tab in book.worksheets))
        return [
            Grid(_lines(tab), "", tab.title, tab is book.active, tab.sheet_state != "visible")
            for tab in book.worksheets
        ]
    except PillarsError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file
        raise PillarsError(f"{path} is not a readable .xlsx workbook ({error}). Save it again.") from error


def _without_empty_cells(path: Path, content: bytes) -> io.BytesIO:
    """Formatting can fill a million rows with empty cells, and openpyxl would build every one."""
    slim = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(slim, "w") as target:
        if sum(member.file_size for member in source.infolist()) > MAX_UNPACKED_BYTES:
            raise PillarsError(f"{path} unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB.")
        for name in source.namelist():
            part = source.read(name)
            if name.startswith("xl/worksheets/"):
                part = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", part))
                check_cell_count(path, part.count(b"<c "))
            target.writestr(name, part)
    return slim


def _lines(tab: Any) -> Lines:
    rows = [[_text(cell) for cell in row] for row in tab.iter_rows()]
    for merged in tab.merged_cells.ranges:
        for row, column in merged.cells:
            rows[row - 1][column - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return list(enumerate(rows or [[]], start=1))


def _text(cell: Any) -> str:
    if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
        number = StoredNumber(f"{cell.value:.15g}")
        number.number_format = cell.number_format
        return number
    return "" if cell.value is None else str(cell.value).strip()
