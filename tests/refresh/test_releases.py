import csv
import json
import shutil
import subprocess
import sys
from itertools import count
from unittest import mock

import duckdb
import polars as pl
import pytest

from pillars.base.home import Home
from pillars.pipelines.publishing import switching as history
from pillars.pipelines.runtime.build import Build
from pillars.pipelines.runtime.lock import BusyError, refresh_lock
from pillars.pipelines.submissions.scoring import submission_rows as submission_tables
from pillars.sql.declarations import marts
from tests.builders import commit, git, result_files, run_log, small_round, write
from tests.conftest import Pillars

HOPPER = "Acme/results/hopper/gpt3"

pytestmark = pytest.mark.usefixtures("remembered_work")


def write_source(folder):
    with mock.patch("tests.builders._runs_made", count()):  # the same logs each time
        return write(folder / "source/training_results_v4.1", small_round(extra_results=4)).parent


@pytest.fixture
def source(tmp_path):
    return write_source(tmp_path)


@pytest.fixture
def first_release(pillars, shared_folder, made_once):
    """The home folder as a refresh from `source` leaves it."""
    original = Pillars(shared_folder / "first_release/home")
    made_once("first_release", lambda: original("refresh", "--source", write_source(original.home.parent)).status)
    shutil.copytree(original.home, pillars.home, symlinks=True)


def slower_hopper(source, minutes=110):
    write(source / "training_results_v4.1", {f"{HOPPER}/result_1.txt": run_log(minutes)})


def hopper_minutes(pillars):
    return pillars.sql("SELECT time_to_train_minutes FROM results WHERE system = 'hopper' AND round = 'v4.1'")[0][0]


def test_the_offline_refresh_builds_the_real_rounds_and_ends_with_the_headline(real_warehouse):
    assert real_warehouse.sql("SELECT count(*), min(origin), max(origin) FROM sources WHERE kind = 'round'") == [
        (13, "snapshot", "snapshot")
    ]
    done = real_warehouse.first_refresh
    assert "b200 against h100-sxm, the best evidence of any round" in done.err
    assert "llama2_70b_lora" in done.out
    assert str(real_warehouse.home / "current" / "report.html") in done.err
    assert real_warehouse.sql("FROM quality_checks WHERE NOT passed") == []


def test_a_release_has_every_table_three_ways_with_comments_and_plain_types(real_warehouse):
    release = real_warehouse.home / "current"
    assert not release.readlink().is_absolute()
    assert (release / "warehouse.duckdb").read_bytes()[12:20] == (64).to_bytes(8, "little")  # the format of 1.0 and 1.1
    assert real_warehouse.sql("FROM duckdb_tables() WHERE coalesce(comment, '') = ''") == []
    columns = real_warehouse.sql("SELECT data_type, comment FROM duckdb_columns() WHERE NOT internal")
    assert {kind for kind, _ in columns} == {"VARCHAR", "BIGINT", "DOUBLE", "BOOLEAN", "DATE"}
    assert all(comment for _, comment in columns)
    for name in marts():
        [(row_count,)] = real_warehouse.sql(f"SELECT count(*) FROM {name}")
        assert pl.read_parquet(release / f"parquet/{name}.parquet").height == row_count
        assert pl.read_csv(release / f"csv/{name}.csv", infer_schema=False).height == row_count
    assert not any(path.stat().st_mode & 0o222 for path in release.rglob("*") if path.is_file())


def test_a_release_keeps_its_suites_and_their_results_as_great_expectations_reads_them(real_warehouse):
    from great_expectations.core.expectation_suite import expectationSuiteSchema
    from great_expectations.core.expectation_validation_result import expectationSuiteValidationResultSchema

    folder = real_warehouse.home / "current/expectations"
    for name in ("raw_results", "results_rules", "model_predictions"):
        suite = expectationSuiteSchema.loads((folder / f"suites/{name}.json").read_text())
        result = expectationSuiteValidationResultSchema.loads((folder / f"results/{name}.json").read_text())
        assert (suite["name"], result.suite_name, result.success) == (name, name, True)
        assert result.meta["checkpoint_id"]
    recorded = sum(len(json.loads(path.read_text())["results"]) for path in folder.glob("results/*.json"))
    assert real_warehouse.sql("SELECT count(*) FROM quality_checks WHERE check_name <> 'results_are_kept'") == [
        (recorded,)
    ]


