"""Dagster's webserver and daemon, run together until a signal stops them or one of them ends."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import dagster as dg
from croniter import CroniterError, croniter

from pillars.base.errors import PillarsError, UsageError
from pillars.base.home import write_atomically
from pillars.base.settings import Settings
from pillars.pipelines.assets.resources import host_tags
from pillars.pipelines.publishing.ending import described, end_refresh
from pillars.pipelines.publishing.postgres.connection import check_address
from pillars.pipelines.running.dagster_instance import fail_dead_runs, is_damaged, open_history
from pillars.pipelines.runtime.lock import serve_lock

_MODULE = "pillars.pipelines.definitions"
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_BETWEEN_CHECKUPS = 60
_SECONDS_TO_STOP = 15
_ROOM_FOR_A_RUN_BYTES = 1 << 20


def check_settings(settings: Settings) -> None:
    """A wrong one would otherwise show only at the first refresh, or never."""
    try:
        dg.ScheduleDefinition(name="trial", job_name="refresh", cron_schedule=settings.schedule)
        croniter(settings.schedule).get_next()
    except (dg.DagsterInvalidDefinitionError, CroniterError):
        raise UsageError(
            f"PILLARS_SCHEDULE is {settings.schedule!r}, which is no cron expression that ever comes due. "
            "Give five fields, such as '0 6 * * 1' for Mondays at 06:00 UTC."
        ) from None
    if settings.webhook_url and urlsplit(settings.webhook_url).scheme not in ("http", "https"):
        raise UsageError("PILLARS_WEBHOOK_URL must start with https:// or http://.")
    if settings.postgres_url:
        check_address(settings.postgres_url)


def serve(settings: Settings, port: int) -> None:
    check_settings(settings)
    stop = threading.Event()
    # A shell starts a background job with SIGINT ignored, and the services would inherit that.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    settings.home.prepare()
    with serve_lock(settings.home):
        _check_port(port)
        print(f"Dagster's UI is starting at http://127.0.0.1:{port}.", file=sys.stderr)
        print(f"The schedule is {settings.schedule!r} (UTC).", file=sys.stderr)
        try:
            while not stop.is_set():
                _run_services(settings, port, stop)
        except Exception as error:
            end_refresh(settings, [problem := f"`pillars serve` stopped. {described(error)}"])
            raise PillarsError(problem) from None


def _check_port(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise PillarsError(f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Give --port.") from None


def _run_services(settings: Settings, port: int, stop: threading.Event) -> None:
    """Until they are to stop, or to start again on a new history."""
    with open_history(settings.home) as instance:
        folder = instance.root_directory
        services = {
            "webserver": _start(settings, folder, "dagster-webserver", "--host", "127.0.0.1", "--port", str(port)),
            "daemon": _start(settings, folder, "dagster-daemon", "run"),
        }
        checked_at, is_writable = time.monotonic(), True
        try:
            while not stop.wait(_SECONDS_BETWEEN_LOOKS):
                ended = [name for name, service in services.items() if service.poll() is not None]
                if ended or time.monotonic() > checked_at + _SECONDS_BETWEEN_CHECKUPS:
                    if is_damaged(settings.home):
                        return
                    checked_at, is_writable = time.monotonic(), _watch_the_disk(settings, is_writable)
                if ended:
                    raise PillarsError(f"Dagster's {ended[0]} ended; its messages are above.")
                with suppress(Exception):  # the next checkup finds what ails the history
                    fail_dead_runs(instance)
        finally:
            _cancel_runs(instance)
            _stop(services.values())
            _cancel_runs(instance)  # the daemon may have launched one meanwhile


def _watch_the_disk(settings: Settings, was_writable: bool) -> bool:
    """Without room for its history Dagster starts no run, and so has no failure to tell of."""
    trial = settings.home.dagster / "room"
    try:
        write_atomically(trial, bytes(_ROOM_FOR_A_RUN_BYTES), is_durable=False)
        trial.unlink()
    except OSError as error:
        if was_writable:
            end_refresh(
                settings, [f"No refresh can run, since {settings.home.root} cannot be written: {error.strerror}."]
            )
        return False
    return True


def _start(settings: Settings, dagster_home: str, script: str, *arguments: str) -> subprocess.Popen[bytes]:
    environment = os.environ | {"DAGSTER_HOME": dagster_home, "PILLARS_HOME": str(settings.home.root)}
    if settings.sheets_mirror and "://" not in settings.sheets_mirror:
        environment["PILLARS_SHEETS_MIRROR"] = str(Path(settings.sheets_mirror).expanduser().absolute())
    # Dagster's scripts are installed beside Pillars' own, which need not be on PATH.
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    command = [script, *arguments, "--module-name", _MODULE]
    return subprocess.Popen(command, env=environment, cwd=settings.home.dagster, stdin=subprocess.DEVNULL)


def _cancel_runs(instance: dg.DagsterInstance) -> None:
    """Those that the services launched, which would otherwise go on without them."""
    active = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED], tags=host_tags())
    with suppress(Exception):  # a damaged history must not keep the services from stopping
        launched = [run.run_id for run in instance.get_runs(active) if run.remote_job_origin]
        for run_id in launched:
            with suppress(dg.DagsterError):  # its code server may have stopped first
                instance.run_launcher.terminate(run_id)
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for run_id in launched:
            while (run := instance.get_run_by_id(run_id)) and not run.is_finished:
                if time.monotonic() > deadline:
                    instance.report_run_canceled(run, "It did not answer when `pillars serve` stopped.")
                time.sleep(0.2)


def _stop(services: Collection[subprocess.Popen[bytes]]) -> None:
    for service in services:
        service.send_signal(signal.SIGINT)
    for service in services:
        try:
            service.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            service.kill()
