"""A round in the layout of MLCommons' table."""

import csv
import errno
import io
from unittest import mock

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from pillars.base.errors import PillarsError
from pillars.exports.round_files import as_csv, as_workbook
from pillars.exports.round_table import Time, round_table
from pillars.pipelines.official.export import read_export

STATUS = "Times Computed By Pillars"


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def lines():
    release = duckdb.connect().execute("""
        CREATE TABLE rounds AS SELECT 'v4.1' AS round, 401 AS round_order, 'abcdef01' AS commit,
            DATE '2024-12-11' AS committed_on, DATE '2026-03-01' AS retrieved_on;
        CREATE TABLE sources AS SELECT 'v4.1' AS source, 'round' AS kind, 'local' AS origin;
        CREATE TABLE benchmarks AS FROM (VALUES ('bert', 'BERT'), ('gpt3', 'GPT-3')) AS t(benchmark, name);
        CREATE TABLE results AS
            SELECT *, system || benchmark || folder AS result_id, system AS system_id, 'v4.1' AS round,
                'Acme' AS submitter, 16 AS accelerator_count, 2 AS node_count, 'NeMo' AS framework,
                'logs are lacking' AS score_reason, NULL AS resubmission_of,
                minutes = published AS is_as_published, NULL AS published_difference_reason
            FROM (VALUES
                ('a', 'bert', 1, 'open', 'available', NULL, 1.0, NULL),
                ('b', 'bert', 1, 'closed', 'preview', NULL, 2.0, NULL),
                ('b', 'bert', 2, 'closed', 'preview', NULL, 3.0, NULL),
                ('b', 'gpt3', 1, 'closed', 'preview', NULL, NULL, NULL),
                ('c', 'bert', 1, 'closed', 'available', '4.1-0002', 4.0, 4.0),
                ('c', 'gpt3', 1, 'closed', 'available', '4.1-0002', 5.0, 5.5),
                ('d', 'bert', 1, 'closed', 'available', '4.1-0001', 6.0, 6.0),
                ('d', 'gpt3', 1, 'closed', 'available', NULL, 7.0, NULL)
            ) AS t(system, benchmark, folder, division, availability, public_id, minutes, published);
        ALTER TABLE results ADD time_to_train_minutes DOUBLE;
        ALTER TABLE results ADD published_minutes DOUBLE;
        UPDATE results SET time_to_train_minutes = minutes, published_minutes = published;
        CREATE TABLE systems AS SELECT DISTINCT system_id, NULL::TEXT AS system_name, 'X1' AS submitted_accelerator,
            'CPU' AS host_processor FROM results;
    """)
    return round_table(release, "v4.1")


def test_a_row_holds_only_the_times_that_its_id_is_known_to_cover(lines):
    headings = ("Public ID", "Division", "Availability", "System Name", "BERT (minutes)", "GPT-3 (minutes)", STATUS)
    written = csv_rows(as_csv(lines))
    assert [tuple(row[heading] for heading in headings) for row in written] == [
        ("4.1-0001", "Closed", "Available", "d", "6.0", "", "As published by MLCommons"),
        ("4.1-0002", "Closed", "Available", "c", "4.0", "5.0", "Unverified: GPT-3"),
        ("", "Closed", "Available", "d", "", "7.0", "Unverified"),
        ("", "Closed", "Preview", "b", "2.0", "", "Unverified"),
        ("", "Closed", "Preview", "b", "3.0", "", "Unverified"),
        ("", "Open", "Available", "a", "1.0", "", "Unverified"),
    ]
    assert written[1]["Notes"] == "GPT-3: MLCommons published 5.500 minutes."
    assert written[3]["Notes"] == "GPT-3: no time, since logs are lacking."
    assert ["not verified" in row["Footnote"] for row in written] == [False] + [True] * 5
    assert {row["Accelerators Per Node"] for row in written} == {"8"}


def test_a_workbook_has_a_tab_for_each_division_and_marks_each_unverified_time(lines):
    book = load_workbook(io.BytesIO(as_workbook(lines)))
    assert [(tab.title, tab.max_row) for tab in book] == [("Closed", 6), ("Open", 2)]
    times = [cell for top, cell in zip(book["Closed"][1], book["Closed"][3], strict=True) if "minutes" in top.value]
    assert [(cell.value, "unverified" in cell.number_format) for cell in times] == [(4, False), (5, True)]


