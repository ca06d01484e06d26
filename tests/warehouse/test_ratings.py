"""Chips rated from all their pairs, on a few rows whose answers are worked out independently."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.expectations.rules import rules_of
from pillars.models.explaining.ratings import REFERENCE, Link, generation_rows, overall_speeds, speeds_over
from pillars.pipelines.runtime.build import Build
from pillars.sql.declarations import tables
from tests.warehouse.rows import result, same_runs

_READ = ("uplift_evidence", "per_accelerator_performance", "accelerators", "results")


@pytest.fixture
def rated(mart, tmp_path):
    """The build that `mart` leaves behind, with the ratings added."""

    def make(results, runs=(), also=()):
        for name in (*_READ, *also):
            mart(name, "", results, runs=runs)
        build = Build(tmp_path / "build")
        with build.connect(_READ) as connection:
            build.write("generations", generation_rows(connection))
        return build

    return make


def column(build, name, table="generations"):
    return dict(build.read(table).select("accelerator", name).rows())


@given(st.lists(st.floats(0.1, 10), min_size=2, max_size=5), st.floats(1e-7, 10))
def test_pairs_that_agree_are_met_exactly_whatever_their_weights(speeds, weight):
    pairs = combinations(enumerate(speeds), 2)
    links = [Link(str(i), str(j), one / other, weight if i else 1) for (i, one), (j, other) in pairs]
    assert speeds_over("0", links) == pytest.approx({str(i): speed / speeds[0] for i, speed in enumerate(speeds)})


def test_pairs_that_disagree_share_the_error():
    links = [Link("b", "a", 2, 1), Link("c", "b", 2, 1), Link("c", "a", 32, 1), Link("y", "x", 3, 1)]
    assert speeds_over("a", links) == pytest.approx({"a": 1, "b": 4, "c": 16})


def test_the_hardware_gain_leaves_out_software_and_best_against_best_keeps_it(rated):
    results = [result("old", 8, 60, "v4.0"), result("new", 8, 30, "v4.0")]
    results += [result("new", 8, 24, "v5.0"), result("next", 8, 16, "v5.0"), result("rival", 8, 50, "v5.1")]
    build = rated(results)
    assert column(build, "speedup_over_anchor") == pytest.approx({"old": 1, "new": 2, "next": 3, "rival": None})
    assert column(build, "best_speedup_over_anchor") == pytest.approx(
        {"old": 1, "new": 2.5, "next": 3.75, "rival": 1.2}
    )


def test_resubmitted_runs_rate_no_hardware(rated):
    first, again = result("old", 8, 30, "v4.0"), result("old", 8, 30)
    build = rated([first, again, result("new", 8, 15)], same_runs(first, again))
    assert column(build, "speedup_over_anchor") == {"new": None, "old": None}


def test_a_best_at_another_count_does_not_inherit_later_gains(rated):
    results = [result("old", 8, 60), result("new", 8, 30), result("new", 8, 20, "v5.0")]
    results += [result("new", 16, 16), result("next", 16, 8)]
    assert column(rated(results), "best_speedup_over_anchor") == pytest.approx({"old": 1, "new": 3, "next": 4})


def test_chip_speeds_are_over_h100_and_keep_precision_out_of_the_hardware(rated):
    def lora(chip, minutes, round_name, precision):
        return result(chip, 8, minutes, round_name, "llama2_70b_lora", precision=precision)

    results = [lora(REFERENCE, 30, "v5.0", "fp8"), lora("next", 15, "v5.0", "fp8"), lora("old", 75, "v5.0", "bf16")]
    results += [lora(REFERENCE, 30, "v5.1", "fp8"), lora("next", 11, "v5.1", "fp4")]
    results += [result("old", 8, 30), result("next", 8, 10)]  # a series without H100
    build = rated(results, also=["benchmarks"])
    assert build.run_query("chip_speeds") == 3
    speeds = {REFERENCE: 1, "next": 30 / 11, "old": 0.4}
    assert column(build, "benchmark_speed", "chip_speeds") == pytest.approx(speeds)
    assert column(build, "overall_speed", "chip_speeds") == pytest.approx(speeds)
    assert column(build, "hardware_speed", "chip_speeds") == pytest.approx({REFERENCE: 1, "next": 2, "old": None})


def test_running_only_the_kinder_benchmark_gains_nothing_overall():
    overall = overall_speeds([{REFERENCE: 1, "both": 4, "one": 3.6}, {REFERENCE: 1, "both": 1}])
    assert overall == pytest.approx({REFERENCE: 1, "both": 2, "one": 1.8}, rel=0.01)


def test_an_expectation_finds_ratings_that_contradict_a_direct_pair(rated):
    results = [result(chip, 8, minutes, submitter=who) for chip, minutes in (("old", 30), ("new", 15)) for who in "AB"]
    build = rated(results, also=["uplifts"])
    [rule] = rules_of(tables()["generations"])[-1:]
    with build.connect(["uplifts", "generations"]) as connection:
        assert connection.sql(rule.query).fetchall() == []
        ratings = build.read("generations")
        build.write("generations", ratings.with_columns(ratings["speedup_over_anchor"] ** 0.7))
        assert len(connection.sql(rule.query).fetchall()) == 1
