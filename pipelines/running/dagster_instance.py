"""The Dagster instance in the home folder, which holds the history of runs."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg

from pillars.base.errors import PillarsError
from pillars.base.home import Home, write_atomically
from pillars.pipelines.assets.resources import host_tags
from pillars.pipelines.publishing.ending import described

_SHIPPED_SETTINGS = Path(__file__).parents[2] / "dagster.yaml"
_UNFINISHED = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")


@contextmanager
def open_history(home: Home) -> Iterator[dg.DagsterInstance]:
    """With `dagster.yaml`, which turns telemetry off. The user's edits to it are kept."""
    if not (settings := home.dagster / "dagster.yaml").exists():
        write_atomically(settings, _SHIPPED_SETTINGS.read_bytes())
    if is_damaged(home):
        _set_aside(home)
    with _plain_path(home.dagster) as folder:
        try:
            instance = dg.DagsterInstance.local_temp(str(folder))
        except Exception as error:  # YAML, SQLite and Dagster each have their own
            raise PillarsError(f"Dagster cannot open {home.dagster} ({described(error)}).") from None
        with instance:
            yield instance


@contextmanager
def _plain_path(folder: Path) -> Iterator[Path]:
    """Dagster puts the path into an address unescaped, where ? and % would lead to other files."""
    if not set("?%") & set(str(folder)):
        yield folder
        return
    with TemporaryDirectory(prefix="pillars-") as scratch:
        (link := Path(scratch) / "folder").symlink_to(folder)
        yield link


def _set_aside(home: Home) -> None:
    """All of it, since the sensor's place in the events would be wrong in new ones."""
    aside = home.dagster / "damaged"
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir()
    for name in ("history", "schedules"):
        with suppress(FileNotFoundError):
            (home.dagster / name).rename(aside / name)
    print(f"Dagster's history was damaged. It starts anew, and the old one is in {aside}.", file=sys.stderr)


def is_damaged(home: Home) -> bool:
    return any(_is_damaged(home.dagster / name) for name in _DATABASES)


def _is_damaged(file: Path) -> bool:
    if not file.exists():
        return False
    try:
        with closing(sqlite3.connect(file)) as database:
            is_empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
            return is_empty or database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    except sqlite3.OperationalError:  # locked, read-only or out of room
        return False
    except sqlite3.DatabaseError:
        return True


def fail_dead_runs(instance: dg.DagsterInstance) -> None:
    """A process that is killed cannot say so, and its run would stay STARTED. Only its own host can tell."""
    for run in instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED, tags=host_tags())):
        starts = instance.fetch_run_status_changes(dg.DagsterEventType.RUN_START, limit=1000).records
        own = [start.event_log_entry.get_dagster_event().pid for start in starts if start.run_id == run.run_id]
        if own and not any(map(_is_alive, own)):
            instance.report_run_failed(run, "Its process was killed.")


def _is_alive(process_id: int | None) -> bool:
    try:
        os.kill(process_id or 0, 0)
    except ProcessLookupError:
        return False
    except PermissionError:  # it is another user's
        pass
    return True