def test_submitted_text_stays_text(pillars, tmp_path):
    nasty = {"system_name": '=HYPERLINK("x")', "framework": "</script><script>alert('x')\x1b[2J"}
    files = small_round() | result_files(70, submitter="@Evil's", **nasty)
    write(tmp_path / "source/training_results_v4.1", files | {"Acme/results/hopper/gpt3/caf\udce9.md": "latin-1 name"})
    pillars("refresh", "--source", tmp_path / "source")
    with (pillars.home / "current/csv/systems.csv").open() as file:
        [row] = [row for row in csv.DictReader(file) if "Evil" in row["submitter"]]
    assert (row["submitter"], row["system_name"]) == ("'@Evil's", '\'=HYPERLINK("x")')
    query = "SELECT system_name, framework FROM systems WHERE submitter = '@Evil''s'"
    assert pillars.sql(query) == [tuple(nasty.values())]
    assert "\"'=HYPERLINK" in pillars("sql", query, "--format", "csv").out
    assert "\x1b" not in pillars("sql", query).out


@pytest.mark.parametrize(
    ("column", "value", "unreached"),
    [("time_to_train_minutes", float("nan"), "results"), ("accelerator", "no-such-chip", "model_predictions")],
)
@pytest.mark.usefixtures("first_release")
def test_a_failed_expectation_names_the_row_and_leaves_the_last_release(
    pillars, source, monkeypatch, column, value, unreached
):
    before, sound = pillars.release, submission_tables.submission_tables

    def faulty(*inputs):
        tables = sound(*inputs)
        tables["raw_results"][0][column] = value
        return tables

    slower_hopper(source, 105)
    with monkeypatch.context() as patch:
        patch.setattr(submission_tables, "submission_tables", faulty)
        error = pillars("refresh", "--source", source, status=1).err
    assert f"results.{column}_" in error
    assert "result_id=v4.1/Acme/blackwell/gpt3" in error
    assert (pillars.release, hopper_minutes(pillars)) == (before, 100)
    # Raw tables are checked before they are normalised, and the marts before the fit.
    assert (
        Build(pillars.home / "build")
        .read(unreached)
        .equals(pl.read_parquet(pillars.home / f"current/parquet/{unreached}.parquet"))
    )
    slower_hopper(source)
    pillars("refresh", "--source", source)
    assert hopper_minutes(pillars) == 110


def test_unknown_names_are_recorded_and_block_nothing(pillars, source):
    future = result_files(9, benchmark="llama9") | result_files(5, system="next", chip="NVIDIA B200 Ultra")
    write(source / "training_results_v9.0", future | small_round())
    pillars("refresh", "--source", source)
    [(severity, rows)] = pillars.sql("SELECT severity, failing_rows FROM quality_checks WHERE NOT passed")
    assert severity == "warning"
    assert all(name in rows for name in ("v9.0", "llama9", "B200 Ultra"))
    assert pillars.sql("SELECT subject, uplift FROM uplifts WHERE round = 'v9.0' ORDER BY 1") == [
        ("b200", 2),
        ("h100-sxm", 0.5),
    ]
    assert pillars.sql("FROM software_gains") == []


@pytest.mark.slow
def test_only_edits_are_parsed_and_the_outcome_equals_a_cold_build(pillars, source, tmp_path):
    round_folder = source / "training_results_v4.1"
    commit(round_folder, {})
    write(source / "training_results_v4.0", small_round())
    pillars("refresh", "--source", source)
    first = pillars.release
    (source / "training_results_v4.0" / HOPPER / "result_0.txt").touch()
    done = pillars("refresh", "--source", source)
    assert (pillars.release, "Parsing" in done.err, "Nothing has changed" in done.err) == (first, False, True)

    git(round_folder, "rm", "-rq", "Bolt/results/rack0")
    git(round_folder, "mv", "Bolt", "Volt")
    commit(round_folder, {f"{HOPPER}/result_1.txt": run_log(110)})
    assert "Parsing v4.1: 1 files" in pillars("refresh", "--source", source).err
    changes = pillars.sql("SELECT change, row_key, old_value, new_value FROM changes WHERE table_name = 'results'")
    assert sorted(changes) == [
        ("altered", "v4.1/Acme/hopper/gpt3", "100", "110"),
        ("removed", "v4.1/Bolt/rack0/gpt3", None, None),
        *(("renamed", new := f"v4.1/Volt/rack{i}/gpt3", new.replace("Volt", "Bolt"), new) for i in (1, 2, 3)),
    ]
    cold = Pillars(tmp_path / "cold")
    assert cold.process("refresh", "--source", source).wait() == 0
    for name in marts().keys() - {"changes", "releases"}:
        assert (cold.home / f"current/csv/{name}.csv").read_text() == (
            pillars.home / f"current/csv/{name}.csv"
        ).read_text()


