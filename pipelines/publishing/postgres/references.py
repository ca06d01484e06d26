"""What a user has attached to published rows: foreign keys, and columns of their own. None of it may be lost."""

from collections.abc import Iterator
from typing import NamedTuple

import psycopg

from pillars.base.database import identifier
from pillars.pipelines.publishing.postgres.connection import SCHEMA
from pillars.pipelines.publishing.postgres.differences import Difference
from pillars.pipelines.publishing.postgres.schema import Connection
from pillars.sql.declarations import tables

_ROWS_NAMED = 5
_FOREIGN_KEYS = """
SELECT
    conname,
    conrelid::regclass::text,
    CASE WHEN child.relnamespace = parent.relnamespace THEN child.relname END,
    parent.relname,
    array_agg(referring.attname::text ORDER BY position),
    array_agg(referred.attname::text ORDER BY position),
    confdeltype IN ('a', 'r') AND confupdtype IN ('a', 'r')
FROM pg_constraint
JOIN pg_class AS child ON child.oid = conrelid
JOIN pg_class AS parent ON parent.oid = confrelid
CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS pair (own, other, position)
JOIN pg_attribute AS referring ON referring.attrelid = conrelid AND referring.attnum = own
JOIN pg_attribute AS referred ON referred.attrelid = confrelid AND referred.attnum = other
WHERE contype = 'f' AND conparentid = 0 AND parent.relnamespace = to_regnamespace(%s)
GROUP BY 1, 2, 3, 4, 7
ORDER BY 2, 1
"""


class ForeignKey(NamedTuple):
    name: str
    child: str  # as SQL names it
    child_in_schema: str | None
    parent: str
    columns: list[str]
    parent_columns: list[str]
    refuses: bool  # rather than deleting or changing the child's row


def foreign_keys(postgres: Connection) -> list[ForeignKey]:
    return [ForeignKey(*row) for row in postgres.execute(_FOREIGN_KEYS, [SCHEMA]).fetchall()]


def losses(postgres: Connection, found: Difference, keys: list[ForeignKey]) -> Iterator[str]:
    target = found.target
    # Where the key is only a row's number, an altered row is another row.
    is_numbered = target.table in tables() and tables()[target.table].row_number
    leaving = found.gone + (found.changing(target.columns) if is_numbered else [])
    if leaving and target.users:
        is_filled = " OR ".join(f"parent.{identifier(column)} IS NOT NULL" for column in target.users)
        if named := _named(postgres, found, leaving, is_filled):
            yield f"Your column {', '.join(target.users)} is filled in {named}. Move or clear those values."
    for key in keys:
        if key.parent != target.table or not (places := leaving + found.changing(key.parent_columns)):
            continue
        pairs = zip(key.columns, key.parent_columns, strict=True)
        joined = " AND ".join(f"child.{identifier(own)} = parent.{identifier(other)}" for own, other in pairs)
        try:
            with postgres.transaction():
                named = _named(postgres, found, places, f"EXISTS (SELECT FROM {key.child} AS child WHERE {joined})")
        except psycopg.errors.InsufficientPrivilege:
            if is_numbered or not key.refuses:
                yield (
                    f"{key.child} ({key.name}) may refer to rows of {SCHEMA}.{target.table} that the release lacks. "
                    "Let the role that publishes read all of that table, so that it can check."
                )
        else:
            if named:
                yield f"{key.child} ({key.name}) refers to {named}. Move or delete the rows that refer to them."


def _named(postgres: Connection, found: Difference, places: list[str], condition: str) -> str | None:
    key = ", ".join(f"parent.{identifier(column)}" for column in found.target.key or found.target.columns[:3])
    name = f"concat_ws(' ', {key})" if key else "left(parent::text, 80)"
    rows = postgres.execute(
        f"SELECT {name} FROM {found.target.name} AS parent "
        f"WHERE parent.ctid = ANY (%s::tid[]) AND ({condition.replace('%', '%%')}) ORDER BY 1",
        [places],
    ).fetchall()
    if not rows:
        return None
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if rows[_ROWS_NAMED:] else ""
    named = ", ".join(row[0] for row in rows[:_ROWS_NAMED])
    return f"rows of {SCHEMA}.{found.target.table} that the release lacks: {named}{more}"
