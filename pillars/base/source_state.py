"""How fresh an input is, for the `sources` table and the fingerprint of a refresh."""

from datetime import date
from typing import Literal

import msgspec


class SourceState(msgspec.Struct, frozen=True):
    source: str  # "v4.1", or a file's name
    kind: Literal["round", "sheet", "user_file", "discovery"]
    origin: str  # a URL without credentials, "snapshot", "local" or "user"
    version: str | None  # a commit or a content hash; a change starts a rebuild
    retrieved_on: date | None  # when this version was first read, or the rounds were listed
    error: str | None = None  # why the last attempt failed; makes the source stale and the exit status 1
    notice: str | None = None  # what is amiss without being a failure; a change starts a rebuild
