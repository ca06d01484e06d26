"""`import pillars` answers as the commands do."""

import gc
import inspect
import os
import shutil
import subprocess
import sys
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import duckdb
import numpy as np
import polars as pl
import pytest

import pillars as api
from tests.builders import result_files, run_log, write

PAIR = ("b200", "h100")
H100 = {"accelerator": "h100", "benchmark": "gpt3"}
FILES = {
    "prices.csv": "accelerator,price_per_hour\nh100,2.5\nb200,5\nabacus,1\n",
    "asked.csv": "accelerator,benchmark,count,owner\n" + "abacus,gpt3,8,me\n" * 150 + "h100,gpt3,512,me\n",
    "few/result_0.txt": run_log(10),
    "few/notes.txt": "no log",
}


@pytest.fixture
def command(real_warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, FILES))
    write(tmp_path / "runs", result_files(10))
    return real_warehouse


def as_arguments(options):
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            value = [f"{figure}={number}" for figure, number in value.items()]
        for one in value if isinstance(value, list) else [value]:
            yield flag if one is True else f"{flag}={one}"


@pytest.mark.filterwarnings("ignore::pillars.PillarsWarning")
@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("uplift", PAIR, {}),
        ("uplift", PAIR, {"round": "v4.1", "submitter": "nvidia", "benchmark": "bert", "count": 8}),
        ("uplift", ("blackwell", "hopper"), {}),
        ("explain", ("blackwell", "hopper"), {"count": 8}),
        ("explain", PAIR, {}),
        ("explain", PAIR, {"round": "v4.1", "submitter": "nvidia"}),
        ("predict", (), H100 | {"accelerator": ["h800", "b200"], "count": [1, 2048], "against": "h100"}),
        ("predict", (), H100 | {"count": 1}),
        ("predict", (), H100 | {"count": 512, "set": {"memory_gb": 192}, "precision": "bf16", "round": "v4.0"}),
        ("predict", (), H100 | {"match": "b200:512"}),
        ("predict", (), H100 | {"within": 60}),
        ("predict", (), {"input": "asked.csv"}),
        ("recommend", (), {"workload": "fine-tuning", "prices": "prices.csv", "by_cost": True, "top": 5}),
        ("recommend", (), {"workload": "hpc"}),
        ("score", ("runs",), {"round": "v4.1", "accelerator": "h100", "count": 512}),
        ("score", ("few",), {"accelerator": "h100", "count": 3}),
        ("score", ("runs",), {"runs": True}),
    ],
)
def test_a_frame_is_the_commands_json_with_every_column_typed(command, name, arguments, options):
    frame = getattr(api, name)(*arguments, **options, home=command.home)
    rows = command.rows(name, *arguments, *as_arguments(options))
    assert frame.columns == list(rows[0])
    assert frame.cast({pl.Date: pl.String}).to_dicts() == rows
    assert pl.Null not in frame.dtypes


@pytest.mark.parametrize("name", ["uplift", "explain", "predict", "recommend", "score"])
def test_every_option_is_a_keyword(name):
    options = {
        each.opts[0].lstrip("-").replace("-", "_") for each in import_module(f"pillars.cli.{name}").command.params
    }
    assert set(inspect.signature(getattr(api, name)).parameters) == options - {"format"} | {"home"}


def test_an_empty_answer_keeps_its_columns_and_types(command):
    empty = api.recommend("fine-tuning", count=7, measured_only=True, home=command.home)
    assert empty.is_empty()
    assert empty.schema == api.recommend("fine-tuning", home=command.home).schema


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("uplift", PAIR, {"count": 0}),
        ("explain", ("b200", "abacus"), {}),
        ("predict", (), H100 | {"count": 1_000_001}),
        ("predict", (), H100 | {"within": -1}),
        ("predict", (), H100 | {"match": "h100:many"}),
        ("predict", (), H100 | {"count": 8, "set": {"memory_gb": -1}}),
        ("recommend", (), {"workload": "fine-tuning", "top": 0}),
        ("score", ("runs",), {"count": 8}),
    ],
)
def test_a_wrong_option_gets_the_commands_error(command, name, arguments, options):
    with pytest.raises(api.UsageError) as raised:
        getattr(api, name)(*arguments, **options, home=command.home)
    assert command(name, *arguments, *as_arguments(options), status=2).err == f"Error: {raised.value}\n"


