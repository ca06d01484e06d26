"""Finding the table in a file: its tab, its header and its rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from pillars.base.catalog.rules import squeeze
from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.files import read_grids
from pillars.base.spreadsheet.grid import Grid, Lines
from pillars.base.spreadsheet.numbers import decimal_mark_of, without_currency
from pillars.base.spreadsheet.rows import Row

MAX_TITLE_ROWS = 100

Warn = Callable[[str], None]

_HOLDS_WORDS = re.compile(
    r"(note|comment|remark|description|detail|info|region|location|provider|cloud|vendor|currency|unit|source)s?|"
)
_AFTER_A_COMMA = re.compile(r"\d{1,6}(?:\.\d+)?(?: ?[a-zA-Z/\u00d7]{1,6})?")


class Table(NamedTuple):
    path: Path
    grid: Grid
    start: int  # the header's place among the grid's lines
    meanings: set[str]  # of its headings

    @property
    def header(self) -> list[str]:
        return self.grid.lines[self.start][1]

    def body(self) -> Lines:
        header = self.header
        return [(line, cells) for line, cells in self.grid.lines[self.start + 1 :] if any(cells) and cells != header]

    def rows(self, columns: Sequence[str | None]) -> list[Row]:
        """`columns` names each place of the header, with None for those that are not read."""
        if repeated := [name for name, count in Counter(columns).items() if name and count > 1]:
            line = self.grid.lines[self.start][0]
            raise PillarsError(f"{self.path}, line {line}: two columns are named {repeated[0]}. Remove one.")
        header, body, separator = self.header, self.body(), self.grid.separator
        asked_for = [{c: cell for c, cell in zip(columns, cells, strict=False) if c} for _, cells in body]
        mark = decimal_mark_of((cell for cells in asked_for for cell in cells.values()), separator)
        splits = self._split_numbers(columns, body) if separator == "," else {}
        return [
            Row(
                self.path,
                line,
                known,
                {name: cell for name, c, cell in zip(header, columns, cells, strict=False) if cell and not c},
                mark,
                is_too_long=bool(separator) and any(cells[len(header) :]),
                split_numbers=splits.get(line, {}),
            )
            for (line, cells), known in zip(body, asked_for, strict=True)
        ]

    def _split_numbers(self, columns: Sequence[str | None], body: Lines) -> dict[int, dict[str, str]]:
        """A whole number, then digits where words belong or in a row that is too wide."""
        width = len(self.header)
        usual_width = max(width, min((len(cells) for _, cells in body), default=0))
        found: dict[int, dict[str, str]] = {}
        for place, (column, following) in enumerate(zip(columns, [*self.header[1:], ""], strict=True)):
            is_for_words = _HOLDS_WORDS.fullmatch(squeeze(following))
            for line, cells in body:
                if column and len(cells) > place + 1 and (is_for_words or len(cells) > usual_width):
                    whole, rest = map(without_currency, cells[place : place + 2])
                    is_possible = rest.isdigit() or len(cells) > width or squeeze(following) == "unit"
                    if whole.isdigit() and is_possible and _AFTER_A_COMMA.fullmatch(rest):
                        found.setdefault(line, {})[column] = ",".join(cells[place : place + 2])
        return found


def find_table(path: Path, meaning: Callable[[str], str | None], required: Sequence[str], warn: Warn) -> Table:
    """The row whose headings have the required meanings. Of several tabs that have one, the active tab's."""

    def fit(table: Table) -> tuple[int, int]:
        return len(table.meanings.intersection(required)), len(table.meanings)

    def best_of(grid: Grid) -> Table:
        top = enumerate(grid.lines[: MAX_TITLE_ROWS + 1])
        found = (Table(path, grid, i, set(filter(None, map(meaning, filter(None, cells))))) for i, (_, cells) in top)
        return max(found, key=fit)

    tables = [best_of(grid) for grid in read_grids(path)]
    best = max([table for table in tables if not table.grid.is_hidden] or tables, key=fit)
    whole = [table for table in tables if table.grid.tab and table.meanings.issuperset(required)]
    if missing := [name for name in required if name not in best.meanings]:
        tabs = f" in any visible tab ({_tabs([t for t in tables if not t.grid.is_hidden])})" if best.grid.tab else ""
        hidden = f" The tab {_tabs(whole)} has them, but is hidden." if whole else ""
        raise PillarsError(
            f"{path} has no column named {', '.join(missing)}{tabs}. "
            f"Its header must have: {', '.join(required)}.{hidden}"
        )
    # A tab of notes may name a column too, but has no row of headings.
    rivals = [t for t in whole if not t.grid.is_hidden and len(t.meanings) >= min(2, len(best.meanings)) and t.body()]
    if len(rivals) < 2:
        return rivals[0] if rivals else best
    if not (active := [table for table in rivals if table.grid.is_active]):
        raise PillarsError(f"{path} has a table in each of the tabs {_tabs(rivals)}. Save it with the right one open.")
    unread = [table for table in rivals if not table.grid.is_active]
    warn(f"{path}: read the tab {_tabs(active)}, which was open when it was saved, and not {_tabs(unread)}.")
    return active[0]


def _tabs(tables: Sequence[Table]) -> str:
    return ", ".join(repr(table.grid.tab) for table in tables)


def read_table(path: Path, required: Sequence[str], optional: Sequence[str], warn: Warn) -> list[Row]:
    """The filled rows under the header, whose names match whatever their case, spacing and punctuation."""
    names = {squeeze(name): name for name in (*required, *optional)}

    def meaning(heading: str) -> str | None:
        return names.get(squeeze(heading))

    table = find_table(path, meaning, required, warn)
    return table.rows([meaning(heading) for heading in table.header])
