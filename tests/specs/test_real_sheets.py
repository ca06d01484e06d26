import csv

import msgspec
import pytest

from pillars.base.errors import PillarsError
from pillars.base.settings import Settings
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.specs.figure_rows import raw_tables, write_bundle
from pillars.pipelines.specs.reader import read_sheet
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import BUNDLE, bundled

OUR_NAMES = {
    "fp16_bf16_tflops": "bf16_tflops",
    "memory_bw_gbs": "memory_bandwidth_gb_s",
    "scaleup_bw_gbs": "scale_up_bandwidth_gb_s",
    "scaleup_domain": "scale_up_domain",
}


@pytest.fixture
def facts(shared_data):
    with (shared_data / "reference/accelerator_facts.csv").open() as file:
        return [row | {"field": OUR_NAMES.get(row["field"], row["field"])} for row in csv.DictReader(file)]


def test_bundle_equals_a_fresh_parse(shared_data, tmp_path):
    write_bundle(shared_data / "sheets", tmp_path / "bundle.json")
    assert (tmp_path / "bundle.json").read_text() == BUNDLE.read_text()


def test_bundle_needs_every_sheet(tmp_path):
    with pytest.raises(PillarsError, match="Cannot bundle"):
        write_bundle(tmp_path, tmp_path / "bundle.json")
    assert not (tmp_path / "bundle.json").exists()


def test_parsed_figures_match_the_reference(facts):
    parsed = {(f"sheets/{name}", f.accelerator, f.field): f.value for name in sheets() for f in bundled()[name].figures}
    on_sheets = {(f["source"], f["accelerator"], f["field"]): float(f["value"]) for f in facts if f["basis"] == "sheet"}
    missed = [key[1:] for key, value in on_sheets.items() if parsed.get(key) != pytest.approx(value, rel=0.001)]
    assert missed == [("h100-pcie", "scale_up_domain")]  # the brief implies it, but prints no number


def test_published_figures_match_the_reference(facts, home, query_table):
    chips = {row["accelerator"]: row for row in query_table("accelerators", **raw_tables(home, home.user_specs))}
    # The reference counts Gaudi2's three scale-out ports among its links.
    facts = [fact for fact in facts if (fact["accelerator"], fact["field"]) != ("gaudi2", "scale_up_bandwidth_gb_s")]
    published = [chips[fact["accelerator"]][fact["field"]] for fact in facts]
    assert published == pytest.approx([float(fact["value"]) for fact in facts], rel=0.001)


def test_no_sheet_is_taken_for_another(shared_data):
    pdfs = {path.name: path.read_bytes() for path in (shared_data / "sheets").glob("*datasheet*.pdf")}
    mistaken = [
        (offered, name)
        for offered, content in pdfs.items()
        for name, sheet in sheets().items()
        if name != offered and sheet.tables and read_sheet(content, sheet).figures
    ]
    assert mistaken == []


def test_mirror_of_the_bundled_sheets_changes_nothing(shared_data, home):
    before = update_sheets(Settings(home), online=False), msgspec.json.encode(raw_tables(home, home.user_specs))
    settings = Settings(home, sheets_mirror=str(shared_data / "sheets"))
    assert (
        update_sheets(settings, online=False),
        msgspec.json.encode(raw_tables(settings.home, settings.home.user_specs)),
    ) == before