def written_name(name):
    line = {"Division": "Closed", "Availability": "Preview", "Name": name}
    return load_workbook(io.BytesIO(as_workbook([line]))).active["C2"], csv_rows(as_csv([line]))[0]["Name"]


@pytest.mark.parametrize(
    ("name", "in_workbook", "in_csv"),
    [
        ("=1+1", "=1+1", "'=1+1"),
        ("@SUM(A1)", "@SUM(A1)", "'@SUM(A1)"),
        ("#N/A", "#N/A", "#N/A"),
        ("0012", "0012", "0012"),
        ('a,"b"\nc', 'a,"b"\nc', 'a,"b"\nc'),
        ("a\x00\x1b\uffff", "a\ufffd\ufffd\ufffd", "a\ufffd\ufffd\uffff"),
    ],
)
def test_submitted_text_stays_text(name, in_workbook, in_csv):
    cell, field = written_name(name)
    assert (cell.value, cell.data_type, field) == (in_workbook, "s", in_csv)


@given(st.text(st.characters(), min_size=1, max_size=8))
def test_any_text_gives_a_workbook_that_opens(name):
    cell, field = written_name(f"={name}")
    assert (cell.data_type, len(cell.value), field[:2]) == ("s", len(name) + 1, "'=")


def test_text_too_long_for_a_cell_is_refused_and_not_cut():
    with pytest.raises(PillarsError, match="32,767 characters"):
        as_workbook([{"Division": "Closed", "Availability": "x" * 32_768, "Time": Time(1, False)}])


@pytest.mark.parametrize("name", ["round.xlsx", "round.CSV"])
def test_an_export_cannot_verify_its_own_times(real_warehouse, pillars, tmp_path, name):
    assert "153 times (153 unverified)" in real_warehouse("export", "round", "4.1", "--output", tmp_path / name).err
    assert "its times are computed" in pillars("import-official", tmp_path / name, status=1).err
    assert not (pillars.home / "imports").exists()


@pytest.mark.parametrize(
    ("round_name", "output", "advice"),
    [
        ("v4.1", "round.xls", ".xlsx or .csv"),
        ("v4.1", "nowhere/round.csv", "there is no folder"),
        ("v9.9", "round.csv", "no results of v9.9. Its rounds are v0.5, v0.6"),
    ],
)
def test_a_wrong_request_writes_nothing(real_warehouse, tmp_path, round_name, output, advice):
    assert advice in real_warehouse("export", "round", round_name, "--output", tmp_path / output, status=2).err
    assert list(tmp_path.iterdir()) == []


def test_a_release_is_not_written_into(real_warehouse):
    output = real_warehouse.home / "current" / "csv" / "round.csv"
    assert "never changes" in real_warehouse("export", "round", "v4.1", "--output", output, status=2).err


def test_a_full_disk_leaves_the_old_file_alone(real_warehouse, tmp_path):
    (output := tmp_path / "round.csv").write_text("old")
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert f"{output}: No space" in real_warehouse("export", "round", "v4.1", "--output", output, status=1).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("round_name", "others"), [("v3.0", 0), ("v4.0", 4)])
def test_an_export_agrees_with_the_published_table(real_warehouse, shared_data, tmp_path, round_name, others):
    real_warehouse("export", "round", round_name, "--output", tmp_path / "round.csv")
    exported = csv_rows((tmp_path / "round.csv").read_bytes())
    names = dict(real_warehouse.sql("SELECT benchmark, name FROM benchmarks"))
    noted = 0
    for entry in read_export(shared_data / "reference" / f"official_table_{round_name}.xlsx", print):
        name = names[entry.benchmark]
        # The published table gives 3.0-2004 to two systems.
        [row] = [r for r in exported if (r["Public ID"], r["System Name"]) == (entry.public_id, entry.system_name)]
        if f"{name}: MLCommons published {entry.minutes:.3f}" in row["Notes"]:
            noted += 1
        else:
            assert float(row[f"{name} (minutes)"]) == pytest.approx(entry.minutes, rel=1e-6)
    assert noted == others
