"""The asset graph, as the UI and other installations run it."""

import json
import os
import socket
import subprocess
import sys

import dagster as dg
import pytest

from pillars.base.home import Home
from pillars.pipelines.assets import automation
from pillars.pipelines.definitions import defs
from pillars.pipelines.running.dagster_instance import open_history
from pillars.pipelines.runtime import provenance
from pillars.pipelines.runtime.build import Build
from pillars.sql.declarations import tables
from tests.builders import small_round, write

OFFLINE = {"resources": {"refresh": {"config": {"offline": True}}}}


def materialize(pillars, *names):
    """As the UI does it: the assets with their checks."""
    job = defs.resolve_implicit_global_asset_job_def()
    with pytest.MonkeyPatch.context() as patch, open_history(Home(pillars.home)) as instance:
        patch.setenv("PILLARS_HOME", str(pillars.home))
        selection = [dg.AssetKey(name) for name in names]
        return job.execute_in_process(OFFLINE, instance, asset_selection=selection, raise_on_error=False)


@pytest.mark.slow
def test_single_assets_run_with_their_checks_and_stale_ones_are_never_published(pillars, tmp_path):
    source = write(tmp_path / "source/training_results_v4.1", small_round()).parent
    pillars("refresh", "--source", source)
    first = pillars.release
    checked = materialize(pillars, "uplifts").get_asset_check_evaluations()
    assert [(check.asset_key.to_user_string(), check.passed) for check in checked] == [("uplifts", True)]

    write(pillars.home, {"specs.csv": "accelerator,memory_gb\nb200,192\n"})
    assert materialize(pillars, "user_files").success
    for names in (["release"], ["quality_checks", "release"]):
        [failure] = materialize(pillars, *names).get_step_failure_events()
        assert "stale" in failure.step_failure_data.user_failure_data.description
    assert pillars.release == first
    pillars("refresh", "--source", source)
    assert pillars.sql("SELECT memory_gb FROM accelerators WHERE accelerator = 'b200'") == [(192,)]


def test_a_command_line_refresh_is_in_the_history_with_versions_and_logs(real_warehouse):
    with open_history(Home(real_warehouse.home)) as instance:
        [run] = instance.get_runs()
        events = instance.all_logs(run.run_id)
    assert (run.job_name, run.status) == ("refresh", dg.DagsterRunStatus.SUCCESS)
    made = {e.asset_materialization.asset_key: e.asset_materialization.tags for e in events if e.asset_materialization}
    for key in defs.resolve_asset_graph().materializable_asset_keys:
        assert made[key]["dagster/code_version"] == defs.resolve_asset_graph().get(key).code_version
    assert made[dg.AssetKey("results")]["dagster/data_version"] == Build(real_warehouse.home / "build").digest(
        "results"
    )
    assert any("results (2,258 rows)" in event.user_message for event in events)


def test_a_round_that_fails_is_not_shown_as_materialised(pillars, github):
    for name in ("v4.0", "v4.1"):
        github.push(name, small_round())
    write(github.root / "training_results_v5.0", {"README.md": "no results yet"})
    pillars("refresh", "--source", github.root, "--rounds", "v4.1,v5.0", status=1)
    github.fault = lambda path, body: (503, {}) if "v4.0" in path and b"want" in body else None
    pillars("refresh", "--rounds", "v4.0", status=1)
    with open_history(Home(pillars.home)) as instance:
        assert set(instance.get_dynamic_partitions("rounds")) == {"v4.0", "v4.1", "v5.0"}
        assert instance.get_materialized_partitions(dg.AssetKey("loaded_rounds")) == {"v4.1"}
        assert {run.status for run in instance.get_runs()} == {dg.DagsterRunStatus.FAILURE}


def test_a_run_is_recorded_in_the_storage_that_the_user_has_chosen(tmp_path):
    home = Home(tmp_path / "home")
    settings = f"telemetry:\n  enabled: false\nstorage:\n  sqlite:\n    base_dir: {tmp_path / 'mine'}\n"
    write(home.dagster, {"dagster.yaml": settings})
    with open_history(home) as instance:
        instance.add_dynamic_partitions("rounds", ["v4.1"])
    with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
        assert instance.get_dynamic_partitions("rounds") == ["v4.1"]
    assert not (home.dagster / "history").exists()


def test_the_schedule_asks_no_source(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("PILLARS_SHEETS_MIRROR", "PILLARS_UPSTREAM", "PILLARS_GITHUB_API"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert isinstance(automation.daily_refresh(), dg.RunRequest)
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.mark.parametrize(("changed", "stale"), [("source", ["derived", "source"]), ("derived", ["derived"])])
def test_an_asset_is_stale_once_its_input_or_its_own_file_changes(tmp_path, changed, stale):
    build = Build(tmp_path)
    for name, inputs in (("source", []), ("derived", ["source"])):
        build.save(name, 1)
        provenance.remember(build, name, "code", inputs, None)
    assert provenance.stale_assets(build, "derived") == []
    assert provenance.if_current(build, "derived", "code", ["source"])
    assert not provenance.if_current(build, "derived", "new code", ["source"])
    build.save(changed, 2)
    assert provenance.stale_assets(build, "derived") == stale


@pytest.mark.slow
def test_another_installation_runs_the_graph_with_a_process_for_each_step(pillars, tmp_path):
    source = write(tmp_path / "source/training_results_v4.1", small_round()).parent
    installation = write(tmp_path / "installation", {"dagster.yaml": "telemetry:\n  enabled: false\n"})
    config = {
        "execution": {"config": {"multiprocess": {}}},
        "resources": {"refresh": {"config": {"source": str(source)}}},
    }
    script = (
        "import sys, json, dagster as dg\n"
        "from pillars.pipelines.definitions import defs\n"
        "def job(): return defs.resolve_job_def('refresh')\n"
        "if __name__ == '__main__':\n"
        "    config = json.loads(sys.argv[1])\n"
        "    with dg.execute_job(dg.reconstructable(job), dg.DagsterInstance.get(), config) as result:\n"
        "        print(result.success, len({e.pid for e in result.all_events if e.is_step_success}))\n"
    )
    done = subprocess.run(
        [sys.executable, write(tmp_path, {"launch.py": script}) / "launch.py", json.dumps(config)],
        env=os.environ | {"DAGSTER_HOME": str(installation), "PILLARS_HOME": str(pillars.home)},
        capture_output=True,
        text=True,
    )
    succeeded, process_count = done.stdout.split()[-2:]
    assert (succeeded, int(process_count) > 10) == ("True", True), done.stderr[-3000:]
    assert pillars.sql("SELECT uplift FROM uplifts WHERE subject = 'b200'") == [(2,)]


def test_every_table_is_an_asset_with_lineage_from_its_query():

    graph = defs.resolve_asset_graph()
    # `releases` is written with the release itself.
    assert {key.to_user_string() for key in graph.materializable_asset_keys} >= tables().keys() - {"releases"}
    parents = graph.get(dg.AssetKey("int_performance")).parent_keys
    assert {key.to_user_string() for key in parents} == {"int_results", "int_precisions", "int_far_behind"}
