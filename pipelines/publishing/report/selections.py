"""The report's queries, and the form in which the page gets their rows."""

from pathlib import Path
from typing import Any

import duckdb

Table = dict[str, list[Any]]  # columns and rows, so that each name is written once


def query(name: str) -> str:
    return (Path(__file__).with_name("queries") / f"{name}.sql").read_text(encoding="utf-8")


def table(connection: duckdb.DuckDBPyConnection, name: str) -> Table:
    cursor = connection.execute(query(name))
    return {"columns": [column[0] for column in cursor.description], "rows": cursor.fetchall()}


def by_first_column(whole: Table) -> dict[Any, Table]:
    groups: dict[Any, Table] = {}
    for row in whole["rows"]:
        if row[0] not in groups:
            groups[row[0]] = {"columns": whole["columns"][1:], "rows": []}
        groups[row[0]]["rows"].append(row[1:])
    return groups
