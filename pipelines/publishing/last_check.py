"""The record of the last refresh: when it ran, and how it ended."""

from contextlib import suppress
from datetime import datetime

import msgspec

from pillars.base.home import Home, write_atomically

_DISK_BLOCK_BYTES = 4096


class LastCheck(msgspec.Struct):
    checked_at: datetime | None = None
    succeeded_at: datetime | None = None
    problems: list[str] = []
    running_since: datetime | None = None  # of a command that has not ended, or was killed
    posted_at: datetime | None = None  # when the webhook last heard of trouble


def last_check(home: Home) -> LastCheck:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(home.last_check.read_bytes(), type=LastCheck)
    return LastCheck()


def record(home: Home, **changes: object) -> None:
    check = msgspec.structs.replace(last_check(home), **changes)
    try:
        write_atomically(home.last_check, msgspec.json.encode(check))
    except OSError:
        # A full disk has no room for a new file, but the old one keeps its block.
        while len(content := msgspec.json.encode(check)) > _DISK_BLOCK_BYTES:
            check.problems = check.problems[:-1] or [check.problems[0][:500]]
        with home.last_check.open("r+b") as file:
            file.write(content)
            file.truncate()
