"""The assets of a refresh, a Parquet or JSON file each, so that any Dagster executor can share them."""

import glob
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import msgspec
import polars as pl

from pillars.base.catalog.rules import round_order, rounds
from pillars.base.database import connect, identifier, literal
from pillars.base.errors import PillarsError
from pillars.base.home import Home, write_atomically
from pillars.sql.declarations import Table, tables

T = TypeVar("T")

_POLARS_TYPES: dict[str, pl.DataType] = {
    "VARCHAR": pl.String(),
    "BIGINT": pl.Int64(),
    "DOUBLE": pl.Float64(),
    "BOOLEAN": pl.Boolean(),
    "DATE": pl.Date(),
}


def schema(name: str) -> pl.Schema:
    return pl.Schema({column.name: _POLARS_TYPES[column.type] for column in tables()[name].columns})


@cache
def _shared_connection() -> duckdb.DuckDBPyConnection:
    return connect()


@cache
def tables_read_by(query: str) -> list[str]:
    """Lineage: the warehouse tables that a query names."""
    with _shared_connection().cursor() as connection:
        [(tree,)] = connection.execute(f"SELECT json_serialize_sql({literal(query)})").fetchall()
    names = set()

    def note_table(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE":
            names.add(node["table_name"])
        return node

    if (parsed := json.loads(tree, object_hook=note_table))["error"]:
        raise PillarsError(f"{parsed['error_message']} in the query that opens: {query[:120]}")
    return sorted(names & tables().keys())


@dataclass(frozen=True)
class Build:
    folder: Path

    @property
    def inputs(self) -> Path:
        """The parsed rounds of the coming release."""
        return self.folder / "inputs"

    @property
    def user_files(self) -> Home:
        """The copies that this build reads, laid out as in the home folder."""
        return Home(self.folder / "user_files")

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.{'parquet' if name in tables() else 'json'}"

    def require(self, names: Iterable[str]) -> None:
        if lacking := sorted({name for name in names if not self.path(name).exists()}):
            raise PillarsError(f"{', '.join(lacking)} must be materialised first.")

    def digest(self, name: str) -> str | None:
        try:
            return hashlib.sha256(self.path(name).read_bytes()).hexdigest()[:16]
        except FileNotFoundError:
            return None

    def digests(self, names: Iterable[str]) -> dict[str, str | None]:
        return {name: self.digest(name) for name in names}

    def save(self, name: str, value: object) -> None:
        """Store what is no table."""
        write_atomically(self.path(name), msgspec.json.encode(value, order="deterministic"), is_durable=False)

    def load(self, name: str, shape: type[T]) -> T | None:
        """None where it is absent or damaged."""
        try:
            return msgspec.json.decode(self.path(name).read_bytes(), type=shape)
        except (FileNotFoundError, ValueError):
            return None

    def read_json(self, name: str, shape: type[T]) -> T:
        if (value := self.load(name, shape)) is None:
            raise PillarsError(f"{name} must be materialised first.")
        return value

    def read(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.path(name), glob=False)

    def write(self, name: str, content: pl.DataFrame | Iterable[Mapping[str, Any]]) -> int:
        """Store a table that Python computes. A row may leave out its null columns."""
        table = tables()[name]
        types = pl.Schema({column: kind for column, kind in schema(name).items() if column not in table.added_columns})
        if isinstance(content, pl.DataFrame):
            _require_declared_columns(table, content.columns)
            frame = content.select(types.names()).cast(types)
        else:
            records = list(content)
            _require_declared_columns(table, set(types).union(*records))
            frame = pl.DataFrame({column: [row.get(column) for row in records] for column in types}, types)
        frame = frame.sort(types.names() if table.row_number or not table.key else table.key, nulls_last=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        frame.with_columns(**_added_columns(table, frame)).write_parquet(self.path(name))
        return frame.height

    def scan(self, name: str) -> str:
        """The table, as SQL reads it. Unescaped, a home called `data?` would be read together with `data2`."""
        return f"read_parquet({literal(glob.escape(str(self.path(name))))}, hive_partitioning = false)"

    def connect(self, names: Iterable[str]) -> duckdb.DuckDBPyConnection:
        """A connection in which these tables can be queried."""
        connection = _shared_connection().cursor()
        for name in names:
            connection.execute(f"CREATE TEMP VIEW {identifier(name)} AS FROM {self.scan(name)}")
        return connection

    def run_query(self, name: str) -> int:
        """Compute a table from its SQL file, with the declared types and in the order of its key."""
        table = tables()[name]
        assert table.query is not None, f"{name} has no SQL file"
        with self.connect(tables_read_by(table.query)) as connection:
            answer = connection.sql(table.query)
            if table.added_columns:
                return self.write(name, answer.pl())
            if table.columns:
                _require_declared_columns(table, answer.columns)
            columns = [f"{identifier(c.name)}::{c.type} AS {identifier(c.name)}" for c in table.columns]
            order = ", ".join(map(identifier, table.key)) or "ALL"
            select = f"SELECT {', '.join(columns) or '*'} FROM ({table.query}\n) ORDER BY {order}"
            [(row_count,)] = connection.execute(f"COPY ({select}) TO {literal(self.path(name))}").fetchall()
        return int(row_count)


def _added_columns(table: Table, frame: pl.DataFrame) -> dict[str, pl.Expr]:
    added, types = {}, schema(table.name)
    for name, column, fact in table.round_facts:
        known = {round_name: _round_fact(round_name, fact) for round_name in frame[column].drop_nulls().unique()}
        added[name] = pl.col(column).replace_strict(known, default=None, return_dtype=types[name])
    return added | ({table.row_number: pl.int_range(1, pl.len() + 1)} if table.row_number else {})


def _round_fact(name: str, fact: str) -> int | date | None:
    return round_order(name) if fact == "order" else rounds()[name].published_on if name in rounds() else None


def _require_declared_columns(table: Table, found: Iterable[str]) -> None:
    if differing := (set(found) ^ set(table.column_names)) - table.added_columns:
        raise PillarsError(f"{table.name} and its declaration differ in: {', '.join(sorted(differing))}")
