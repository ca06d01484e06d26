"""The dates of a list that tracks prices over time."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from dateutil import parser

Dates = dict[str, datetime]  # by the cell's text

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def readings_of(cells: Iterable[str]) -> list[Dates]:
    """Day first and month first, as far as each reads every cell. A blank cell is older than any other."""
    distinct, found = set(cells), []
    for is_day_first in (True, False):
        try:
            found.append({cell: _moment(cell, is_day_first) if cell else datetime.min for cell in distinct})
        except (ValueError, OverflowError):
            continue
    return found


def _moment(cell: str, is_day_first: bool) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(days=float(cell.replace(",", ".")))
    if re.fullmatch(r"\d{10}(\d{3}|\.\d+)?", cell):
        return datetime.fromtimestamp(int(cell[:10]), UTC).replace(tzinfo=None)
    # dateutil would swap a day and a month that do not fit the order asked for.
    numbers = re.match(r"(\d\d?)[./-](\d\d?)[./-]\d\d", cell)
    if numbers and int(numbers[2 if is_day_first else 1]) > 12:
        raise ValueError(cell)
    # With no year, this default leaves a moment that gives itself away.
    moment = parser.parse(cell[:60], default=datetime.min, dayfirst=is_day_first and bool(numbers), ignoretz=True)
    if moment.year < 2000:
        raise ValueError(cell)
    return moment
