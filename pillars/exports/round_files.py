"""A round's table as the bytes of a CSV file or a workbook. Submitted text stays text in both."""

import csv
import io
import re
from collections.abc import Callable
from itertools import groupby

from openpyxl import Workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.worksheet.worksheet import Worksheet

from pillars.base.errors import PillarsError
from pillars.base.text import spreadsheet_safe, terminal_safe
from pillars.exports.round_table import Cell, Line, Time

MAX_CELL_CHARACTERS = 32_767  # Excel's

_NOT_XML = re.compile("[\ufffe\uffff]")
_NARROWEST, _WIDEST = 13, 40
_TIME_WIDTH = 21


def as_csv(lines: list[Line]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, cells) for cells in (lines[0], *(line.values() for line in lines)))
    # Without the byte order mark, Excel takes UTF-8 for another encoding.
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(cell: Cell) -> str | float | None:
    if isinstance(cell, str):
        return spreadsheet_safe(terminal_safe(cell))
    return cell.minutes if isinstance(cell, Time) else cell


def as_workbook(lines: list[Line]) -> bytes:
    """A tab for each division."""
    book = Workbook()
    book.remove(book.worksheets[0])
    for division, its_lines in groupby(lines, lambda line: line["Division"]):
        _fill_tab(book.create_sheet(str(division)), list(its_lines))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _fill_tab(tab: Worksheet, lines: list[Line]) -> None:
    for column, heading in enumerate(lines[0], 1):
        top = tab.cell(1, column)
        _fill_cell(top, heading)
        top.font, top.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="bottom")
        widths = (_TIME_WIDTH if isinstance(line[heading], Time) else len(str(line[heading])) + 2 for line in lines)
        tab.column_dimensions[top.column_letter].width = min(max(_NARROWEST, *widths), _WIDEST)
    for row, (above, line) in enumerate(zip([None, *lines], lines, strict=False), 2):
        for column, value in enumerate(line.values(), 1):
            _fill_cell(cell := tab.cell(row, column), value)
            if above is None or above["Availability"] != line["Availability"]:
                cell.border = Border(top=Side("medium"))
    tab.freeze_panes = "B2"
    tab.auto_filter.ref = tab.dimensions


def _fill_cell(cell: SheetCell, value: Cell) -> None:
    if isinstance(value, Time):
        cell.value = value.minutes
        cell.number_format = "0.000" if value.is_verified else '0.000" (unverified)"'
    elif isinstance(value, str):
        if len(value) > MAX_CELL_CHARACTERS:
            raise PillarsError(
                f"The text {value[:40]!r}... exceeds a cell's {MAX_CELL_CHARACTERS:,} characters. Export as .csv."
            )
        cell.value = _NOT_XML.sub("\ufffd", terminal_safe(value))
        # openpyxl would take =... for a formula and #N/A for an error. The prefix keeps it text when it is edited.
        cell.data_type, cell.quotePrefix = "s", True
    else:
        cell.value = value


WRITERS: dict[str, Callable[[list[Line]], bytes]] = {".xlsx": as_workbook, ".csv": as_csv}
