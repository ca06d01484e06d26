"""The rates that chips sustain, and the one correction towards measured runs."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.catalog.accelerators import accelerators
from pillars.models.fit.correction import Places, pinned
from pillars.models.hardware.sustained import share
from tests.model.synthetic import case, chip


def matrix(name, **changed):
    return share(accelerators()[name] | changed, "matrix", "bf16")


def test_the_table_holds_every_published_measurement(real_warehouse, shared_data):
    with (shared_data / "reference/sustained_rates.csv").open() as file:
        expected = [(r["accelerator"], r["measure"], float(r["value"]), r["url"]) for r in csv.DictReader(file)]
    assert real_warehouse.sql("SELECT accelerator, measure, value, source_url FROM sustained_rates") == expected
    assert real_warehouse.sql("FROM quality_checks WHERE table_name = 'sustained_rates' AND NOT passed") == []


def test_a_stricter_method_does_not_make_a_chip_slower_than_its_twin():
    # The H200 was measured at 16 bits by two strict methods alone, which found what they found on the H100.
    assert matrix("h200-sxm").value == pytest.approx(matrix("h100-sxm").value, rel=0.04)
    assert matrix("mi300x").value == pytest.approx(0.511, abs=0.001)


def test_a_chip_without_a_measurement_takes_its_relatives_share_and_a_wider_spread():
    measured, sibling = matrix("mi355x"), matrix("mi350x")
    stranger = matrix("mi350x", accelerator="zephyr", vendor="Acme", architecture="Zephyr")
    assert (measured.is_measured, sibling.is_measured) == (True, False)
    assert sibling.value == pytest.approx(measured.value, rel=0.05)
    assert measured.spread < sibling.spread < stranger.spread


@given(st.dictionaries(st.integers(1, 10_000), st.floats(-1, 1), min_size=1, max_size=6))
def test_pins_are_met_and_never_overshot(misses):
    def places(counts):
        return Places.of([case(chip("a")).setting], np.array(counts, float), 8 * np.array(counts, float))

    values = np.array([*misses.values()])
    assert pinned(places([*misses]), places([*misses]), values) == pytest.approx(values, abs=1e-3)
    assert abs(pinned(places([3, 100, 10**6]), places([*misses]), values)).max() <= abs(values).max() + 1e-3


@pytest.mark.parametrize("other", ["mi355x", "h200", "gb200"])
def test_a_plan_and_a_prediction_agree_on_two_chips(real_warehouse, other):
    fleets = ("--on", "b200:512", "--on", f"{other}:512", "--global-batch-sequences", 1152)
    plans = real_warehouse.rows("plan", "--model", "llama-3.1-405b", *fleets)
    rates = {row["accelerator"] == "b200": row["tokens_per_second_per_accelerator"] for row in plans}
    asked = ("--accelerator", other, "--against", "b200", "--benchmark", "405b", "--count", 512, "--precision", "fp8")
    [predicted] = real_warehouse.rows("predict", *asked)
    assert rates[False] / rates[True] == pytest.approx(predicted["speedup"], rel=0.07)


@pytest.mark.parametrize(("typed", "gbit_s"), [("400", 400), ("400 Gb/s", 400), ("50 GB/s", 400), ("1.6 Tb/s", 1600)])
def test_a_users_network_port_is_read_in_bits(tmp_path, typed, gbit_s):
    from pillars.pipelines.specs.user_figures import read_user_specs

    (tmp_path / "specs.csv").write_text(f"accelerator,network_gbit_s\nl40s,{typed}\n")
    assert [figure.value for figure, _ in read_user_specs(tmp_path / "specs.csv").figures] == [gbit_s]