@pytest.mark.usefixtures("first_release")
@pytest.mark.slow
def test_changes_and_releases_accumulate_along_what_was_not_rolled_back(pillars, source):
    for minutes in (110, 120, 105):
        if minutes == 105:
            pillars("rollback")
        commit(source / "training_results_v4.1", {f"{HOPPER}/result_1.txt": run_log(minutes)})
        pillars("refresh", "--source", source)
    times = "FROM changes WHERE column_name = 'time_to_train_minutes' ORDER BY change_id"
    assert pillars.sql(f"SELECT release_number, old_value, new_value {times}") == [(2, "100", "110"), (4, "110", "105")]
    releases = pillars.sql("SELECT release_number, is_current, change_count > 0, newest_round FROM releases")
    assert releases == [(1, False, False, "v4.1"), (2, False, True, "v4.1"), (4, True, True, "v4.1")]
    assert pillars.sql("SELECT release FROM releases WHERE is_current") == [(pillars.release,)]


@pytest.mark.usefixtures("first_release")
def test_new_code_rebuilds_what_depends_on_it(pillars, source, monkeypatch):
    first, fitted_at = pillars.release, (pillars.home / "build/model_parameters.parquet").stat().st_mtime_ns
    for module in ("publishing.decision", "publishing.release"):
        monkeypatch.setattr(f"pillars.pipelines.{module}.code_version", lambda *folders: "new report")
    assert "Parsing" not in pillars("refresh", "--source", source).err
    assert pillars.release != first
    assert (pillars.home / "build/model_parameters.parquet").stat().st_mtime_ns == fitted_at
    for module in ("submissions.parsed_round", "publishing.decision", "publishing.release"):
        monkeypatch.setattr(f"pillars.pipelines.{module}.code_version", lambda *folders: "new parser")
    assert "Parsing v4.1" in pillars("refresh", "--source", source).err


@pytest.mark.slow
def test_vanishing_rounds_and_results_block_unless_allowed(pillars, source):
    write(source / "training_results_v4.0", small_round())
    pillars("refresh", "--source", source)
    shutil.rmtree(source / "training_results_v4.0")
    shutil.rmtree(source / "training_results_v4.1/Bolt")
    error = pillars("refresh", "--source", source, status=1).err
    assert all(part in error for part in ("all of round v4.0", "v4.1/Bolt/rack3/gpt3", "--allow-shrink"))
    assert pillars.sql("SELECT count(*) FROM results") == [(8,)]
    pillars("refresh", "--source", source, "--rounds", "4.1", "--allow-shrink")
    assert pillars.sql("SELECT round, result_count FROM rounds ORDER BY 1") == [("v4.0", 2), ("v4.1", 2)]


@pytest.mark.usefixtures("first_release")
def test_results_that_lose_their_hardware_count_as_vanished(pillars, source):
    shutil.rmtree(source / "training_results_v4.1/Bolt/systems")
    assert "v4.1/Bolt/rack0/gpt3" in pillars("refresh", "--source", source, status=1).err


@pytest.mark.usefixtures("first_release")
@pytest.mark.slow
def test_a_rollback_holds_until_the_inputs_change(pillars, source, monkeypatch):
    monkeypatch.setattr(history, "RELEASES_KEPT", 2)
    assert "no release before" in pillars("rollback", status=1).err
    slower_hopper(source)
    pillars("refresh", "--source", source)
    pillars("rollback")
    assert "rolled back" in pillars("refresh", "--source", source).err
    assert hopper_minutes(pillars) == 100
    assert "A rollback holds" in pillars("status").err

    users_file = write(pillars.home, {"imports/.keep": "", "prices.csv": "mine"}) / "prices.csv"
    for minutes in (111, 112):
        slower_hopper(source, minutes)
        pillars("refresh", "--source", source)
        assert hopper_minutes(pillars) == minutes
    assert [folder.name[:6] for folder in sorted((pillars.home / "releases").iterdir())] == ["000003", "000004"]
    assert users_file.read_text() == "mine"


