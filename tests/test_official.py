import csv

import openpyxl
import pytest

from pillars.base.citation import footnote
from pillars.base.database import open_release, rows
from pillars.base.errors import PillarsError
from pillars.base.home import Home
from pillars.pipelines.official.export import read_export
from pillars.pipelines.official.imports import RESULTS_QUERY, keep_export, official_tables
from pillars.pipelines.official.matching import reconcile
from tests.builders import result_files, write

HEADER = ["Public ID", "Organization", "System Name", "Total Accelerators"]
# As the dashboard saves it: titles, three rows a system, and blanks under merged cells.
CROSSTAB = [
    ["", "", "", "", "", "Training", ""],
    ["", "", "", "", "", "GPT3", "ssd"],
    [*HEADER, "", "Latency (In minutes)", "Latency (In minutes)"],
    ["4.1-0007", "Acme", "Box", "1,024", "Accelerators Per Node", "8", "8"],
    ["", "", "", "", "Avg. Result at System Name", "10.25", "1,200.5"],
    ["", "", "", "", "Number Of Nodes", "128", "128"],
]
WIDE = [["MLPerf Training"], [], [*HEADER, "gpt3", "RetinaNet"], ["4.1-0007", "Acme", "Box", "1024", "10,25", "1200,5"]]
LONG = [
    [
        "public id",
        "ORGANIZATION",
        "System Name (click + for details)",
        "# of Accelerators",
        "Model MLC",
        "Units",
        "Avg. Result",
    ],
    ["4.1-0007", "Acme", "Box", "1024", "gpt3", "Latency (In minutes)", "10.25"],
    ["4.1-0007", "Acme", "Box", "1024", "gpt3", "kJ", "999"],
    ["4.1-0007", "Acme", "Box", "1024", "ssd", "Latency (In minutes)", "1200.5"],
]


def saved(folder, grid, form="utf-8"):
    path = folder / ("table.xlsx" if form == "xlsx" else "table.csv")
    if form == "xlsx":
        workbook = openpyxl.Workbook()
        for row in grid:
            workbook.active.append(row)
        workbook.save(path)
    else:
        with path.open("w", encoding=form, newline="") as file:
            csv.writer(file, delimiter="\t" if form == "utf-16" else ",").writerows(grid)
    return path


@pytest.mark.parametrize("form", ["utf-8", "utf-16", "xlsx"])
@pytest.mark.parametrize("grid", [CROSSTAB, CROSSTAB + CROSSTAB[:3], WIDE, [*WIDE, ["Total", "", "", "", "9,5"]], LONG])
def test_every_layout_gives_the_same_entries(tmp_path, grid, form):
    entries = read_export(saved(tmp_path, grid, form), print)
    assert [(e.public_id, e.benchmark, e.minutes, e.accelerator_count) for e in entries] == [
        ("4.1-0007", "gpt3", 10.25, 1024),
        ("4.1-0007", "retinanet", 1200.5, 1024),
    ]


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ([["a", "b"], ["1", "2"]], "no column named Public ID"),
        ([["Inference"], *WIDE], "MLPerf Inference"),
        ([*WIDE[:3], ["seven", "Acme", "Box", "8", "10.5"]], "line 4: 'seven' is not a Public ID"),
        ([*WIDE[:3], ["4.1-0007", "Acme", "Box", "8", "fast"]], "line 4: the time of gpt3 is 'fast'"),
        ([*WIDE, ["4.1-0007", "Acme", "Box", "8", "11,5"]], "two times for one entry"),
    ],
)
def test_a_bad_export_names_its_cause(tmp_path, grid, cause):
    with pytest.raises(PillarsError, match=cause):
        read_export(saved(tmp_path, grid), print)


def test_ids_are_attached_only_where_sure_and_differences_go_both_ways(pillars, tmp_path):
    files = result_files(10, system="one", system_name="One") | result_files(20, system="two", system_name="Two")
    files |= result_files(30, system="twin-a", system_name="Twin") | result_files(
        30, system="twin-b", system_name="Twin"
    )
    write(tmp_path / "source/training_results_v4.1", files)
    published = [("1", "One", "10.00"), ("2", "Two", "20.5"), ("3", "Twin", "30"), ("4", "Absent", "40")]
    grid = [[*HEADER, "gpt3"], *([f"4.1-000{n}", "ACME", name, "8", minutes] for n, name, minutes in published)]
    pillars("import-official", export := saved(tmp_path, grid))
    export.unlink()
    write(pillars.home / "imports", {"junk.csv": "a,b\n"})
    pillars("refresh", "--source", tmp_path / "source")

    assert pillars.sql(
        "SELECT system, public_id, published_minutes, time_to_train_minutes FROM results ORDER BY 1"
    ) == [
        ("one", "4.1-0001", 10, 10),
        ("twin-a", None, None, 30),
        ("twin-b", None, None, 30),
        ("two", "4.1-0002", 20.5, 20),
    ]
    outcomes = pillars.sql("SELECT outcome, count(*) FROM official_differences GROUP BY 1")
    assert dict(outcomes) == {"time_differs": 1, "unsure": 1, "only_published": 1, "only_computed": 2}
    assert pillars.sql("SELECT path FROM findings WHERE kind = 'unreadable_import'") == [("imports/junk.csv",)]
    assert "Result verified by MLCommons" in pillars("cite", "4.1-0001").out
    assert "not verified" in pillars("cite", "4.1-0002").out


