"""Reaching the database, and which release it has."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pillars.base.errors import PillarsError, UsageError
from pillars.base.manifest import read_manifest

if TYPE_CHECKING:
    import psycopg

SCHEMA = "pillars"
LABEL_OPENING = "Pillars release "


def check_address(url: str) -> None:
    try:
        import psycopg
    except ImportError:
        raise UsageError("PILLARS_POSTGRES_URL needs the postgres extra: pip install '.[postgres]'") from None
    try:
        psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:
        # The library's message would quote the address, password included.
        raise UsageError("PILLARS_POSTGRES_URL is not of the form postgresql://user:password@host/database") from None


@contextmanager
def connected(url: str) -> Iterator["psycopg.Connection[Any]"]:
    """One transaction."""
    check_address(url)
    import psycopg

    try:
        with psycopg.connect(url, connect_timeout=10, client_encoding="utf8") as connection:
            yield connection
    except psycopg.Error as error:
        raise PillarsError(" ".join(str(error).split())) from None


def label_of(release: Path) -> str:
    manifest = read_manifest(release)
    return LABEL_OPENING + (manifest.release if manifest else release.name)


def published_label(connection: "psycopg.Connection[Any]") -> str:
    found = connection.execute("SELECT obj_description(to_regnamespace(%s), 'pg_namespace')", [SCHEMA]).fetchone()
    return str(found[0]) if found and str(found[0]).startswith(LABEL_OPENING) else ""


def lag(url: str, release: Path) -> str | None:
    """How PostgreSQL is behind the release, if it is."""
    try:
        with connected(url) as connection:
            label = published_label(connection)
    except PillarsError as error:
        return f"PostgreSQL may be behind, since it cannot be reached: {error}"
    if label == label_of(release):
        return None
    held = label.removeprefix("Pillars ") or "no release"
    return f"PostgreSQL is behind: it has {held}, not the current one. `pillars refresh` catches up, or says why not."
