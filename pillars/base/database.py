"""DuckDB connections, and reading a release through one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from pillars.base.errors import PillarsError

Row = dict[str, Any]

_NO_DOWNLOADS: dict[str, Any] = {"autoinstall_known_extensions": False}


def connect() -> duckdb.DuckDBPyConnection:
    # One thread keeps floating-point sums, and so whole builds, reproducible.
    return duckdb.connect(config=_NO_DOWNLOADS | {"threads": 1})


def open_release(release: Path) -> duckdb.DuckDBPyConnection:
    with _naming_damage(release):
        connection = duckdb.connect(release / "warehouse.duckdb", read_only=True)
    # Not as `config`, or DuckDB would refuse a notebook's own plain connection to the same file.
    return connection.execute("SET autoinstall_known_extensions = false")


def attach_release(release: Path) -> duckdb.DuckDBPyConnection:
    """In an engine of its own, whose settings no other connection to the release shares."""
    connection = duckdb.connect(config=_NO_DOWNLOADS)
    with _naming_damage(release):
        connection.execute(f"ATTACH {literal(release / 'warehouse.duckdb')} (READ_ONLY, TYPE duckdb); USE warehouse")
    return connection


@contextmanager
def _naming_damage(release: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.IOException as error:
        raise PillarsError(f"{release} cannot be opened: {error} See `pillars status`.") from None


def rows(connection: duckdb.DuckDBPyConnection, query: str, parameters: object = None) -> list[Row]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """For the statements that take no parameters (COPY, ATTACH, COMMENT)."""
    return "'" + str(text).replace("'", "''") + "'"
