"""What validation takes and gives, in terms that need no import of Great Expectations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pillars.expectations.rules import Rule
from pillars.sql.declarations import Table

ROWS_NAMED = 20

Documents = dict[str, Any]  # suites and results in Great Expectations' own JSON, by path


class Offenders(NamedTuple):
    """The rows that break a rule."""

    row_count: int
    first_rows: list[dict[str, Any]]


class Subject(NamedTuple):
    """A table to validate."""

    table: Table
    parquet_file: Path
    offenders: Mapping[Rule, Offenders]


@dataclass(frozen=True)
class Check:
    """The outcome of one expectation: a row of `quality_checks`."""

    table_name: str
    check_name: str
    severity: str
    description: str
    passed: bool = True
    failing_row_count: int = 0
    failing_rows: str | None = None

    @property
    def blocks(self) -> bool:
        return not self.passed and self.severity == "error"

    def failed(self, count: int, rows: Iterable[str]) -> "Check":
        named = [*islice(rows, ROWS_NAMED), *([f"and {count - ROWS_NAMED} more"] if count > ROWS_NAMED else [])]
        return replace(self, passed=False, failing_row_count=count, failing_rows="; ".join(named))

    def __str__(self) -> str:
        return f"{self.table_name}.{self.check_name}: {self.description} Not so for: {self.failing_rows}"
