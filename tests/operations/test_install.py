"""Installed in each way, and used outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import commit, git, run_log, write

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
UV = (sys.executable, "-m", "uv")
STRAY_FILES = dict.fromkeys(("models.py", "sql.py", "pipelines.py"), "raise SystemExit('a stray file was imported')")
ASKING = """
import pillars
print(pillars.uplift("b200", "h100").height, pillars.predict(accelerator="h800", benchmark="gpt3", count=2048).height)
"""
NOTEBOOK = """
import sys
from jupyter_client.manager import run_kernel

with run_kernel() as kernel:
    for cell in sys.argv[1:]:
        reply = kernel.execute_interactive(cell, timeout=120)["content"]
        assert reply["status"] == "ok", reply
"""


def run(*command, cwd=None, **variables):
    inherited = {name: value for name, value in os.environ.items() if name not in ("PILLARS_HOME", "PYTHONPATH")}
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=inherited | variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree, as a repository of one commit."""
    copy = tmp_path_factory.mktemp("source")
    for name in git(CHECKOUT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (CHECKOUT / name).is_symlink():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).symlink_to((CHECKOUT / name).readlink())
        elif (CHECKOUT / name).exists():
            write(copy, {name: (CHECKOUT / name).read_bytes()})
    commit(copy, {})
    return copy


@pytest.fixture(scope="module")
def install(source, tmp_path_factory):
    """Installs Pillars in one form, in place of the last, and returns the folder of programs."""
    environment = tmp_path_factory.mktemp("environment")
    run(*UV, "venv", "--python", sys.executable, environment)

    def in_form(form):
        if form == "editable":
            package = ["--editable", source]
        elif form == "git URL":
            package = [f"git+{source.as_uri()}"]
        else:
            built = tmp_path_factory.mktemp("built")
            run(*UV, "build", *(["--wheel"] if form == "wheel" else []), "--out-dir", built, source)
            package = list(built.glob("*.whl"))
        run(*UV, "pip", "uninstall", "--python", environment, "pillars-warehouse")
        run(*UV, "pip", "install", "--python", environment, *package, "ipykernel", "jupysql")
        return environment / "bin"

    return in_form


@pytest.fixture(scope="module")
def refreshed_folder(install, tmp_path_factory):
    """Empty but for the home that an installed Pillars built in it."""
    folder = tmp_path_factory.mktemp("elsewhere")
    assert "llama2_70b_lora" in run(install("wheel from the sdist") / "pillars", "refresh", "--offline", cwd=folder)
    return folder


@pytest.mark.parametrize("form", ["wheel", "wheel from the sdist", "git URL", "editable"])
def test_the_command_and_the_api_work_in_any_folder(install, refreshed_folder, source, tmp_path, form):
    programs = install(form)
    shutil.copytree(refreshed_folder, write(tmp_path, STRAY_FILES), symlinks=True, dirs_exist_ok=True)
    for folder in (refreshed_folder, tmp_path):
        assert len(json.loads(run(programs / "pillars", "uplift", "b200", "h100", "--format", "json", cwd=folder))) == 9
        assert run(programs / "python", "-c", ASKING, cwd=folder).split() == ["9", "1"]
    package = Path(run(programs / "python", "-c", "import pillars; print(*pillars.__path__)", cwd=tmp_path).strip())
    assert package.is_relative_to(source if form == "editable" else programs.parent)
    tracked = git(source, "ls-files", "pillars", "pipelines", "models", "sql", "expectations").splitlines()
    assert [name for name in tracked if not (package / name.removeprefix("pillars/")).exists()] == []
    assert (package / "dagster.yaml").read_text() == (source / "dagster.yaml").read_text()


@pytest.mark.parametrize("form", ["wheel", "editable"])
def test_a_notebook_uses_it_beside_jupysql(install, refreshed_folder, source, tmp_path, form):
    enough_for_workers = {f"{result}/result_{n}.txt": run_log(result + n) for result in range(1, 81) for n in range(3)}
    cells = [
        "import pillars; connection = pillars.connect()",
        "%load_ext sql",
        "%sql connection",
        "found = %sql SELECT count(*) FROM rounds",
        "assert found[0][0] >= 13",
        ASKING,
        f"assert pillars.score({str(write(tmp_path / 'runs', enough_for_workers))!r}, runs=True).height == 240",
    ]
    settings = {"PILLARS_HOME": str(refreshed_folder / "pillars-data"), "HOME": str(tmp_path)}
    folder = source if form == "editable" else tmp_path
    printed = run(
        install(form) / "python",
        "-c",
        NOTEBOOK,
        *cells,
        cwd=folder,
        PLOOMBER_STATS_ENABLED="false",
        PLOOMBER_VERSION_CHECK_DISABLED="true",
        **settings,
    )
    assert "9 1" in printed


def test_mypy_sees_the_types_from_a_users_script(install, tmp_path):
    write(tmp_path, {"script.py": "import pillars\nreveal_type(pillars.uplift('b200', 'h100'))"})
    python = install("wheel") / "python"
    assert "DataFrame" in run(sys.executable, "-m", "mypy", "--python-executable", python, "script.py", cwd=tmp_path)


def test_a_duckdb_1_1_client_reads_every_table_and_comment(real_warehouse, tmp_path):
    script = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], read_only=True)\n"
        "tables = db.execute('SELECT table_name FROM duckdb_tables() WHERE comment IS NOT NULL').fetchall()\n"
        "print(duckdb.__version__, sum(len(db.execute(f'FROM {name}').fetchall()) for (name,) in tables))"
    )
    uv = [sys.executable, "-m", "uv", "run", "--no-project", "--isolated", "--python", sys.executable]
    command = [*uv, "--with", "duckdb==1.1.3", "python", "-c", script, real_warehouse.home / "current/warehouse.duckdb"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert output.split() == ["1.1.3", str(real_warehouse.sql("SELECT sum(estimated_size) FROM duckdb_tables()")[0][0])]
