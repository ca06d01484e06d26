"""A user's file of questions to the model, answered row for row."""

import re
from pathlib import Path

from pillars.base.catalog.precisions import typed_precision
from pillars.base.database import Row
from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.headers import Warn, read_table
from pillars.base.spreadsheet.rows import Row as TableRow
from pillars.models.predicting.predictor import MAX_COUNT

MAX_ROWS = 200_000
_REQUIRED = ("accelerator", "benchmark", "count")
_OPTIONAL = ("round", "precision")


def whole_count(row: TableRow) -> int | None:
    text = row.filled("count") or ""
    # A round such as 4.1 makes the point look like the file's decimal mark, even where it groups thousands.
    if re.fullmatch(r"[1-9]\d{0,2}[.,](?!000)\d{3}", text):
        return int(text[:-4] + text[-3:])
    count = row.number("count")
    if count and count < 1000 and re.fullmatch(r"[1-9]\d{0,2}[.,]000", text):
        raise row.error(f"count is {text!r}, which may mean {count:.0f} or {1000 * count:.0f}. Write one of them.")
    if count is not None and not (count.is_integer() and 1 <= count <= MAX_COUNT):
        raise row.error(f"count is {text!r}. It must be a whole number from 1 to {MAX_COUNT:,}.")
    return None if count is None else int(count)


def question_rows(path: Path, required: tuple[str, ...], optional: tuple[str, ...], warn: Warn) -> list[TableRow]:
    rows = read_table(path, required, optional, warn)
    if len(rows) > MAX_ROWS:
        raise PillarsError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")
    if ignored := sorted({heading for row in rows for heading in row.other_cells}):
        warn(f"{path}: ignored the columns {', '.join(ignored)}. These are read: {', '.join(required + optional)}.")
    return rows


def read_requests(path: Path, warn: Warn) -> list[Row]:
    """Each row's accelerator, benchmark, count, round and precision, and a `reason` if they are unusable."""
    return [_request(row) for row in question_rows(path, _REQUIRED, _OPTIONAL, warn)]


def _request(row: TableRow) -> Row:
    request: Row = {name: row.text(name) or None for name in _REQUIRED + _OPTIONAL} | {"count": None}
    try:
        request["count"] = whole_count(row)
        request["precision"] = request["precision"] and typed_precision(request["precision"])
        if blank := [name for name in _REQUIRED if not request[name]]:
            raise row.error(f"no {' or '.join(blank)} is given.")
    except PillarsError as error:
        request["reason"] = str(error).removeprefix(f"{row.path}, ")
    return request
