"""Bringing the tables to a release by key, in one transaction."""

from graphlib import TopologicalSorter
from pathlib import Path

from pillars.base.database import identifier, literal, open_release
from pillars.base.errors import PillarsError
from pillars.pipelines.publishing.postgres.connection import SCHEMA, label_of, published_label
from pillars.pipelines.publishing.postgres.differences import delete, difference, insert_and_update
from pillars.pipelines.publishing.postgres.references import foreign_keys, losses
from pillars.pipelines.publishing.postgres.schema import Connection, prepare_tables

_PUBLISHERS_LOCK = 0x70696C6C
# With row_security off, a policy that would hide a user's rows from the check is an error.
_SESSION = "SET LOCAL lock_timeout = '60s'; SET LOCAL standard_conforming_strings = on; SET LOCAL row_security = off"


def publish(postgres: Connection, release: Path) -> bool:
    postgres.execute(_SESSION)
    postgres.execute("SELECT pg_advisory_xact_lock(%s)", [_PUBLISHERS_LOCK])
    if (label := published_label(postgres)) == label_of(release):
        return False
    # CREATE SCHEMA IF NOT EXISTS would need a right that the owner of a ready schema may lack.
    if postgres.execute("SELECT to_regnamespace(%s)", [SCHEMA]).fetchone() == (None,):
        postgres.execute(f"CREATE SCHEMA {identifier(SCHEMA)}")
    with open_release(release) as warehouse:
        targets = prepare_tables(postgres, warehouse, had_release=bool(label))
        differences = {target.table: difference(postgres, warehouse, target) for target in targets}
    keys = foreign_keys(postgres)
    users_keys = [key for key in keys if key.child_in_schema not in differences]
    if lost := [loss for found in differences.values() for loss in losses(postgres, found, users_keys)]:
        raise PillarsError("\n  ".join(["it would lose data of yours.", *lost]))

    # A user may also have declared keys between Pillars' own tables.
    parents = {table: {key.parent for key in keys if key.child_in_schema == table} - {table} for table in differences}
    in_order = [differences[table] for table in TopologicalSorter(parents).static_order() if table in differences]
    for found in in_order:
        insert_and_update(postgres, found)
    for found in reversed(in_order):
        delete(postgres, found)
    for target in targets:
        if target.needs_key:
            postgres.execute(f"ALTER TABLE {target.name} ADD PRIMARY KEY ({', '.join(map(identifier, target.key))})")
    postgres.execute(f"COMMENT ON SCHEMA {identifier(SCHEMA)} IS {literal(label_of(release))}")
    return True