@pytest.mark.parametrize(
    "wrong", [{"count": True}, {"count": 8.5}, {"count": "8"}, {"round": 4.1}, {"set": "memory_gb=8"}, {"home": 1}]
)
def test_a_value_of_the_wrong_type_is_refused(wrong):
    with pytest.raises(api.UsageError, match=f"{next(iter(wrong))} takes"):
        api.predict(**H100 | {"count": 8} | wrong)


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such a name")
def test_a_log_whose_name_is_not_utf8_is_scored(pillars, tmp_path):
    folder = write(tmp_path / "runs", {os.fsdecode(b"caf\xe9.log"): run_log(10)})
    assert api.score(folder, runs=True).select("file", "minutes").rows() == [("caf?.log", 10)]
    assert pillars.rows("score", folder, "--runs")[0]["file"] == "caf?.log"


def test_counts_may_come_from_an_array(command):
    assert api.predict(**H100, count=np.array([512, 1024]), home=command.home)["count"].to_list() == [512, 1024]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("recommend", {"workload": "fine-tuning", "prices": "prices.csv"}, ["abacus"]),
        ("predict", {"input": "asked.csv"}, ["ignored the columns owner", "150 of 151 rows have no answer"]),
        ("score", {"path": "few"}, ["notes.txt"]),
        ("predict", H100 | {"count": 512}, []),
    ],
)
def test_what_bears_on_the_numbers_is_a_warning_at_the_callers_line(command, capsys, name, options, expected):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        getattr(api, name)(**options, home=command.home)
    for warning, part in zip(caught, expected, strict=True):
        assert part in str(warning.message)
        assert (warning.category, warning.filename) == (api.PillarsWarning, __file__)
    assert capsys.readouterr() == ("", "")


def test_the_next_release_is_seen_and_the_last_is_let_go(command, tmp_path):
    home = tmp_path / "home"
    for name in ("first", "second"):
        (home / name).mkdir(parents=True)
        for file in ("warehouse.duckdb", "manifest.json"):
            shutil.copyfile(command.home / "current" / file, home / name / file)
    with duckdb.connect(home / "second/warehouse.duckdb") as connection:
        connection.execute("UPDATE uplift_evidence SET uplift = 9")
    (home / "current").symlink_to("first")
    api.predict(**H100, count=512, home=home)
    assert api.uplift(*PAIR, home=home)["uplift"].max() < 9
    (home / "current").unlink()
    (home / "current").symlink_to("second")
    assert api.uplift(*PAIR, home=home)["uplift"].min() == 9
    duckdb.connect(home / "first/warehouse.duckdb").close()  # a reader that was left would block this writer


def test_names_keep_no_connection_alive(command):
    from pillars.base.catalog.release_names import Names

    connection = api.connect(command.home)
    assert Names(connection).accelerator("h100") == "h100-sxm"
    reference = weakref.ref(connection)
    del connection
    gc.collect()
    assert reference() is None


def test_a_users_connections_are_their_own(command):
    expected = api.uplift(*PAIR, home=command.home)
    file = (command.home / "current/warehouse.duckdb").resolve()
    with api.connect(command.home) as connection, duckdb.connect(file, read_only=True):
        connection.execute("SET default_order = 'desc'")
        assert api.uplift(*PAIR, home=command.home).equals(expected)
        with pytest.raises(duckdb.Error, match="read-only"):
            connection.execute("DELETE FROM results")
    assert api.uplift(*PAIR, home=command.home).equals(expected)


def test_threads_get_their_own_answers(command):
    asked = ["bert", "gpt3"] * 8
    with ThreadPoolExecutor(4) as pool:
        frames = pool.map(lambda name: api.uplift(*PAIR, benchmark=name, home=command.home), asked)
        assert [frame["benchmark"].item() for frame in frames] == asked


def test_with_no_release_the_error_says_what_to_do(tmp_path):
    with pytest.raises(api.PillarsError, match="pillars refresh"):
        api.connect(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        ((), {"duckdb", "numpy", "click"}),
        (("score", "runs"), {"duckdb"}),
        (("uplift", *PAIR), {"numpy"}),
        (("explain", *PAIR), set()),
        (("predict", *as_arguments(H100), "--count=512"), set()),
        (("recommend", "--workload=fine-tuning"), set()),
    ],
)
def test_nothing_heavy_is_imported_without_need(command, arguments, unneeded):
    start = "from pillars.cli.main import main; main()" if arguments else "import pillars"
    script = f"import sys\ntry: {start}\nfinally: print(*sys.modules)"
    environment = os.environ | {"PILLARS_HOME": str(command.home)}
    modules = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True, env=environment).split()
    assert (unneeded | {"polars", "pandas", "dagster", "great_expectations"}) & set(modules) == set()
