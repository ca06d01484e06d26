"""A claim's query runs on copies of the tables, with no access to files, and for a limited time."""

import threading
import time
from collections.abc import Collection

import duckdb

from pillars.base.database import Row, connect, identifier
from pillars.base.errors import PillarsError
from pillars.pipelines.runtime.build import Build, tables_read_by

SECONDS_FOR_ONE = 5.0
SECONDS_FOR_ALL = 60.0

_LOCKED_DOWN = """
SET memory_limit = '512MB';
SET temp_directory = '';
SET python_enable_replacements = false;
SET enable_external_access = false;
SET lock_configuration = true;
"""


class Sandbox:
    def __init__(self, build: Build, allowed: Collection[str], queries: Collection[str]) -> None:
        self._allowed = allowed
        self._connection = connect()
        for name in allowed:
            # Copying costs time, and a table that no query spells cannot be read by one.
            if any(name in query.lower() for query in queries):
                self._connection.execute(f"CREATE TABLE {identifier(name)} AS FROM {build.scan(name)}")
        self._connection.execute(_LOCKED_DOWN)
        self._seconds_left = SECONDS_FOR_ALL

    def close(self) -> None:
        self._connection.close()

    def row(self, query: str) -> Row | None:
        """The query's one row, if it gives any."""
        if self._seconds_left <= 0:
            raise PillarsError(f"The claims' queries together passed their limit of {SECONDS_FOR_ALL:g} seconds.")
        started, timer = time.monotonic(), threading.Timer(SECONDS_FOR_ONE, self._connection.interrupt)
        timer.start()
        try:
            if [statement.type.name for statement in self._connection.extract_statements(query)] != ["SELECT"]:
                raise PillarsError("A check must be one SELECT statement.")
            if refused := sorted(set(tables_read_by(query)) - set(self._allowed)):
                raise PillarsError(f"A check cannot read {refused[0]}. It can read {', '.join(self._allowed)}.")
            cursor = self._connection.execute(query)
            names, found = [column[0].lower() for column in cursor.description], cursor.fetchmany(2)
        except duckdb.InterruptException:
            raise PillarsError(f"The query passed its limit of {SECONDS_FOR_ONE:g} seconds.") from None
        except (duckdb.Error, RecursionError) as error:
            raise PillarsError(f"The query failed: {str(error).splitlines()[0]}") from None
        finally:
            timer.cancel()
            self._seconds_left -= time.monotonic() - started
        if len(found) > 1:
            raise PillarsError("The query gives several rows, and a check needs one.")
        return dict(zip(names, found[0], strict=True)) if found else None
