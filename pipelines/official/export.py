"""Reading an export of MLCommons' dashboard, whose columns are found by meaning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pillars.base.catalog.rules import benchmark_named, squeeze
from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.headers import Warn, find_table
from pillars.base.spreadsheet.numbers import decimal_mark_of
from pillars.base.spreadsheet.rows import SUMMARY_LABELS, Row
from pillars.pipelines.official.rounding import decimals_of
from pillars.pipelines.submissions.parsers.system_file import MAX_COUNT

# It marks a table that `pillars export round` wrote, whose times would otherwise verify themselves.
PILLARS_HEADING = "Times Computed By Pillars"

_MEANINGS = {
    "public_id": r"(public|result|entry)?id",
    "organization": r"organi[sz]ation|submitter|company",
    "system_name": r"system(name.*)?",
    "total": r"total(numberof)?accelerators|(number|no)?ofaccelerators|acceleratorcount",
    "per_node": r"acceleratorspernode",
    "nodes": r"(number|no)?ofnodes|nodes",
    "model": r"model(mlc)?",
    "benchmark": r"benchmark",
    "units": r"units?",
    "minutes": r"(avg)?result.*|latencyinminutes|(timetotrain)?(in)?minutes|timetotrain",
}
_IDENTITY = {"public_id": "Public ID", "organization": "Organization", "system_name": "System Name"}
_COUNTS = ("total", "per_node", "nodes")
_PUBLIC_ID = re.compile(r"v?(\d{1,3})[.,](\d{1,2})[-\u2013](\d{1,6})")
_NOT_A_TIME = re.compile(r"\bk?j\b|joule|power|energy|watt", re.IGNORECASE)
_OTHER_SUITE = re.compile(r"inference|scenario|(samples|queries|tokens)/s", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """One published time."""

    line: int
    round: str
    public_id: str
    organization: str
    system_name: str
    benchmark: str
    minutes: float
    accelerator_count: int | None
    is_count_total: bool  # otherwise it is headed as per node, and in some rounds is the total all the same
    decimals: int = 0  # to which the table rounds its times


def _meaning(heading: str) -> str | None:
    return next((meaning for meaning, pattern in _MEANINGS.items() if re.fullmatch(pattern, squeeze(heading))), None)


def _title(heading: str) -> str | None:
    return _IDENTITY.get(_meaning(heading) or "")


class _Export:
    def __init__(self, path: Path, warn: Warn) -> None:
        table = find_table(path, _title, list(_IDENTITY.values()), warn)
        if squeeze(PILLARS_HEADING) in map(squeeze, table.header):
            raise PillarsError(
                f"{path} was written by `pillars export round`, so its times are computed ones. "
                "Only MLCommons' own table can verify them."
            )
        grid = [cells for _, cells in table.grid.lines]
        width = max(map(len, grid))
        self.path, self.grid = path, [row + [""] * (width - len(row)) for row in grid]
        self.header = header = table.start
        self.warn = warn
        if table.grid.separator == ",":
            named = max(len(row) for row in grid[: header + 1])
            for line, cells in table.body():
                if any(cells[named:]):
                    raise PillarsError(
                        f"{path}, line {line}: more cells than the header has. "
                        "Quote any value that holds a comma, such as a decimal comma."
                    )
        if any(_OTHER_SUITE.search(cell) for row in self.grid[: header + 1] for cell in row):
            raise PillarsError(f"{path} is a table of MLPerf Inference, whose IDs are not those of Training.")
        # Of repeated headings, the first counts.
        self.column_of = {_meaning(cell): i for i, cell in reversed(list(enumerate(self.grid[header])))}
        self.benchmark_columns = dict(self._benchmark_columns())
        if not self.benchmark_columns and not ("minutes" in self.column_of and self._is_long()):
            raise PillarsError(f"{path} has no column of times for an MLPerf Training benchmark.")
        times = [self.column_of["minutes"]] if self._is_long() else self.benchmark_columns
        self.decimal_mark = decimal_mark_of(
            (row[i] for row in self.grid[header + 1 :] for i in times), table.grid.separator
        )

    def _is_long(self) -> bool:
        return not self.benchmark_columns and bool({"model", "benchmark"} & self.column_of.keys())

    def _benchmark_columns(self) -> Iterator[tuple[int, str]]:
        """A benchmark is named in the header, or above a header that gives only the unit."""
        for column, heading in enumerate(self.grid[self.header]):
            stack = [row[column] for row in self.grid[: self.header + 1] if row[column]]
            known = [cell for cell in stack if benchmark_named(cell, None)]
            above = [cell for cell in stack if _meaning(cell) != "minutes"]
            has_unit = _meaning(heading) == "minutes" and above and column > self.column_of["system_name"]
            is_unknown_benchmark = has_unit and len(stack) > 2
            if (known or is_unknown_benchmark) and not _NOT_A_TIME.search(heading):
                yield column, (known or above)[-1]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Saved as CSV, a merged cell is blank below its first row."""
        body = [(line, row) for line, row in enumerate(self.grid, 1) if line > self.header + 1 and any(row)]
        identity = [self.column_of[name] for name in _IDENTITY]
        is_merged = any(not any(row[i] for i in identity) and self._label(row) for _, row in body)
        above = [""] * len(self.grid[0])
        for line, row in body:
            if is_merged:
                leading = next(i for i, cell in enumerate(row) if cell)
                leading = min(leading, min(self.benchmark_columns, default=leading))
                row = above = [*above[:leading], *row[leading:]]
            yield line, row

    def _label(self, row: list[str]) -> str | None:
        """What a row's benchmark cells hold, where each system takes several rows."""
        first = min(self.benchmark_columns, default=0)
        if not first or self.grid[self.header][first - 1] or not row[first - 1]:
            return None
        return _meaning(row[first - 1]) or "other"

    def _cell(self, row: list[str], meaning: str) -> str:
        return row[self.column_of[meaning]] if meaning in self.column_of else ""

    def entries(self) -> list[Entry]:
        figures: dict[tuple[str, ...], dict[str, tuple[int, str]]] = {}
        for line, row in self._rows():
            if squeeze(self._cell(row, "public_id")) in SUMMARY_LABELS:
                self.warn(f"{self.path}, line {line}: it sums up other rows, and is left out.")
                continue
            cells = self.benchmark_columns or {
                self.column_of["minutes"]: self._cell(row, "model") or self._cell(row, "benchmark")
            }
            label = self._label(row) or "minutes"
            if _meaning(self._cell(row, "public_id")) or (
                self._is_long() and _NOT_A_TIME.search(self._cell(row, "units"))
            ):
                continue
            for column, benchmark in cells.items():
                is_heading = _meaning(row[column]) or row[column] in (
                    above[column] for above in self.grid[: self.header]
                )
                if row[column] and not is_heading:
                    found = figures.setdefault((*(self._cell(row, name) for name in _IDENTITY), benchmark), {})
                    if label == "minutes" and found.get(label, (0, row[column]))[1] != row[column]:
                        raise PillarsError(f"{self.path}, lines {found[label][0]} and {line}: two times for one entry.")
                    found[label] = (line, row[column])
                    found |= {
                        name: (line, text) for name in _COUNTS if (text := self._cell(row, name)) and name not in found
                    }
        entries = [entry for identity, found in figures.items() if (entry := self._entry(identity, found))]
        if not entries:
            raise PillarsError(f"{self.path} holds no times.")
        decimals = decimals_of(entry.minutes for entry in entries)
        return [replace(entry, decimals=decimals) for entry in entries]

    def _entry(self, identity: tuple[str, ...], found: dict[str, tuple[int, str]]) -> Entry | None:
        typed_id, organization, system_name, benchmark = identity
        line, printed = found.get("minutes", (0, ""))
        row = Row(self.path, line, {}, {}, self.decimal_mark)
        if (minutes := row.as_number(printed, f"the time of {benchmark}")) is None:
            return None
        if not (public_id := _PUBLIC_ID.fullmatch(typed_id.lower())):
            raise row.error(f"{typed_id!r} is not a Public ID such as 4.1-0082.")
        if minutes <= 0:
            raise row.error(f"the time of {benchmark} is {printed!r}, which is no time.")
        version = f"{public_id[1]}.{public_id[2]}"
        total, per_node, nodes = (_count(found.get(name, (0, ""))[1]) for name in _COUNTS)
        if (count := total or (per_node and per_node * (nodes or 1))) and count > MAX_COUNT:
            raise row.error(f"{count:,} is no count of accelerators.")
        return Entry(
            line,
            f"v{version}",
            f"{version}-{public_id[3]}",
            organization,
            system_name,
            benchmark_named(benchmark, f"v{version}") or benchmark.lower(),
            minutes,
            count,
            is_count_total=bool(total or nodes),
        )


def _count(text: str) -> int | None:
    match = re.fullmatch(r"(\d{1,3}(?:[,. '\u00a0\u202f]\d{3})+|\d{1,9})(?:[.,]0{1,2})?", text)
    return int(re.sub(r"\D", "", match[1])) if match else None


def read_export(path: Path, warn: Warn) -> list[Entry]:
    return _Export(path, warn).entries()
