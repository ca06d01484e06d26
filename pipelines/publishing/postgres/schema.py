"""A published table's columns, key and comments. The table itself stays, so views and grants on it do."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import duckdb
import psycopg

from pillars.base.database import identifier, literal
from pillars.base.errors import PillarsError
from pillars.pipelines.publishing.postgres.connection import SCHEMA

Connection = psycopg.Connection[Any]

_TYPES = {"VARCHAR": "text", "BIGINT": "bigint", "DOUBLE": "double precision", "BOOLEAN": "boolean", "DATE": "date"}
# The comment on a table's row type, which no BI tool shows, tells Pillars' columns from the user's.
_MARK = "Pillars fills: "
_MARKS = """
SELECT
    relname,
    obj_description(reltype, 'pg_type')
FROM pg_class
WHERE relnamespace = to_regnamespace(%s) AND starts_with(obj_description(reltype, 'pg_type'), %s)
"""
_COLUMNS = """
SELECT
    attname,
    format_type(atttypid, NULL),
    col_description(attrelid, attnum) IS NOT NULL,
    atthasdef OR attidentity <> ''
FROM pg_attribute
WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped
"""
_DECLARED_KEY = "SELECT constraint_column_names FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY'"
_PRIMARY_KEY = """
SELECT
    conname,
    array_agg(attname::text ORDER BY array_position(conkey, attnum))
FROM pg_constraint
JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
WHERE conrelid = to_regclass(%s) AND contype = 'p'
GROUP BY conname
"""


class _Existing(NamedTuple):
    type: str
    has_comment: bool
    has_default: bool


@dataclass
class Target:
    table: str
    columns: list[str]  # that the release has; none for a table that it lacks
    key: list[str]  # none in a release of 0.1.0
    retired: list[str]  # that another release had
    users: list[str]  # that the user added, and fills
    needs_key: bool = False

    @property
    def name(self) -> str:
        return _name(self.table)


def _name(table: str) -> str:
    return f"{identifier(SCHEMA)}.{identifier(table)}"


def _existing(postgres: Connection, table: str) -> dict[str, _Existing]:
    return {name: _Existing(*facts) for name, *facts in postgres.execute(_COLUMNS, [_name(table)]).fetchall()}


def _of_the_user(existing: dict[str, _Existing], own: list[str]) -> list[str]:
    return [name for name, column in existing.items() if name not in own and not column.has_default]


def prepare_tables(postgres: Connection, warehouse: duckdb.DuckDBPyConnection, had_release: bool) -> list[Target]:
    """Each is locked against writers, and against new references to its rows. Readers go on."""
    marks = postgres.execute(_MARKS, [SCHEMA, _MARK]).fetchall()
    filled = {table: mark.removeprefix(_MARK).split(", ") for table, mark in marks}
    comments = dict(warehouse.execute("SELECT table_name, comment FROM duckdb_tables()").fetchall())
    targets = []
    for table in sorted({*comments, *filled}):
        existing = _existing(postgres, table)
        # Pillars 0.2.0 left no mark, but a comment on each of its columns.
        own = filled.get(table) or [name for name, column in existing.items() if had_release and column.has_comment]
        if existing:
            postgres.execute(f"LOCK TABLE {_name(table)} IN EXCLUSIVE MODE")
        if table in comments:
            targets.append(_prepared(postgres, warehouse, table, comments[table], existing, own))
        else:
            targets.append(Target(table, [], [], [], _of_the_user(existing, own)))
    return targets


def _prepared(
    postgres: Connection,
    warehouse: duckdb.DuckDBPyConnection,
    table: str,
    comment: str,
    existing: dict[str, _Existing],
    own: list[str],
) -> Target:
    name, of_table = _name(table), f"table_name = {literal(table)}"
    columns = warehouse.execute(
        f"SELECT column_name, data_type, comment FROM duckdb_columns() WHERE {of_table} AND NOT internal "
        "ORDER BY column_index"
    ).fetchall()
    names = [column for column, _, _ in columns]
    if existing and not set(names) & set(own):
        raise PillarsError(f"{SCHEMA}.{table} is yours, and the release has a table of that name. Rename it.")
    if taken := [column for column in names if column in existing and column not in own]:
        raise PillarsError(f"{SCHEMA}.{table} has your column {taken[0]}, and so has the release. Rename yours.")
    constraint, old_key = postgres.execute(_PRIMARY_KEY, [name]).fetchone() or (None, [])
    declared = warehouse.execute(f"{_DECLARED_KEY} AND {of_table}").fetchone()
    [key] = declared or [old_key if _is_key(warehouse, table, old_key, names) else []]

    statements = [] if existing else [f"CREATE TABLE {name} ()"]
    if constraint and old_key != key:
        statements.append(f"ALTER TABLE {name} DROP CONSTRAINT {identifier(constraint)}")
        statements += [f"ALTER TABLE {name} ALTER COLUMN {identifier(column)} DROP NOT NULL" for column in old_key]
    for column, kind, meaning in columns:
        quoted = identifier(column)
        if column not in existing:
            statements.append(f"ALTER TABLE {name} ADD COLUMN {quoted} {_TYPES[kind]}")
        elif existing[column].type != _TYPES[kind]:
            statements.append(f"ALTER TABLE {name} ALTER COLUMN {quoted} TYPE {_TYPES[kind]} USING NULL")
        statements.append(f"COMMENT ON COLUMN {name}.{quoted} IS {literal(meaning)}")
    retired = [column for column in own if column in existing and column not in names]
    statements.append(f"COMMENT ON TABLE {name} IS {literal(comment)}")
    statements.append(f"COMMENT ON TYPE {name} IS {literal(_MARK + ', '.join([*names, *retired]))}")
    postgres.execute(";\n".join(statements))
    return Target(table, names, key, retired, _of_the_user(existing, own), needs_key=bool(key) and key != old_key)


def _is_key(warehouse: duckdb.DuckDBPyConnection, table: str, key: list[str], columns: list[str]) -> bool:
    """Whether PostgreSQL's key also serves a release that declares none."""
    if not key or not set(key) <= set(columns):
        return False
    quoted = list(map(identifier, key))
    repeated = f"GROUP BY ALL HAVING count(*) > 1 OR {' OR '.join(f'{column} IS NULL' for column in quoted)}"
    return not warehouse.execute(f"SELECT {', '.join(quoted)} FROM {identifier(table)} {repeated}").fetchall()
