import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pillars as pillars_package
from pillars.cli.main import _COMMANDS


def test_sql_reads_an_argument_a_file_or_standard_input(real_warehouse, tmp_path):
    query = "-- rounds\nSELECT count(*) AS n FROM rounds;"
    (file := tmp_path / "query.sql").write_text(query, encoding="utf-8-sig")
    ways = [(["--", query], b""), (["--file", file], b""), ([file], b""), ([], query.encode()), (["-"], query.encode())]
    assert {real_warehouse("sql", "--format", "csv", *how, stdin=fed).out for how, fed in ways} == {"n\n13\n"}


def test_sql_lists_tables_and_columns(real_warehouse):
    assert "uplifts" in [row["table"] for row in real_warehouse.rows("sql", "--tables")]
    assert real_warehouse.rows("sql", "--columns", "Results")[0]["column"] == "result_id"


def test_sql_keeps_every_column_and_type(real_warehouse):
    [row] = real_warehouse.rows(
        "sql", "SELECT 1 AS a, 2 AS a, DATE '2025-01-02' AS day, 1.5 AS exact, 1 / 0 AS endless"
    )
    assert list(row.values()) == [1, 2, "2025-01-02", 1.5, None]
    assert real_warehouse("sql", "SELECT 1 AS a WHERE false", "--format", "csv").out == "a\n"
    assert real_warehouse.sql("SELECT round FROM rounds ORDER BY round_order DESC")[0] == ("v5.1",)
    assert "result_id" in real_warehouse("sql", "DESCRIBE results").out


def test_uplift_options_narrow_the_choice(real_warehouse):
    rows = real_warehouse.rows("uplift", "B200", "H100", "--round", "4.1")
    assert ({row["round"] for row in rows}, len(rows)) == ({"v4.1"}, 7)
    [larger] = real_warehouse.rows("uplift", "b200", "h100", "--benchmark", "lora", "--count", "128")
    assert (larger["round"], larger["subject_count"]) == ("v5.1", 128)
    [exact] = real_warehouse.rows("uplift", "gb200", "h100", "--benchmark", "lora", "--count", "64")
    assert (exact["subject_count"], exact["baseline_count"]) == (64, 64)
    assert "DO NOT QUOTE" in real_warehouse("uplift", "h200", "mi300x", "--benchmark", "bert").out


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["uplift", "b2000", "h100"], 2, "b200"),
        (["uplift", "b200", "a100"], 2, "a100-sxm-80gb"),
        (["uplift", "b200", "h100", "--round", "4.2"], 2, "v4.1"),
        (["uplift", "b200", "h100", "--submitter", "nvidea"], 2, "NVIDIA"),
        (["uplift", "b200", "h100", "--benchmark", "retinanett"], 2, "retinanet"),
        (["uplift", "b200", "h100", "--round", "3.0"], 1, "They met in v4.1"),
        (["uplift", "gb300", "a100-sxm-40gb"], 1, "pillars predict"),
        (["uplift", "b200", "a100-sxm-40gb", "--round", "4.1"], 1, "never met in one round"),
        (["uplift", "b200", "hopper"], 2, "b200 h100-sxm; b200 h200-sxm; blackwell hopper"),
        (["uplift", "blackwel", "hopper"], 2, "Blackwell"),
        (["uplift", "hopper", "Hopper"], 2, "Both names mean Hopper"),
        (["uplift", "rubin", "hopper"], 1, "No Rubin chip"),
        (["explain", "blackwell", "hopper", "--submitter", "nvidia"], 2, "b200 h100-sxm"),
        (["cite", "4.1-0083"], 2, "4.1-0082"),
        (["sql", "FROM result"], 1, "results"),
        (["refersh"], 2, "refresh"),
        (["refresh", "--offline", "--rounds", "v4.2"], 2, "v4.1"),
        (["refresh", "--source", "nowhere"], 2, "not a folder"),
    ],
)
def test_a_mistake_gets_advice(real_warehouse, arguments, status, advice):
    done = real_warehouse(*arguments, status=status)
    assert (done.out, advice in done.err) == ("", True)


def test_uplift_points_from_an_unsound_row_to_sound_ones(real_warehouse):
    done = real_warehouse("uplift", "h100", "a100-sxm-80gb", "--round", "3.0", "--count", 4)
    assert "For retinanet, quote 2.16" in done.err


@pytest.mark.parametrize("options", [["--count", 8], ["--submitter", "nvidia"]])
def test_explain_gives_stored_and_fresh_causes_the_same_columns(real_warehouse, options):
    assert len({frozenset(row) for row in real_warehouse.rows("explain", "gb200", "h100", *options)}) == 1


def test_queries_before_the_first_refresh_say_what_to_do(pillars):
    assert "pillars refresh --offline" in pillars("status", status=1).err


def test_help_lists_every_command_without_the_heavy_imports():
    script = "import sys; from pillars.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True).stdout
    assert set(_COMMANDS) <= set(output.split())
    assert {"dagster", "great_expectations", "pandas", "scipy"}.isdisjoint(output.split())


def test_a_fit_is_not_used_with_another_equation(real_warehouse, tmp_path):
    """As after an upgrade that changes one constant, and not the version."""
    shutil.copytree(Path(pillars_package.__file__).parent, tmp_path / "pillars", ignore=shutil.ignore_patterns("*.gz"))
    command = [sys.executable, "-c", "from pillars.cli.main import main; main()", "plan", "--parameters", "8B"]
    settings = {"cwd": tmp_path, "env": os.environ | {"PILLARS_HOME": str(real_warehouse.home)}, "capture_output": True}
    assert subprocess.run([*command, "--on", "b200:8"], **settings).returncode == 0
    with (tmp_path / "pillars/models/equation/loads.py").open("a") as equation:
        equation.write("_LAUNCH_SECONDS = 1e-3\n")
    stopped = subprocess.run([*command, "--on", "b200:8"], **settings)
    assert (stopped.returncode, b"pillars refresh --offline" in stopped.stderr) == (1, True)


def test_windows_gets_one_line_that_points_to_wsl():
    script = "import sys; sys.platform = 'win32'; from pillars.cli.main import main"
    [line] = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.splitlines()
    assert "WSL" in line
