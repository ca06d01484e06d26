"""A user's query, on a connection whose engine can open no file for writing."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import duckdb

from pillars.base.database import Row, attach_release, literal
from pillars.base.errors import PillarsError, UsageError

_ROWS_AT_ONCE = 2048
_READ_ONLY = "readonly://"
# A path that DuckDB may read it may also write, even from within a SELECT, so it is given none.
_LOCKED_DOWN = f"""
SET temp_directory = '';
SET python_enable_replacements = false;
SET allowed_directories = ['{_READ_ONLY}'];
SET enable_external_access = false;
SET disabled_filesystems = 'LocalFileSystem';
SET allowed_configs = ['TimeZone', 'memory_limit', 'threads'];
SET lock_configuration = true;
"""
_QUOTED = r"""'(?:[^']|'')*'|"(?:[^"]|"")*" """
_TOKEN = re.compile(
    rf"--[^\n]*|/\*.*?\*/|(?P<quoted>{_QUOTED})|(?P<bare>\w+\.(?:csv|parquet)\b)", re.DOTALL | re.VERBOSE
)
_READER_OPENING = re.compile(
    rf"\b(?:read_\w+|parquet_\w+|glob|sniff_csv)\s*\(\s*(?:\[\s*(?:(?:{_QUOTED})\s*,\s*)*)?$",
    re.IGNORECASE | re.VERBOSE,
)


@contextmanager
def answer(release: Path, query: str) -> Iterator[tuple[list[str], Iterator[Row]]]:
    """The columns, and the rows as the engine gives them."""
    with attach_release(release) as connection:
        try:
            if not connection.extract_statements(query):
                raise UsageError("The query is empty.")
            if _READ_ONLY in (query := _with_files_read_only(connection, query)):
                from pillars.questions.sql.read_only_files import ReadOnlyFiles

                connection.register_filesystem(ReadOnlyFiles())
            connection.execute(_LOCKED_DOWN)
            cursor = connection.execute(query)
            names = _distinct([column[0] for column in cursor.description or ()])
            yield names, _rows(cursor, names)
        except duckdb.Error as error:
            raise PillarsError(_explained(error)) from None


def _distinct(names: list[str]) -> list[str]:
    """Repeated column names get a number, or their values would be lost."""
    found: list[str] = []
    for name in names:
        found.append(next(new for n in count() if (new := f"{name}_{n}" if n else name) not in found))
    return found


def _rows(cursor: duckdb.DuckDBPyConnection, names: list[str]) -> Iterator[Row]:
    while names and (batch := cursor.fetchmany(_ROWS_AT_ONCE)):
        yield from (dict(zip(names, values, strict=True)) for values in batch)


def _explained(error: duckdb.Error) -> str:
    message = str(error).replace(_READ_ONLY, "")
    if isinstance(error, duckdb.PermissionException) or "PermissionError" in message:
        return (
            "The query writes a file, or reads one that does not exist or is not named in quotes. "
            "Queries are read-only: to save rows, use --format csv and >."
        )
    return message


def _with_files_read_only(connection: duckdb.DuckDBPyConnection, query: str) -> str:
    """The same query, with each file that it reads as a table named through the read-only file system."""

    def redirected(token: re.Match[str]) -> str:
        quoted = token["quoted"]
        name = quoted[1:-1].replace(2 * quoted[0], quoted[0]) if quoted else token["bare"] or ""
        path = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if not (re.search(r"[./]", name) and next(glob.iglob(str(path), recursive=True), None)):  # noqa: PTH207
            return token[0]
        before, after = query[: token.start()], query[token.end() :]
        is_read = _READER_OPENING.search(before) or _takes_no_number(connection, before, after)
        return literal(f"{_READ_ONLY}{path.absolute()}") if is_read else token[0]

    return _TOKEN.sub(redirected, query)


def _takes_no_number(connection: duckdb.DuckDBPyConnection, before: str, after: str) -> bool:
    """Whether a table stands between these: wherever text is a value, a number could stand as well."""
    try:
        connection.extract_statements(f"{before} 0 {after}")
    except duckdb.ParserException:
        return True
    return False
