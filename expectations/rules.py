"""Rules across columns and tables: queries whose output must be empty."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pillars.sql.declarations import Table

_HEADING = re.compile(r"-- (error|warning): (.+)")


@dataclass(frozen=True)
class Rule:
    name: str
    severity: str
    description: str
    query: str


def rules_of(table: Table) -> list[Rule]:
    """The references that the table declares, and its files in `rules/`, named <table>.<rule>.sql."""
    rules = []
    for column in table.columns:
        if column.references:
            other, other_column = column.references.split(".")
            shown = ", ".join(f'"{name}"' for name in dict.fromkeys((*table.key, column.name)))
            query = (
                f'SELECT {shown} FROM {table.name} AS child WHERE "{column.name}" IS NOT NULL '
                f'AND NOT EXISTS (FROM {other} AS parent WHERE parent."{other_column}" = child."{column.name}")'
            )
            rules.append(Rule(f"{column.name}_exists", "error", f"{column.name} is in {column.references}.", query))
    return rules + _written_rules(table.name)


@cache
def _written_rules(table_name: str) -> list[Rule]:
    rules = []
    for path in sorted((Path(__file__).parent / "rules").glob(f"{table_name}.*.sql")):
        query = path.read_text(encoding="utf-8")
        if not (heading := _HEADING.match(query)):
            raise ValueError(f"{path.name} must open with '-- error: ...' or '-- warning: ...'")
        rules.append(Rule(path.stem.partition(".")[2], heading[1], heading[2], query))
    return rules
