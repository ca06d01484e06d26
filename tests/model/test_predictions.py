"""Predictions agree with the results, and with each other."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.database import attach_release
from pillars.models.predicting.predictor import Predictor
from pillars.models.validation.hidden_results import folds

CHIPS = st.sampled_from(["a100-sxm-80gb", "h100-sxm", "h800-sxm", "l40s", "b200", "gb200", "mi355x", "tpu-v5p"])
BENCHMARKS = st.sampled_from(["lora", "llama31_405b", "llama31_8b", "bert", "retinanet", "flux1", "deepseekv3_671b"])
FIGURES = ["bf16_tflops", "memory_gb", "memory_bandwidth_gb_s", "scale_up_bandwidth_gb_s", "scale_up_domain"]


@pytest.fixture(scope="module")
def predictor(real_warehouse):
    with attach_release((real_warehouse.home / "current").resolve()) as connection:
        yield Predictor(connection)


def ask(predictor, accelerator, benchmark, count, changes=None, **more):
    return predictor.answer_all([{"accelerator": accelerator, "benchmark": benchmark, "count": count} | more], changes)[
        0
    ]


def test_a_measured_point_is_predicted_as_measured_unless_fewer_chips_beat_it(predictor):
    bests = {}
    for result in sorted(
        map(predictor.inputs.by_id.get, predictor.inputs.fitted), key=lambda r: r["time_to_train_minutes"]
    ):
        place = (
            result["comparable_series"],
            result["accelerator"],
            result["assumed_precision"].replace("fp16", "bf16"),
        )
        bests.setdefault(place, {}).setdefault(result["accelerator_count"], result)
    newest = {result["comparable_series"]: result["round"] for result in predictor.inputs.results}
    checked = 0
    for (series, accelerator, precision), by_count in bests.items():
        if precision not in ("bf16", "fp8", "fp4", "int8"):
            continue
        for count, result in by_count.items():
            row = ask(predictor, accelerator, result["benchmark"], count, round=newest[series], precision=precision)
            fewer = min(other["time_to_train_minutes"] for size, other in by_count.items() if size <= count)
            if row["measured_minutes"] > 1.045 * fewer:
                assert "set aside" in row["caveats"]
            else:
                assert row["time_to_train_minutes"] == pytest.approx(row["measured_minutes"], rel=0.05)
                assert row["measured_minutes"] <= result["time_to_train_minutes"]
                checked += 1
    assert checked > 400


def test_a_comparison_of_two_measured_points_is_the_measured_one(predictor):
    [row] = predictor.answer_all([{"accelerator": "gb300", "benchmark": "llama31_405b", "count": 512}], against="h100")
    assert (row["speedup"], row["against_minutes"]) == pytest.approx((4.17, 269), rel=0.01)


def test_bf16_at_scale_is_near_what_meta_reached(predictor):
    at_fp8, at_bf16 = (ask(predictor, "h100", "llama31_405b", 8192, precision=name) for name in ("fp8", "bf16"))
    samples = predictor.inputs.by_id[at_fp8["measured_result_id"]]["samples_to_converge"]
    tflops = (
        samples * 8192 * (6 * 405e9 + 12 * 126 * 16384 * 8192 / 2) / (8192 * 60e12 * at_bf16["time_to_train_minutes"])
    )
    assert 350 < tflops < 480


@given(CHIPS, BENCHMARKS, st.lists(st.integers(1, 20_000), min_size=2, max_size=6))
def test_more_chips_are_never_slower_and_keep_the_precision(predictor, accelerator, benchmark, counts):
    rows = [ask(predictor, accelerator, benchmark, count) for count in sorted([*counts, 64, 72, 73, 20_000])]
    assert len({row["precision"] for row in rows}) == 1
    times = [row["time_to_train_minutes"] for row in rows if row["fits_in_memory"]]
    assert all(more <= fewer * (1 + 1e-9) for fewer, more in pairwise(times))


@given(CHIPS, BENCHMARKS, st.integers(512, 10_000) | st.integers(1, 128), st.sampled_from(FIGURES), st.floats(1.01, 4))
def test_more_of_a_pillar_is_never_slower(predictor, accelerator, benchmark, count, figure, factor):
    stated = predictor.inputs.accelerators[accelerator][figure] or 64
    less, more = (ask(predictor, accelerator, benchmark, count, {figure: stated * x}) for x in (1, factor))
    assert not less["fits_in_memory"] or more["time_to_train_minutes"] <= less["time_to_train_minutes"] * (1 + 1e-9)


def test_chips_far_beyond_any_result_stop_helping(predictor):
    many, absurd = (ask(predictor, "h100", "bert", count)["time_to_train_minutes"] for count in (20_000, 1_000_000))
    assert absurd > many / 2


def test_a_chip_is_not_predicted_behind_a_weaker_relative(predictor):
    h200, h100 = (ask(predictor, name, "retinanet", 128)["time_to_train_minutes"] for name in ("h200", "h100"))
    assert h200 <= h100


@pytest.mark.parametrize("accelerator", ["a100-sxm-80gb", "v100-sxm2"])
def test_a_mature_chip_gets_no_gains_that_it_never_showed(predictor, accelerator):
    earlier, later = (ask(predictor, accelerator, "retinanet", 48, round=name) for name in ("v4.1", "v5.1"))
    assert later["time_to_train_minutes"] == pytest.approx(earlier["time_to_train_minutes"])


@pytest.mark.parametrize("benchmark", ["deepseekv3_671b", "gpt_oss_20b"])
def test_a_language_model_with_no_result_is_predicted_and_marked(predictor, benchmark):
    newer, older = (ask(predictor, name, benchmark, 256) for name in ("gb300", "h100"))
    assert 1.5 < older["time_to_train_minutes"] / newer["time_to_train_minutes"] < 6
    assert newer["is_extrapolation"]
    assert "no result of this benchmark yet" in newer["caveats"]


def test_a_fold_sees_nothing_of_what_it_hides(predictor):
    evidence = predictor.inputs.evidence
    assert any(measurement.setting.is_published for measurement in evidence)
    for fold in folds(evidence):
        seen, hidden = ([evidence[row].setting for row in rows] for rows in (fold.fitted, fold.held_out))
        if fold.kind == "next_round":
            assert max(setting.round.year for setting in seen) < hidden[0].round.year
        else:
            assert {setting.chip.name for setting in seen}.isdisjoint(setting.chip.name for setting in hidden)


def test_recommend_gives_the_figures_of_predict_and_sets_a_poor_result_aside(real_warehouse, predictor):
    arguments = ("recommend", "--workload", "vision", "--count", 128)
    rows = real_warehouse.rows(*arguments)
    assert len(rows) == 15
    assert all(row["round_count"] for row in rows)
    for row in rows:
        assert (
            row["time_to_train_minutes"]
            == ask(predictor, row["accelerator"], "retinanet", 128)["time_to_train_minutes"]
        )
    b200 = next(row for row in rows if row["accelerator"] == "b200")
    assert b200["rank"] <= 4
    assert "set aside" in b200["caveats"]
    assert max(map(len, real_warehouse(*arguments).out.splitlines())) <= 120
    assert "rubin" in [row["accelerator"] for row in real_warehouse.rows(*arguments, "--all")]
