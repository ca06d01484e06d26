"""`pillars sql`."""

import sys
from pathlib import Path

import click

from pillars.base.database import literal, open_release, rows
from pillars.base.errors import UsageError, unknown_name
from pillars.base.settings import Settings
from pillars.base.text import decoded
from pillars.cli.output import format_option, print_rows
from pillars.questions.sql.question import answer

_TABLES = "SELECT table_name AS table, estimated_size AS rows, comment FROM duckdb_tables() ORDER BY table_name"


@click.command("sql")
@click.argument("query", required=False)
@click.option("--file", "-f", type=click.Path(dir_okay=False, allow_dash=True), help="Read the query from a file.")
@click.option("--tables", is_flag=True, help="List the tables.")
@click.option("--columns", metavar="TABLE", help="List a table's columns and their meanings.")
@format_option
def command(query: str | None, file: str | None, tables: bool, columns: str | None, output_format: str) -> None:
    """Query the current release, read-only.

    With no QUERY, or with -, the query is read from standard input.

    \b
    pillars sql --tables
    pillars sql --columns uplifts
    pillars sql "SELECT round, count(*) FROM results GROUP BY round ORDER BY round"
    """
    if sum(map(bool, (query, file, tables, columns))) > 1:
        raise UsageError("Give one of a query, --file, --tables and --columns.")
    release = Settings.from_environment().home.current_release()
    text = _TABLES if tables else _columns_query(columns) if columns else _read(query, file)
    with answer(release, text) as (names, found):
        print_rows(found, output_format, names)


def _columns_query(typed: str) -> str:
    with open_release(Settings.from_environment().home.current_release()) as connection:
        known = [row["table"] for row in rows(connection, _TABLES)]
    if typed.lower() not in known:
        raise unknown_name("table", typed, known)
    return (
        "SELECT column_name AS column, data_type AS type, comment FROM duckdb_columns() "
        f"WHERE table_name = {literal(typed.lower())} AND NOT internal ORDER BY column_index"
    )


def _read(query: str | None, file: str | None) -> str:
    if query and query != "-":
        if not (query.lower().endswith(".sql") and Path(query[:255]).is_file()):
            return query
        file = query
    if not (query or file) and sys.stdin.isatty():
        raise UsageError("Give a query, or --tables to see what there is.")
    with click.open_file(file or "-", "rb") as stream:
        return decoded(stream.read())
