import math
from dataclasses import replace
from itertools import permutations

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.models.explaining.attribution import Attributor
from pillars.models.fit.fitting import fit
from pillars.models.fit.model import Model
from tests.model.synthetic import REFERENCE, case, chip, measurements, result, varied_chips

SHARES = {"work": (0.5, 0.3, 0.2)}
SPEED = st.floats(50, 20_000)
RESULTS = st.builds(
    result,
    st.builds(
        case,
        st.builds(chip, st.sampled_from(["chip0", "new"]), SPEED, SPEED, SPEED, st.none() | SPEED),
        count=st.integers(1, 10_000),
        precision=st.sampled_from(["bf16", "fp8"]),
    ),
    st.floats(0.1, 5000),
)
PAIR = ["subject_result_id", "baseline_result_id"]


def fitted(results):
    return Model(fit(results), results)


@pytest.fixture(scope="module")
def model():
    return fitted(measurements(varied_chips(), SHARES))


@given(RESULTS, RESULTS)
def test_factors_mirror_each_other_and_lie_in_their_intervals(model, subject, baseline):
    forward, backward = (Attributor(model).split(*pair).factors for pair in [(subject, baseline), (baseline, subject)])
    for cause, factor in forward.items():
        assert factor.low <= factor.value <= factor.high
        assert factor.value * backward[cause].value == pytest.approx(1)


def test_a_factor_is_the_mean_gain_over_every_order_of_changing_the_pillars(model):
    changes = {"compute": {"bf16_tflops": 3000}, "memory": {"memory_bandwidth_gb_s": 4500}, "link": {"link_gb_s": 300}}
    baseline, gains = chip("new"), []
    for order in permutations(changes):
        subject = baseline
        for pillar in order:
            before, subject = subject, replace(subject, **changes[pillar])
            if pillar == "compute":
                slower, faster = (model.seconds_per_sample(result(case(one), 1)) for one in (before, subject))
                gains.append(math.log(slower / faster))
    found = Attributor(model).split(result(case(subject), 20), result(case(baseline), 30)).factors
    assert found.pop("compute").value == pytest.approx(math.exp(sum(gains) / len(gains)))
    assert found.pop("interconnect").high < 1 < found.pop("memory").low
    del found["unexplained"]
    assert set(found.values()) == {(1, 1, 1)}


@pytest.mark.parametrize(("cause", "figure", "share"), [("compute", "compute", 0.5), ("memory", "memory", 0.3)])
def test_a_pillar_gets_the_gain_that_the_rule_behind_the_times_gives_it(model, cause, figure, share):
    doubled = chip("new", **{figure: 2 * REFERENCE[figure]})
    found = Attributor(model).split(result(case(doubled), 20), result(case(chip("new")), 30)).factors
    assert found[cause].value == pytest.approx(1 / (1 - share / 2), rel=0.05)


def test_an_unknown_precision_widens_the_interval(model):
    plain = result(case(chip("new", fp8=2000)), 30)
    sure, unsure = (
        Attributor(model).split(one, plain).factors for one in (plain, replace(plain, other_precision="fp8"))
    )
    assert sure["precision"] == (1, 1, 1)
    assert unsure["precision"].value == 1 < 1.05 < unsure["precision"].high


def test_pillars_that_always_rose_together_are_flagged(model):
    in_step = [chip(f"step{index}", 300 * 1.3**index, 900 * 1.3**index) for index in range(10)]
    results = measurements(in_step, SHARES)
    assert Attributor(fitted(results)).split(results[6], results[2]).joint == {"compute", "memory"}
    assert not Attributor(model).split(results[6], results[2]).joint


@pytest.fixture(scope="module")
def causes(released):
    """A row per pair and a column per cause, with each side's chip and its result where they met."""
    index = [*PAIR, "path", "met_subject_result_id", "met_baseline_result_id"]
    found = released.read("uplift_attribution").pivot("cause", index=index, values="factor")
    facts = released.read("results").join(released.read("accelerators"), on="accelerator", suffix="_of_chip")
    facts = facts.join(released.read("per_accelerator_performance").select("result_id", "run_round"), on="result_id")
    for side in ("subject", "baseline"):
        of_side = facts.select(pl.all().name.prefix(f"{side}_"))
        found = found.join(of_side, left_on=f"met_{side}_result_id", right_on=f"{side}_result_id")
    return found


def test_every_real_pair_has_the_same_causes(released):
    assert released.read("uplift_attribution").group_by(PAIR).agg("cause")["cause"].list.sort().n_unique() == 1


@pytest.mark.parametrize(
    ("cause", "inputs"),
    [
        ("samples", ["samples_to_converge"]),
        ("scaling_factor", ["scaling_factor"]),
        ("precision", ["precision"]),
        ("scale", ["accelerator_count", "global_batch_size"]),
        ("power", ["architecture", "tdp_w", "bf16_tflops"]),
        ("maturity", ["architecture"]),
        ("software", ["run_round"]),
    ],
)
def test_a_cause_is_exactly_1_where_its_inputs_are_equal(causes, cause, inputs):
    pairs = causes.filter(pl.col("path").is_null())
    same = pairs.filter(*(pl.col(f"subject_{name}") == pl.col(f"baseline_{name}") for name in inputs))
    assert same[cause].unique().to_list() == [1]
    assert pairs[cause].n_unique() > 1


def test_samples_are_measured_and_not_modelled(causes, released):
    known = causes.filter(pl.col("subject_samples_to_converge") * pl.col("baseline_samples_to_converge") > 0)
    expected = known["baseline_samples_to_converge"] / known["subject_samples_to_converge"]
    assert known["samples"].to_list() == pytest.approx(expected.to_list())
    measured = released.read("uplift_attribution").filter("is_measured")
    assert set(measured["cause"]) == {"samples", "evaluation", "scaling_factor", "software", "precision", "scale"}
    assert measured.filter(cause="samples").height == known.height


def test_capacity_gets_credit_for_the_parallelism_that_it_spares(real_warehouse):
    arguments = ("explain", "gb300", "gb200", "--benchmark", "lora")
    found = {row["cause"]: row for row in real_warehouse.rows(*arguments)}
    assert min(found["memory"]["factor"], found["compute"]["factor"]) > 1.1
    assert found["unexplained"]["factor"] < 1.2
    assert "gb300 has to split the model less (context 1 against 2)" in found["memory"]["note"]
    assert [found[cause]["factor"] for cause in ("software", "parallelism")] == [1, 1]
    assert found["interconnect"]["factor"] == pytest.approx(1, abs=0.005)
    opening, setups = real_warehouse(*arguments).out.split("\ngb300: ")
    assert "1.51x as fast as gb200" in opening
    assert "fp4, batch 8, tensor 1, pipeline 1, context 2" in setups


def test_two_formats_that_each_double_the_peak_are_no_cause(real_warehouse):
    found = {row["cause"]: row for row in real_warehouse.rows("explain", "tpu-v5p", "h100", "--benchmark", "gpt3")}
    assert "int8 against fp8" in found["precision"]["note"]
    assert found["precision"]["factor"] == pytest.approx(1, abs=0.03)
