"""Readers and kills during a refresh."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import polars as pl
import psycopg
import pytest

from pillars.sql.declarations import marts
from tests.builders import result_files, small_round, write

pytestmark = pytest.mark.slow

# In every whole release both are the hopper system's time.
BOTH_TIMES = """
    SELECT (SELECT time_to_train_minutes FROM {0}results WHERE system = 'hopper'),
        (SELECT baseline_minutes FROM {0}uplifts WHERE subject = 'b200')
"""


def edition(tmp_path, minutes):
    files = small_round() | result_files(minutes, system="hopper")
    return write(tmp_path / "source/training_results_v4.1", files).parent


def test_readers_see_only_whole_releases_all_through_refreshes(pillars, postgres_url, tmp_path):
    pillars("refresh", "--source", edition(tmp_path, 100))
    current, done = pillars.home / "current", threading.Event()

    def from_duckdb():
        with duckdb.connect(current / "warehouse.duckdb", read_only=True) as connection:
            return connection.execute(BOTH_TIMES.format("")).fetchone()

    def from_parquet():
        results = pl.read_parquet((current / "parquet/results.parquet").read_bytes())
        return (results.filter(system="hopper")["time_to_train_minutes"].item(),) * results.height

    def from_postgres():
        with psycopg.connect(postgres_url) as connection:
            return connection.execute(BOTH_TIMES.format("pillars.")).fetchone()

    def keep_reading(read):
        seen = set()
        while not done.wait(0.02):
            seen.add(read())
        return seen | {read()}

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(keep_reading, read) for read in (from_duckdb, from_parquet, from_postgres)]
        try:
            statuses = [
                pillars.process("refresh", "--source", edition(tmp_path, minutes)).wait() for minutes in (101, 102)
            ]
        finally:
            done.set()
    assert statuses == [0, 0]
    assert [reader.result() for reader in readers] == [{(100, 100), (101, 101), (102, 102)}] * 3


def test_a_kill_at_any_moment_leaves_current_whole_and_the_next_run_succeeds(pillars, tmp_path):
    pillars("refresh", "--source", edition(tmp_path, 100))
    draft = pillars.home / "releases/.draft"

    def start(minutes):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return pillars.process("refresh", "--source", edition(tmp_path, minutes), start_new_session=True, **quiet)

    def await_publishing(process):
        while not draft.exists() and process.poll() is None:
            time.sleep(0.002)

    began, process = time.monotonic(), start(101)
    await_publishing(process)
    until_publishing, published_before = time.monotonic() - began, pillars.release
    while pillars.release == published_before:
        time.sleep(0.002)
    publishing = time.monotonic() - began - until_publishing
    assert process.wait() == 0

    # Publishing is brief and matters most, so five of the moments lie within it.
    moments = [(False, until_publishing * i / 5) for i in range(1, 5)] + [(True, publishing * i / 5) for i in range(5)]
    killed = 0
    for minutes, (is_in_publishing, delay) in enumerate(moments, 102):
        process = start(minutes)
        if is_in_publishing:
            await_publishing(process)
        time.sleep(delay)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        killed += process.wait() == -signal.SIGKILL

        assert pillars.sql(BOTH_TIMES.format("")) in ([(minutes - 1,) * 2], [(minutes,) * 2])
        for name in marts():
            [(count,)] = pillars.sql(f"SELECT count(*) FROM {name}")
            assert pl.read_parquet(pillars.home / f"current/parquet/{name}.parquet").height == count
        assert (pillars.home / "current/report.html").read_text().endswith("</html>\n")
        pillars("refresh", "--source", tmp_path / "source")
        assert pillars.sql(BOTH_TIMES.format("")) == [(minutes,) * 2]
    assert killed >= 7
