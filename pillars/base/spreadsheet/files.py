"""From a user's file to the grids that it may hold."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.grid import Grid, check_cell_count
from pillars.base.text import decoded

MAX_BYTES = 50_000_000

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it also occurs in numbers and prose
_END = "\uffff"
_CODE_FENCE = re.compile(r"^```\w*(?=\r?$)", re.MULTILINE)


def read_grids(path: Path) -> list[Grid]:
    """A workbook's tabs, or the text under each separator that it may use, the likeliest first."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PillarsError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise PillarsError(f"{path} is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    if content.startswith(b"PK\x03\x04"):
        from pillars.base.spreadsheet.workbooks import workbook_grids

        grids = workbook_grids(path, content)
    else:
        grids = sorted(_text_grids(path, decoded(content).lstrip("\ufeff")), key=_regularity, reverse=True)
    if not any(any(cells) for grid in grids for _, cells in grid.lines):
        raise PillarsError(f"{path} is empty.")
    return grids


def _regularity(grid: Grid) -> int:
    """How many rows share one width: highest under the true separator."""
    return max(Counter(len(cells) for _, cells in grid.lines if len(cells) > 1).values(), default=0)


def _text_grids(path: Path, text: str) -> list[Grid]:
    if "\0" in text:
        raise PillarsError(f"{path} is neither text nor an .xlsx workbook. Save it as CSV UTF-8 or .xlsx.")
    text = _CODE_FENCE.sub("", text)
    separators = [separator for separator in _SEPARATORS if separator in text] or [","]
    check_cell_count(path, sum(map(text.count, (*separators, "\n"))))
    grids = []
    for separator in separators:
        with suppress(csv.Error):  # under a wrong separator, quotes need not pair up
            grids.append(Grid(list(_split(text, separator)), separator))
    if not grids:
        raise PillarsError(f"{path} has an unclosed quote, or a cell of over {csv.field_size_limit():,} characters.")
    return grids


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # An unclosed quote would swallow the rows below it, and with them this added last one.
    reader = csv.reader(
        io.StringIO(text.rstrip("\r\n") + f"\n{_END}", newline=None), delimiter=separator, skipinitialspace=True
    )
    line = 1
    for cells in reader:
        if cells == [_END]:
            return
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1
    raise csv.Error("the last cell never ends")
