"""However a refresh fails, it is told briefly, recorded and posted once."""

import sqlite3
import subprocess
from datetime import UTC, datetime, timedelta
from unittest import mock

import dagster as dg
import pytest

from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.pipelines.assets import publish
from pillars.pipelines.assets.resources import host_tags
from pillars.pipelines.publishing.ending import post_if_overdue
from pillars.pipelines.publishing.last_check import last_check, record
from pillars.pipelines.running.dagster_instance import fail_dead_runs, open_history
from tests.builders import small_round, write

pytestmark = pytest.mark.usefixtures("remembered_work")


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "source/training_results_v4.1", small_round()).parent


@pytest.mark.parametrize(
    ("where", "fault"),
    [
        ("dagster.JobDefinition.execute_in_process", sqlite3.OperationalError("database or disk is full")),
        ("pillars.pipelines.running.refresh.read_user_files", KeyError("a bug")),
        ("pillars.base.catalog.raw_rows.raw_tables", ValueError("a bug\n" + "and its many lines\n" * 90)),
    ],
    ids=["in the history", "before the run", "in a step"],
)
def test_any_failure_is_told_in_a_line_recorded_and_posted_once(pillars, source, posted, where, fault):
    with mock.patch(where, side_effect=fault):
        [told] = [
            line for line in pillars("refresh", "--source", source, status=1).err.splitlines() if "Pars" not in line
        ]
    problem = told.removeprefix("Error: ")
    assert str(fault).splitlines()[0] in problem
    assert posted() == [f"Pillars: a refresh failed.\n```\n{problem}\n```"]
    assert f"failed\n  {problem}" in pillars("status", status=1).err


def test_a_home_that_cannot_be_written_and_a_source_that_is_gone_are_posted(pillars, source, posted, tmp_path):
    pillars("refresh", "--source", tmp_path / "unmounted", status=2)
    pillars.home = write(tmp_path, {"file": ""}) / "file/home"
    pillars("refresh", "--source", source, status=1)
    gone, unwritable = posted()
    assert ("unmounted is not a folder" in gone, str(pillars.home) in unwritable) == (True, True)


def test_a_failure_is_recorded_on_a_disk_that_has_no_room_for_another_file(tmp_path):
    home = Home(tmp_path)
    record(home, problems=[])
    with mock.patch("pillars.pipelines.publishing.last_check.write_atomically", side_effect=OSError(28, "full")):
        record(home, problems=["no room", "x" * 9000])
    assert last_check(home).problems == ["no room"]


@pytest.mark.slow
def test_neither_a_damaged_history_nor_an_odd_path_stops_a_refresh(pillars, source, posted, tmp_path):
    pillars.home = tmp_path / "homes/is it?%20 [so]#"
    pillars("refresh", "--source", source)
    assert [path.name for path in pillars.home.parent.iterdir()] == [pillars.home.name]
    index = pillars.home / "dagster/history/runs/index.db"
    for damage in (b"", index.read_bytes()[:5000], b"no database" * 999):
        index.write_bytes(damage)
        assert "history was damaged" in pillars("refresh", "--source", source, "--force").err
        with open_history(Home(pillars.home)) as instance:
            assert [run.status.name for run in instance.get_runs()] == ["SUCCESS"]
    write(pillars.home, {"dagster/dagster.yaml": "telemetry: ["})
    assert "left out of Dagster's history" in pillars("refresh", "--source", source, "--force").err
    assert (pillars.release[:6], posted()) == ("000005", [])


@pytest.mark.slow
def test_a_killed_command_shows_in_status_and_is_ended_by_the_next(pillars, source, posted, eventually):
    with pillars.process("refresh", "--source", source) as process:
        eventually(lambda: (pillars.home / "build/user_files.json").exists())
        assert "is running" in pillars("status", status=1).err
        process.kill()
    assert "never ended" in pillars("status", status=1).err
    pillars("refresh", "--source", source)
    assert ["was killed" in text for text in posted()] == [True]
    assert "succeeded" in pillars("status").err
    with open_history(Home(pillars.home)) as instance:
        assert [run.status.name for run in instance.get_runs()] == ["SUCCESS", "FAILURE"]


def test_only_runs_of_this_host_are_judged_by_their_process(tmp_path):
    with subprocess.Popen(["true"]) as dead:
        pass
    with open_history(Home(tmp_path)) as instance:
        for name, tags in (("here", host_tags()), ("elsewhere", dict.fromkeys(host_tags(), "another-host"))):
            run = instance.add_run(dg.DagsterRun(name, tags=tags))
            instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", name, pid=dead.pid), run.run_id)
        fail_dead_runs(instance)
        assert {run.job_name: run.status.name for run in instance.get_runs()} == {
            "here": "FAILURE",
            "elsewhere": "STARTED",
        }


@pytest.mark.parametrize(
    ("is_weekly", "hours", "is_fresh"), [(False, 47, True), (False, 49, False), (True, 191, True), (True, 193, False)]
)
def test_a_refresh_is_overdue_a_day_after_its_schedule_and_that_is_posted_once(
    tmp_path, monkeypatch, posted, is_weekly, hours, is_fresh
):
    ran = datetime.now(UTC) - timedelta(hours=hours)
    monkeypatch.setenv("PILLARS_HOME", str(tmp_path))
    monkeypatch.setenv("PILLARS_SCHEDULE", f"{ran.minute} {ran.hour} * * {ran.isoweekday() % 7 if is_weekly else '*'}")
    record(Home(tmp_path), succeeded_at=ran)
    assert publish.is_fresh().passed == is_fresh
    for _ in range(2):
        post_if_overdue(Settings.from_environment())
    assert [text.splitlines()[0] for text in posted()] == ["Pillars: a refresh is overdue."] * (not is_fresh)


def test_a_new_home_is_not_overdue_before_its_first_refresh_is_due(tmp_path, monkeypatch):
    monkeypatch.setenv("PILLARS_HOME", str(tmp_path))
    assert not publish.is_fresh().passed
    Home(tmp_path).prepare()
    assert publish.is_fresh().passed