def test_a_total_count_is_not_taken_for_chips_per_node(tmp_path):
    entries = read_export(saved(tmp_path, [[*HEADER, "gpt3"], ["4.1-0001", "Acme", "Box", "8", "5.21"]]), print)
    names = {
        "result_id": "big",
        "round": "v4.1",
        "benchmark": "gpt3",
        "submitter": "Acme",
        "system": "n8",
        "system_name": "Box",
    }
    larger = names | {"accelerator_count": 64, "node_count": 8, "time_to_train_minutes": 0.9}
    assert [row["outcome"] for row in reconcile(entries, [larger])] == ["only_published", "only_computed"]


def test_the_v3_0_workbook_gives_every_id_and_count(real_warehouse, shared_data):
    entries = read_export(shared_data / "reference/official_table_v3.0.xlsx", print)
    with open_release(real_warehouse.home / "current") as connection:
        compared = reconcile(entries, rows(connection, RESULTS_QUERY.format(results="results", systems="systems")))
    matched = [row for row in compared if row["outcome"] == "matched"]
    with (shared_data / "reference/official_v3.0.csv").open() as file:
        expected = {
            "v3.0/{submitter}/{system}/{benchmark_folder}".format(**r): r["public_id"] for r in csv.DictReader(file)
        }
    assert {row["result_id"]: row["public_id"] for row in matched} == expected
    assert all(row["published_accelerator_count"] in (row["accelerator_count"] or None, 0) for row in matched)


def test_three_decimals_after_a_point_in_a_comma_separated_file(tmp_path):
    grid = [[*HEADER, "gpt3"], ["4.1-0001", "Acme", "Box", "8", "12.345"]]
    assert [entry.minutes for entry in read_export(saved(tmp_path, grid), print)] == [12.345]


def test_a_time_split_by_a_decimal_comma_is_refused(tmp_path):
    with pytest.raises(PillarsError, match=r"line 2: .*decimal comma"):
        read_export(saved(tmp_path, [[*HEADER, "gpt3"], ["4.1-0001", "Acme", "Box", "8", "12", "34"]]), print)


def after_imports(tmp_path, monkeypatch, bundled, imports):
    """Each import is written like "a1 b2": system a has ID 1, and b has 2. A capital has a corrected time."""
    minutes = {"a": 10.5, "b": 20.5, "c": 30.5}
    shared = {"round": "v4.1", "benchmark": "gpt3", "submitter": "Acme", "accelerator_count": 8, "node_count": 1}
    results = [
        shared | {"result_id": name, "system": name, "system_name": name, "time_to_train_minutes": minutes[name]}
        for name in "ab"
    ]
    listed = "".join(f"{name},4.1-000{number},\n" for name, number in bundled.split())
    (tmp_path / "ids.csv").write_text(f"result_id,public_id,published_minutes\n{listed}")
    monkeypatch.setattr("pillars.pipelines.official.imports.BUNDLED_IDS", tmp_path / "ids.csv")
    home = Home(tmp_path / "home")
    for text in imports:
        body = [[f"4.1-000{n}", "Acme", name, 8, minutes[name.lower()] + name.isupper()] for name, n in text.split()]
        keep_export(home, saved(tmp_path, [[*HEADER, "gpt3"], *body]))
    return official_tables(home, results)


@pytest.mark.parametrize(
    ("bundled", "imports", "expected"),
    [
        ("", ["a1 b2", "a3"], "a3 b2"),
        ("", ["a1 b2", "a2 b1"], "a2 b1"),
        ("", ["a1 b2", "a2"], "a2"),
        ("", ["a1", "a2", "b1", "a3"], "a3 b1"),
        ("", ["a1", "a2", "a1"], "a1"),
        ("", ["A1", "a2"], "a2"),
        ("a1 b2", ["a3"], "a3 b2"),
        ("a1 b2", ["a2"], "a2"),
        ("a1 b2", ["c2"], "a1"),
        ("a1 b2", ["a2 b1"], "a2 b1"),
    ],
)
def test_a_later_id_replaces_an_earlier_one(tmp_path, monkeypatch, bundled, imports, expected):
    ids = after_imports(tmp_path, monkeypatch, bundled, imports)["raw_public_ids"]
    assert sorted(row["result_id"] + row["public_id"][-1] for row in ids) == expected.split()


def test_a_renumbered_entry_with_no_result_is_listed_once(tmp_path, monkeypatch):
    differences = after_imports(tmp_path, monkeypatch, "", ["a1 b2 c3", "c4"])["official_differences"]
    assert [(row["outcome"], row["public_id"]) for row in differences] == [("only_published", "4.1-0004")]


@pytest.mark.parametrize(
    ("printed", "minutes", "agrees"),
    [("10.5", 10.54, True), ("10.55", 10.54, False), ("10.5412", 10.54, False), ("200.01", 200, False)],
)
def test_one_rounding_decides_the_difference_the_column_and_the_footnote(tmp_path, printed, minutes, agrees):
    names = ("result_id", "submitter", "system", "system_name", "benchmark_name", "source_url", "retrieved_on")
    result = dict.fromkeys(names, "Acme") | dict.fromkeys(("chip", "availability", "division", "node_count", "commit"))
    result |= {"round": "v4.1", "benchmark": "gpt3", "accelerator_count": 8, "time_to_train_minutes": minutes}
    home = Home(tmp_path / "home")
    keep_export(home, saved(tmp_path, [[*HEADER, "gpt3"], ["4.1-0001", "Acme", "Acme", "8", printed]]))
    tables = official_tables(home, [result])
    [identified] = tables["raw_public_ids"]
    assert identified["is_as_published"] is agrees
    assert [row["outcome"] for row in tables["official_differences"]] == ([] if agrees else ["time_differs"])
    assert ("Result verified" in footnote(result | identified)) is agrees
