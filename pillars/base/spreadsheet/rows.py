"""A row of a user's table, and the numbers in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.numbers import readings

_NO_VALUE = {"", "-", "\u2013", "\u2014", "n/a", "na", "#n/a", "null", "none"}
TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)
SUMMARY_LABELS = {"total", "grandtotal", "subtotal", "sum", "average"}


class Row(NamedTuple):
    path: Path
    line: int
    cells: dict[str, str]  # by the names asked for; a column that the file lacks is absent
    other_cells: dict[str, str]  # the filled cells of the remaining columns, by their headings
    decimal_mark: str | None  # None where the file does not show which it uses
    is_too_long: bool = False
    split_numbers: Mapping[str, str] = {}  # by column, the whole of a number that a comma seems to have cut

    def error(self, problem: str) -> PillarsError:
        return PillarsError(f"{self.path}, line {self.line}: {problem}")

    def text(self, column: str) -> str:
        """The trimmed cell; empty where it is blank or the column is absent."""
        return self.cells.get(column, "")

    def any_text(self, heading: str) -> str:
        """Like `text`, for a column that was asked for by its heading or not at all."""
        return self.cells.get(heading) or self.other_cells.get(heading, "")

    def filled(self, column: str) -> str | None:
        """For a number that may carry a unit. None where the cell is blank or says n/a."""
        self._require_whole(column)
        return None if self.text(column).lower() in _NO_VALUE else self.text(column)

    def number(self, column: str) -> float | None:
        """None where the cell is blank or says n/a."""
        return self.as_number(self.text(column), column)

    def as_number(self, text: str, column: str) -> float | None:
        """Read part of a cell by this file's conventions."""
        self._require_whole(column)
        if text.lower() in _NO_VALUE:
            return None
        found = readings(text)
        if not found:
            raise self.error(f"{column} is {text[:60]!r}, which is not a number. Write it like 1234.5.")
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        if self.decimal_mark:
            return found[self.decimal_mark]
        small, large = sorted(found.values())
        raise self.error(
            f"{column} is {text!r}, which may mean {small:g} or {large:.0f}. Write {small:.4f} or {large:.0f}."
        )

    def _require_whole(self, column: str) -> None:
        if whole := self.split_numbers.get(column):
            raise self.error(
                f"{column} looks like {whole}, split in two cells by a decimal comma or a thousands comma. "
                "Write it like 1234.5, or put it in quotes."
            )
        if self.is_too_long:
            raise self.error(
                "more cells than the header has. Quote any value that holds the separator, such as a decimal comma."
            )
