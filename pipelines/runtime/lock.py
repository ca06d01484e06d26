"""One refresh and one server at a time. The system drops a lock when its holder dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pillars.base.errors import PillarsError
from pillars.base.home import Home

_FILE_NAME = "refresh.lock"
_OWNERS_REMEMBERED = 20

# Closing any handle on a file drops the process's lock on it, so a holder must not open it again.
_held: set[Path] = set()


class BusyError(PillarsError):
    pass


def is_locked(home: Home) -> bool:
    """Whether a refresh is running."""
    if home.root in _held:
        return True
    try:
        with (home.root / _FILE_NAME).open("r+") as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except OSError:  # a refresh that cannot open it fails, and says why
        pass
    return False


@contextmanager
def serve_lock(home: Home) -> Iterator[None]:
    with (home.root / "serve.lock").open("a") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise BusyError(f"Another `pillars serve` is already running on {home.root}. Stop it first.") from None
        yield


@contextmanager
def refresh_lock(home: Home, run_id: str | None = None) -> Iterator[None]:
    """The steps of one Dagster run share the lock.

    Where each step is a process, nobody holds it between steps. If another refresh gets in then, the
    first may not go on, since their tables would mix.
    """
    if home.root in _held:  # by the command that started this run
        yield
        return
    owner = f"Dagster run {run_id}" if run_id else f"process {os.getpid()}"
    home.check_format()
    home.root.mkdir(parents=True, exist_ok=True)
    with (home.root / _FILE_NAME).open("a+", errors="replace") as file:

        def owners() -> list[str]:
            file.seek(0)
            return file.read().splitlines()[-_OWNERS_REMEMBERED:]

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            may_hold = run_id is not None
        else:
            may_hold = True
            if owner not in (earlier := owners()) or not run_id:
                file.truncate(0)
                file.write("\n".join([*earlier, owner]))
                file.flush()
        # Holders keep a shared lock, so this waits only while one of them writes its name.
        fcntl.lockf(file, fcntl.LOCK_SH)
        if (holder := "".join(owners()[-1:])) != owner or not may_hold:
            raise BusyError(f"Another refresh is already running in {home.root} ({holder}). Try again when it ends.")
        home.prepare()
        _held.add(home.root)
        try:
            yield
        finally:
            _held.discard(home.root)
