import fcntl
import io
import json
import os
import pickle
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from pillars.cli.main import main
from pillars.pipelines.runtime.build import Build, tables_read_by
from pillars.pipelines.submissions import older_parse, parsed_round, round_update, stored_rounds
from pillars.pipelines.submissions.snapshot import __main__ as snapshot
from pillars.sql.declarations import tables
from tests.builders import write
from tests.remembering import remembering_work
from tests.upstream import FakeGitHub

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("PILLARS_TEST_FORBID_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def _no_outside_world(tmp_path_factory):
    """Whatever the developer's own settings, nothing reaches past loopback."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("GITHUB_TOKEN", "PILLARS_POSTGRES_URL", "PILLARS_WEBHOOK_URL", "PILLARS_SCHEDULE", "DAGSTER_HOME"):
            patch.delenv(name, raising=False)
        patch.delenv("PILLARS_SHEETS_MIRROR", raising=False)
        patch.setenv("PILLARS_HOME", str(tmp_path_factory.mktemp("unused-home")))
        patch.setenv("PILLARS_UPSTREAM", "http://127.0.0.1:1")
        patch.setenv("PILLARS_GITHUB_API", "http://127.0.0.1:1")
        yield


@dataclass
class Done:
    status: int
    out: str
    err: str


@dataclass
class Pillars:
    """The command, run in this process against one home folder."""

    home: Path

    def __call__(self, *arguments, status=0, stdin=b""):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.TextIOWrapper(io.BytesIO(), "utf-8")
        with (
            mock.patch.dict(os.environ, PILLARS_HOME=str(self.home)),
            mock.patch.multiple(sys, argv=["pillars", *map(str, arguments)], stdin=io.TextIOWrapper(io.BytesIO(stdin))),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        done = Done(ended.value.code, *(stream.detach().getvalue().decode() for stream in (out, err)))
        assert done.status == status, done.err
        return done

    def rows(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").out)

    def sql(self, query):
        return [tuple(row.values()) for row in self.rows("sql", query)]

    def process(self, *arguments, **options):
        command = [Path(sys.executable).with_name("pillars"), *arguments]
        return subprocess.Popen(command, env=os.environ | {"PILLARS_HOME": str(self.home)}, **options)

    @property
    def release(self):
        return (self.home / "current").resolve().name


@pytest.fixture
def pillars(tmp_path):
    return Pillars(tmp_path / "home")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One for all of xdist's workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def made_once(shared_folder):
    """`made_once(name, make)` gives what `make` returned in the first worker that asked."""

    def get(name, make):
        with (shared_folder / f"{name}.pickle").open("a+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX)
            if not os.fstat(file.fileno()).st_size:
                file.write(pickle.dumps(make()))
            file.seek(0)
            return pickle.load(file)

    return get


@pytest.fixture
def remembered_work(shared_folder):
    """For a test of something else than the queries and their validation, which it then shares with other tests."""
    with remembering_work(shared_folder / "remembered"):
        yield


@pytest.fixture(autouse=True)
def _equal_logs_in_every_test(monkeypatch):
    """They start on days that those of wider fixtures do not reach."""
    monkeypatch.setattr("tests.builders._runs_made", count(500))


@pytest.fixture(scope="session")
def real_warehouse(shared_folder, made_once, _no_outside_world):
    """The warehouse of the bundled snapshot, built by the installed command. Tests only read it."""
    pillars = Pillars(shared_folder / "real/home")

    def refresh():
        process = pillars.process("refresh", "--offline", stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        out, err = process.communicate()
        return process.returncode, out, err

    pillars.first_refresh = Done(*made_once("real_warehouse", refresh))
    assert pillars.first_refresh.status == 0, pillars.first_refresh.err
    return pillars


@pytest.fixture
def own_snapshot(tmp_path, monkeypatch):
    """An empty one, in place of the 13 real rounds."""
    folder = write(tmp_path / "snapshot", {stored_rounds.SNAPSHOT_INDEX: "[]", parsed_round.SNAPSHOT_PARSERS: "{}"})
    for module in (stored_rounds, round_update, older_parse, parsed_round, snapshot):
        monkeypatch.setattr(module, "SNAPSHOT_FOLDER", folder)


@pytest.fixture
def github(tmp_path, monkeypatch):
    server = FakeGitHub(tmp_path / "upstream")
    (tmp_path / "no-sheets").mkdir()
    monkeypatch.setenv("PILLARS_SHEETS_MIRROR", str(tmp_path / "no-sheets"))
    monkeypatch.setenv("PILLARS_UPSTREAM", server.url)
    monkeypatch.setenv("PILLARS_GITHUB_API", server.url)
    monkeypatch.setattr("pillars.pipelines.submissions.fetch.upstream.RETRY_WAITS_SECONDS", (0, 0))
    yield server
    server.close()


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real submissions, sheets and reference figures, which the project may not hold."""
    folder = os.environ.get("PILLARS_TEST_DATA")
    if not folder:
        pytest.skip("PILLARS_TEST_DATA is unset, so the real submissions and sheets are not at hand")
    return Path(folder).absolute()


@pytest.fixture
def query_table(tmp_path):
    """Compute a SQL table from a few rows: `query_table("uplifts", results=[{...}])`.

    Tables in between are computed too. Columns and raw tables that are left out are null and empty.
    """

    def compute(name, **given):
        build = Build(tmp_path / "build")
        done = set()

        def ensure(table):
            if table in done:
                return
            done.add(table)
            query = tables()[table].query
            if table in given or query is None:
                build.write(table, given.get(table, []))
                return
            for upstream in tables_read_by(query):
                ensure(upstream)
            build.run_query(table)

        ensure(name)
        return build.read(name).to_dicts()

    return compute
