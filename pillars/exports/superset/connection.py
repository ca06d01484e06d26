"""The address at which Superset finds the warehouse. No message repeats it, since it may hold a password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from pillars.base.errors import UsageError

# Superset asks for the password when it imports a URL with this one.
_PASSWORD_MASK = "X" * 10
_DUCKDB = "duckdb:///"
# Strict, so that no piece of a password with @ or / in it can pass for a host or a database.
_POSTGRES = re.compile(
    r"postgres(?:ql)?(?P<driver>\+\w+)?://"
    r"(?:(?P<user>[^\s:@/?]+)(?::(?P<password>[^@/?]*))?@)?"
    r"(?P<place>(?:[\w.-]*|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?/[^\s:@/?#]+(?:\?(?P<options>[^\s@]+))?)"
)


@dataclass(frozen=True)
class Connection:
    url: str
    schema: str
    connect_args: dict[str, Any] = field(default_factory=dict)
    needs_password: bool = False
    file: Path | None = None


def parse_url(url: str) -> Connection:
    if url.startswith("duckdb:"):
        return _duckdb(url)
    if url.startswith("postgres"):
        return _postgres(url)
    raise UsageError("--url must start with postgresql:// or duckdb:///.")


def _postgres(url: str) -> Connection:
    if not (parts := _POSTGRES.fullmatch(url)):
        raise UsageError(
            "--url must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, where the password and port may be "
            "left out. In a name or password, write @ as %40, / as %2F and ? as %3F."
        )
    if any(re.search("password|secret", name, re.IGNORECASE) for name, _ in parse_qsl(parts["options"])):
        raise UsageError("--url has a password among its options, which the file would show. Put it after USER:.")
    password = f":{_PASSWORD_MASK}" if parts["password"] else ""
    login = f"{parts['user']}{password}@" if parts["user"] else ""
    return Connection(
        url=f"postgresql{parts['driver'] or ''}://{login}{parts['place']}",
        schema="pillars",
        needs_password=bool(password),
    )


def _duckdb(url: str) -> Connection:
    path = url.removeprefix(_DUCKDB)
    if not (url.startswith(_DUCKDB) and path.startswith("/") and path.endswith(".duckdb") and "?" not in path):
        raise UsageError(
            "--url must give the DuckDB file's whole path and no options, as in "
            "duckdb:////srv/pillars-data/current/warehouse.duckdb (four slashes)."
        )
    # Without the second setting, a query in SQL Lab could read any file of Superset's machine.
    settings = {"read_only": True, "config": {"enable_external_access": False}}
    return Connection(url=url, schema="main", connect_args=settings, file=Path(path))
