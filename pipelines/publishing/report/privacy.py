"""The report may be public, and what the user's specs.csv says is not."""

import re

import duckdb

from pillars.base.catalog.accelerators import accelerators
from pillars.base.database import identifier, literal
from pillars.pipelines.publishing.report.selections import query

_DESCRIPTION = ("accelerator", "name", "vendor", "architecture", "release_year")
_CHIP_COLUMNS = ("accelerator", "subject", "baseline")
_PROSE_COLUMNS = ("caveats", "note", "best_note", "evidence")  # those in which Pillars writes chips' ids
_TEXT_COLUMNS = """
SELECT
    table_name,
    list(column_name)
FROM duckdb_columns()
WHERE database_name = 'warehouse' AND data_type = 'VARCHAR' AND NOT internal AND table_name <> 'accelerators'
GROUP BY table_name
"""
_SUBMITTED_NAMES = """
SELECT
    accelerator,
    min(submitted_accelerator) AS name
FROM warehouse.systems
SEMI JOIN (FROM warehouse.accelerators WHERE is_user_defined) USING (accelerator)
GROUP BY accelerator
ORDER BY name
"""


def hide_users_chips(connection: duckdb.DuckDBPyConnection) -> None:
    """On this connection, a chip then has the catalog's description or its submitter's, and none of the user's."""
    chips = ", ".join(f"({', '.join(literal(chip[key]) for key in _DESCRIPTION)})" for chip in accelerators().values())
    connection.execute(f"CREATE TEMP TABLE catalog_chips ({' VARCHAR, '.join(_DESCRIPTION)} BIGINT)")
    connection.execute(f"INSERT INTO catalog_chips VALUES {chips}")
    public_ids = _public_ids(connection)
    renamed = _renamed("accelerator", public_ids)
    connection.execute(
        f"CREATE TEMP TABLE accelerators AS SELECT * REPLACE ({renamed}) FROM ({query('public_accelerators')})"
    )
    for table, columns in connection.execute(_TEXT_COLUMNS).fetchall() if public_ids else ():
        if hidden := [_renamed(name, public_ids) for name in columns if name in _CHIP_COLUMNS + _PROSE_COLUMNS]:
            name = identifier(table)
            connection.execute(
                f"CREATE TEMP VIEW {name} AS SELECT * REPLACE ({', '.join(hidden)}) FROM warehouse.main.{name}"
            )
    connection.execute(f"CREATE TEMP TABLE round_gains AS {query('public_gains')}")


def _public_ids(connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """For each chip of the user's that has results, an id from the name that it was submitted under."""
    found: dict[str, str] = {}
    for private, name in connection.execute(_SUBMITTED_NAMES).fetchall():
        public = "-".join(re.findall(r"[^\W_]+", name.lower()))
        while public in (*accelerators(), *found.values()):
            public += "-as-submitted"
        found[private] = public
    return {private: public for private, public in found.items() if private != public}


def _renamed(column: str, public_ids: dict[str, str]) -> str:
    if not public_ids:
        return f"{column} AS {column}"
    if column in _CHIP_COLUMNS:
        cases = " ".join(f"WHEN {literal(private)} THEN {literal(public)}" for private, public in public_ids.items())
        return f"CASE {column} {cases} ELSE {column} END AS {column}"
    text = column
    for private, public in public_ids.items():
        # An id has only letters, digits and hyphens. In a result's id, between slashes, the word is the submitter's.
        whole_id = literal(rf"(^|[^\pL\pN/_-]){private}($|[^\pL\pN/_-])")
        replacement = literal(rf"\1{public}\2")
        text = f"regexp_replace({text}, {whole_id}, {replacement}, 'g')"
    return f"{text} AS {column}"
