import contextlib
import random
import shutil

import pytest

from pillars.base.settings import Settings
from pillars.pipelines.specs import reader
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.specs.figure_rows import raw_tables
from pillars.pipelines.specs.figures import Unreadable
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import bundled, digest
from tests.builders import small_round, write

H100 = "nvidia-h100-datasheet-sep24.pdf"
EPOCH = "epoch_ml_hardware.csv"


@pytest.fixture
def revise(home, held, tmp_path):
    """Offer a new edition; gives the figures that changed and the kinds of finding about it."""
    original, _ = held()

    def offer(content, name=H100):
        (tmp_path / name).write_bytes(content)
        update_sheets(Settings(home, sheets_mirror=str(tmp_path)), online=False)
        figures, findings = held()
        assert figures.keys() == original.keys()
        changed = {key[:2]: value for key, value in figures.items() if value != original[key]}
        return changed, {finding["kind"] for finding in findings if finding["source"] == name}

    return offer


@pytest.mark.parametrize("columns", [(0, 1), (1, 0)])
def test_changed_figure_is_read_in_either_order(revise, h100_pdf, columns):
    edition = h100_pdf({"BFLOAT16 Tensor Core*": ["2.1 petaFLOPS", "1,671 teraFLOPS"]}, columns)
    assert revise(edition) == ({("h100-sxm", "bf16_tflops"): 1050}, set())


def test_added_product_does_not_shift_columns(revise, h100_pdf):
    edition = h100_pdf(columns=(1, 0, 1), headings=("H100 SXM", "H100 NVL"))
    assert revise(edition.replace(b"(H100 NVL)", b"(H100 CNX)", 1)) == ({}, set())


def test_merged_cell_serves_both_products(revise, h100_pdf):
    assert revise(h100_pdf({"GPU Memory": ["94GB"]})) == ({("h100-sxm", "memory_gb"): 94}, set())


def test_empty_cell_does_not_take_its_neighbour(revise, h100_pdf):
    assert revise(h100_pdf({"GPU Memory": ["", "94GB"]})) == ({}, {"sheet_row_missing"})


def test_raised_footnote_digit_is_no_part_of_a_number(revise, h100_pdf):
    rows = {"FP8 Tensor Core*": None, "FP8 Tensor Core TFLOPS": ["2000/4000^2", "3341^2"]}
    edition = h100_pdf(rows, footnotes=["* With sparsity", "2. Using the sparsity feature"])
    assert revise(edition) == ({("h100-sxm", "fp8_tflops"): 2000}, set())


def test_product_that_left_keeps_its_figures_and_their_edition(revise, h100_pdf, home):
    edition = h100_pdf({"GPU Memory": ["96GB", "94GB"]}, columns=(0,))
    assert revise(edition) == ({("h100-sxm", "memory_gb"): 96}, {"product_left_sheet"})
    rows = raw_tables(home, home.user_specs)["raw_spec_figures"]
    hashes = {(row["accelerator"], row["source_sha256"]) for row in rows if row["source"] == H100}
    assert hashes == {("h100-sxm", digest(edition)), ("h100-nvl", bundled()[H100].sha256)}


@pytest.mark.parametrize(
    "rows",
    [
        {"FP8 Tensor Core*": None, "FP8 Tensor Core": ["3,958 teraFLOPS", "3,341 teraFLOPS"]},
        {"GPU Memory Bandwidth": ["3.35GB/s", "3.9GB/s"]},
        {"GPU Memory Bandwidth": ["3,35TB/s", "3,9TB/s"]},
        {"GPU Memory Bandwidth": ["3.35 furlongs", "3.9 furlongs"]},
        {"GPU Memory": ["640GB", "188GB"]},
        {"GPU Memory": ["80GB or 96GB", "94GB or 96GB"]},
        {"Memory size": ["96GB", "96GB"]},
        {"FP8 Tensor Core*": ["3 958 teraFLOPS", "1,000 | 4,000 TFLOPS"]},
        {"Interconnect": ["NVLink: 450GB/s", "NVLink: 300GB/s"]},
    ],
)
def test_one_doubtful_cell_keeps_the_whole_column(revise, h100_pdf, rows):
    edition = h100_pdf(rows | {"Max Thermal Design Power (TDP)": ["750W", "450W"]})
    assert revise(edition) == ({}, {"sheet_figure_doubted"})


def test_lost_footnote(revise, h100_pdf):
    assert revise(h100_pdf(footnotes=[])) == ({}, {"sheet_figure_doubted"})


def test_sheet_is_parsed_once(revise, h100_pdf, held, monkeypatch):
    revise(h100_pdf({"GPU Memory": ["96GB", "94GB"]}))
    monkeypatch.delattr(reader, "read_sheet")
    assert held()[0]["h100-sxm", "memory_gb", H100] == 96


def test_epoch_revision(revise):
    changed, kinds = revise(b"Hardware name,TDP (W),Memory (bytes)\nGoogle TPU v2,300,1.6e10\n", EPOCH)
    assert changed == {("tpu-v2", "tdp_w"): 300}
    assert kinds == {"product_left_sheet", "sheet_row_missing"}
    assert "sheet_damaged" in revise(b"Hardware name,TDP (W),Memory (bytes)\nGoogle TPU v2,3", EPOCH)[1]


def test_corrupted_bytes_raise_nothing_unexpected(h100_pdf):
    chance, whole, read = random.Random(1), h100_pdf(), 0
    for _ in range(60):
        content = bytearray(whole)
        for _ in range(6):
            content[chance.randrange(len(content))] = chance.randrange(256)
        with contextlib.suppress(Unreadable):
            read += bool(reader.read_sheet(bytes(content), sheets()[H100]).figures)
    assert read > 10


@pytest.mark.usefixtures("own_snapshot")
def test_a_revised_figure_is_listed_in_changes_and_outlives_the_cache(pillars, github, h100_pdf, tmp_path, monkeypatch):
    github.push("v4.1", small_round())
    pillars("refresh", "--rounds", "v4.1")
    revised = h100_pdf({"GPU Memory Bandwidth": ["3.5TB/s", "3.9TB/s"]})
    monkeypatch.setenv("PILLARS_SHEETS_MIRROR", str(write(tmp_path / "mirror", {H100: revised})))
    pillars("refresh", "--rounds", "v4.1")
    altered = "SELECT row_key, old_value, new_value FROM changes WHERE column_name = 'memory_bandwidth_gb_s'"
    assert pillars.sql(altered) == [("h100-sxm", "3350", "3500")]
    shutil.rmtree(pillars.home / "cache")
    pillars("refresh", "--offline", "--force")
    assert pillars.sql("SELECT memory_bandwidth_gb_s FROM accelerators WHERE accelerator = 'h100-sxm'") == [(3500,)]
