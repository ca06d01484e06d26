"""Cells in rows, before any has a meaning."""

from pathlib import Path
from typing import NamedTuple

from pillars.base.errors import PillarsError

MAX_CELLS = 10_000_000

Lines = list[tuple[int, list[str]]]  # each row's line number and trimmed cells


class Grid(NamedTuple):
    """A workbook's tab, or a text file cut at one separator."""

    lines: Lines
    separator: str = ""
    tab: str = ""
    is_active: bool = False
    is_hidden: bool = False


def check_cell_count(path: Path, count: int) -> None:
    if count > MAX_CELLS:
        raise PillarsError(f"{path} has more than the limit of {MAX_CELLS:,} cells.")