@pytest.mark.usefixtures("first_release")
def test_a_moved_home_with_a_damaged_cache_recovers(pillars, source, tmp_path):
    moved = Pillars(pillars.home.rename(tmp_path / "it's [moved] here"))
    for path in (*moved.home.glob("cache/**/*"), *moved.home.glob("build/**/*"), moved.home / "last_check.json"):
        if path.is_file():
            path.write_bytes(b"\0damaged")
    assert hopper_minutes(moved) == 100
    (moved.home / "current/parquet/results.parquet").unlink()
    moved("refresh", "--offline")
    assert pl.read_parquet(moved.home / "current/parquet/results.parquet", glob=False).height == 6
    slower_hopper(source)
    moved("refresh", "--source", source)
    assert hopper_minutes(moved) == 110


@pytest.mark.usefixtures("first_release")
def test_a_users_chip_and_figure_reach_the_release_and_its_changes(pillars, source):
    write(pillars.home, {"specs.csv": "accelerator,field,value\nb200,memory_gb,192\nb200,tdp_w,lots\n"})
    assert "'lots'" in pillars("refresh", "--offline").err
    altered = "SELECT row_key, old_value, new_value FROM changes WHERE column_name = 'memory_gb'"
    assert pillars.sql(altered) == [("b200", "180", "192")]


@pytest.mark.usefixtures("first_release")
def test_a_full_disk_leaves_current_whole(pillars, source, monkeypatch):
    slower_hopper(source)

    def full(*arguments):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("pillars.pipelines.publishing.release.write_report", full)
        assert "No space left" in pillars("refresh", "--source", source, status=1).err
    assert (hopper_minutes(pillars), len(list((pillars.home / "releases").iterdir()))) == (100, 1)
    pillars("refresh", "--source", source)
    assert hopper_minutes(pillars) == 110


def test_a_second_refresh_is_refused(pillars, source):
    holder = (
        "import sys; from pathlib import Path; from pillars.base.home import Home\n"
        "from pillars.pipelines.runtime.lock import refresh_lock\n"
        "with refresh_lock(Home(Path(sys.argv[1]))): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", holder, pillars.home], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        assert (
            f"already running in {pillars.home} (process {other.pid})"
            in pillars("refresh", "--source", source, status=1).err
        )
        other.communicate(b"\n")


def test_a_run_cannot_go_on_after_another_got_in_between_its_steps(tmp_path):
    for run_id in ("first", "first", "second", "second"):
        with refresh_lock(Home(tmp_path), run_id):
            pass
    with pytest.raises(BusyError, match="Dagster run second"), refresh_lock(Home(tmp_path), "first"):
        pass


def test_a_home_of_a_later_format_is_left_alone(pillars, source):
    write(pillars.home, {"format_version": "2\n"})
    assert "Upgrade Pillars" in pillars("refresh", "--source", source, status=1).err
    assert [path.name for path in pillars.home.iterdir()] == ["format_version"]


def test_a_repository_that_lacks_blobs_is_read_in_place(pillars, tmp_path):
    commit(tmp_path / "origin", small_round() | {f"{HOPPER}/result_1.txt": run_log(100) + "padding\n" * 9000})
    bare = tmp_path / "source/training_results_v4.1"
    git(tmp_path, "clone", "--quiet", "--bare", "--filter=blob:limit=50k", f"file://{tmp_path}/origin", bare)
    before = sorted(bare.rglob("*"))
    pillars("refresh", "--source", bare.parent)
    assert pillars.sql("SELECT system, score_status FROM results ORDER BY 1") == [
        ("blackwell", "scored"),
        ("hopper", "incomplete"),
    ]
    assert sorted(bare.rglob("*")) == before
    with duckdb.connect(pillars.home / "current/warehouse.duckdb", read_only=True) as connection:
        assert str(tmp_path) not in str(connection.execute("FROM sources").fetchall())
