"""`pillars serve`, with the real webserver and daemon."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import dagster as dg
import httpx
import pytest

from pillars.base.home import Home
from pillars.pipelines.assets import automation
from pillars.pipelines.definitions import defs
from pillars.pipelines.running.dagster_instance import open_history
from tests.builders import small_round, write

pytestmark = pytest.mark.slow

STATUS = dg.DagsterRunStatus
BACKFILL = """
mutation($assets: [AssetKeyInput!]) {
    launchPartitionBackfill(backfillParams: {assetSelection: $assets, allPartitions: true}) { __typename }
}
"""


@pytest.fixture
def serving(pillars, github, tmp_path, free_port, eventually):
    """Started as a script's background job is, with SIGINT ignored. Nothing of it may outlive SIGTERM."""
    github.push("v4.1", small_round())
    pillars("refresh", "--source", github.root)
    write(tmp_path, {"models.py": "raise SystemExit('a stray file was imported')"})

    def answers(address):
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/server_info").is_success

    @contextmanager
    def serve():
        address = f"http://127.0.0.1:{(port := free_port())}"
        background = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
        server = pillars.process("serve", "--port", str(port), cwd=tmp_path, **background)
        try:
            eventually(lambda: answers(address))
            with open_history(Home(pillars.home)) as instance:
                yield address, instance
            server.terminate()
            assert server.wait(90) == 0
            living = ["pgrep", "--session", str(server.pid), "--runstates", "R,S,D"]
            eventually(lambda: subprocess.run(living, capture_output=True).returncode == 1, 60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)

    return serve


def finished(instance, count):
    runs = instance.get_runs()
    return len(runs) == count and all(run.is_finished for run in runs) and {run.status for run in runs}


def test_the_daemon_finds_a_new_round_retries_a_failure_and_reports_it(
    pillars, github, serving, posted, monkeypatch, eventually
):
    monkeypatch.setenv("PILLARS_SCHEDULE", "* * * * *")
    github.push("v7.0", small_round())
    with serving() as (_, instance):
        eventually(lambda: ("v7.0",) in pillars.sql("SELECT round FROM results"))
        github.fault = lambda path, body: (404, {}) if "v7.0" in path else None
        summary, failure, *_ = eventually(lambda: posted()[1:] and posted(), 400)
        assert not instance.telemetry_enabled
        assert "v7.0" in instance.get_materialized_partitions(dg.AssetKey("loaded_rounds"))
        assert instance.get_runs(dg.RunsFilter(tags={"dagster/retry_number": str(automation.RETRIES)}))
    assert "round v7.0 is new" in summary
    assert "failed" in failure
    assert "v7.0" in failure
    assert pillars.sql("SELECT source FROM sources WHERE is_stale") == [("v7.0",)]


def test_materialize_all_in_a_browser_and_a_backfill_of_the_whole_graph(
    pillars, github, serving, page, posted, eventually
):
    with serving() as (address, instance):
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}/runs")
        page.get_by_text(instance.get_runs()[0].run_id[:8]).first.wait_for()

        github.push("v5.0", small_round())
        page.goto(f"{address}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        # The page's requests are routed only while Playwright waits.
        assert eventually(lambda: page.wait_for_timeout(1000) or finished(instance, 2)) == {STATUS.SUCCESS}
        assert pillars.sql("SELECT round FROM rounds ORDER BY 1") == [("v4.1",), ("v5.0",)]

        github.push("v5.1", small_round())
        assets = [{"path": key.path} for key in defs.resolve_asset_graph().materializable_asset_keys]
        reply = httpx.post(f"{address}/graphql", json={"query": BACKFILL, "variables": {"assets": assets}}, timeout=60)
        assert reply.json()["data"]["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"
        assert eventually(lambda: finished(instance, 3)) == {STATUS.SUCCESS}
        assert pillars.sql("SELECT max(round) FROM rounds") == [("v5.1",)]

        github.requests.clear()
        github.fault = lambda path, body: (404, {}) if "v5.1" in path else None
        page.get_by_role("button", name="Materialize all").click()
        [failure] = eventually(lambda: page.wait_for_timeout(1000) or posted())
        assert failure.startswith("Pillars: a refresh failed.\n```\nv5.1: ")
        assert "failed\n  v5.1: " in pillars("status").err


def test_a_silent_vendor_does_not_keep_a_run_from_starting_and_no_run_stays_started(
    pillars, serving, free_port, monkeypatch, eventually
):
    def started(instance):
        return next(iter(instance.get_runs(dg.RunsFilter(statuses=[STATUS.STARTED]))), None)

    monkeypatch.setenv("PILLARS_SCHEDULE", "* * * * *")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("PILLARS_SHEETS_MIRROR", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with serving() as (_, instance):
            killed = eventually(lambda: started(instance))
            [start] = instance.all_logs(killed.run_id, of_type=dg.DagsterEventType.RUN_START)
            os.kill(start.dagster_event.pid, signal.SIGKILL)
            eventually(lambda: instance.get_run_by_id(killed.run_id).status == STATUS.FAILURE)
            running = eventually(lambda: started(instance))
            second = pillars.process("serve", "--port", str(free_port()), stderr=subprocess.PIPE, text=True)
            assert "Another `pillars serve`" in second.communicate()[1]
            assert (second.returncode, instance.get_run_by_id(running.run_id).status) == (1, STATUS.STARTED)
    with dg.DagsterInstance.from_config(instance.root_directory) as instance:
        assert all(run.is_finished for run in instance.get_runs())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PILLARS_SCHEDULE", "weekly"),
        ("PILLARS_SCHEDULE", "0 6 31 4 *"),
        ("PILLARS_WEBHOOK_URL", "chat.invalid/hook"),
        ("PILLARS_POSTGRES_URL", "mysql://127.0.0.1:1/db"),
    ],
)
def test_a_wrong_setting_stops_it_before_it_starts(pillars, free_port, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    server = pillars.process("serve", "--port", str(free_port()), stderr=subprocess.PIPE, text=True)
    [message] = server.communicate(timeout=60)[1].splitlines()
    assert (server.returncode, name in message, pillars.home.exists()) == (2, True, False)
