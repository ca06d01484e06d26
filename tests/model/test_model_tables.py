"""The model's and the claims' tables, on real results cut down or spoilt."""

from pathlib import Path

import polars as pl
import pytest

from pillars.base.home import Home
from pillars.expectations import __file__ as expectations_file
from pillars.models.fit.inputs import Inputs
from pillars.pipelines.claims import verdicts as claims
from pillars.pipelines.modelling.model_rows import INPUT_TABLES, OUTPUT_TABLES, model_tables
from pillars.pipelines.runtime.build import Build

V41 = pl.col("round") == "v4.1"
LORA = V41 & (pl.col("benchmark") == "llama2_70b_lora") & (pl.col("submitter") == "NVIDIA")


@pytest.fixture
def cut(released, tmp_path):
    """A build of the results that pass a filter, with columns of `accelerators` and of the results replaced."""

    def make(kept, chips=None, **replaced):
        build = Build(tmp_path / "build")
        for name in {*claims.INPUT_TABLES, *INPUT_TABLES}:
            build.write(name, released.read(name))
        results = released.read("per_accelerator_performance").filter(kept).with_columns(**replaced)
        build.write("per_accelerator_performance", results)
        build.write("accelerators", released.read("accelerators").with_columns(**chips or {}))
        ids = results["result_id"].to_list()
        for name in ("uplifts", "submitter_uplifts", "uplift_evidence"):
            pairs = released.read(name).filter(
                pl.all_horizontal(pl.col("subject_result_id", "baseline_result_id").is_in(ids))
            )
            if name == "uplift_evidence":
                has_bests = pl.all_horizontal(pl.col("subject_best_result_id", "baseline_best_result_id").is_in(ids))
                pairs = pairs.filter("is_best_of_round").with_columns(
                    best_uplift=pl.when(has_bests).then("best_uplift")
                )
            build.write(name, pairs.with_columns(**{k: v for k, v in replaced.items() if k in pairs.columns}))
        for name, content in model_tables(build).items():
            build.write(name, content)
        return build

    return make


ODD = {
    "one round": {"kept": V41},
    "three results": {"kept": LORA & (pl.col("accelerator_count") == 8)},
    "one result": {"kept": LORA & (pl.col("accelerator") == "b200")},
    "no result": {"kept": pl.lit(False)},
    "all far behind": {"kept": LORA, "is_far_behind": pl.lit(True)},
    "no figures": {"kept": LORA, "chips": {"bf16_tflops": None}},
    "no links or dates": {"kept": V41, "chips": dict.fromkeys(["server_bandwidth_gb_s", "release_year", "vendor"])},
    "absurd figures": {"kept": V41, "chips": {"memory_gb": pl.lit(1e-3), "bf16_tflops": pl.lit(1e9)}},
    "unknown round and benchmark": {
        "kept": LORA,
        "round": pl.lit("v99.7"),
        "benchmark": pl.lit("new"),
        "comparable_series": pl.lit("new@v99.7"),
    },
}


@pytest.mark.parametrize("odd", ODD)
def test_little_or_odd_data_never_blocks_a_release(cut, odd, tmp_path):
    build = cut(**ODD[odd])
    rules = Path(expectations_file).with_name("rules")
    with build.connect([*INPUT_TABLES, *OUTPUT_TABLES]) as connection:
        assert connection.sql((rules / "model_predictions.time_or_reason.sql").read_text()).fetchall() == []
    pair = ["subject_result_id", "baseline_result_id"]
    products = build.read("uplift_attribution").group_by(pair).agg(pl.col("factor").product()).sort(pair)
    assert products["factor"].to_list() == pytest.approx(build.read("uplifts").sort(pair)["uplift"].to_list())
    for name in OUTPUT_TABLES:
        assert not build.read(name).select(pl.any_horizontal(~pl.col(pl.Float64).is_finite()).any()).item()
    assert len(claims.claim_rows(build, Home(tmp_path))) == 29


def test_the_throughput_of_a_chip_without_figures_is_all_unexplained(cut):
    found = cut(V41, chips={"memory_bandwidth_gb_s": None}).read("uplift_attribution")
    modelled = found.filter(~pl.col("is_measured"), pl.col("cause") != "software")
    assert modelled.filter(pl.col("factor") != 1)["cause"].unique().to_list() == ["unexplained"]
    assert modelled["low_factor"].is_null().all()
    assert "no known memory_bandwidth_gb_s" in found.filter(cause="unexplained")["note"][0]


def test_the_same_inputs_give_the_same_bytes(cut):
    first, second = ([*map(cut(V41).digest, OUTPUT_TABLES)] for _ in range(2))
    assert first == second


def test_the_fit_sees_each_run_once_and_only_comparable_results(released):
    with released.connect(INPUT_TABLES) as connection:
        inputs = Inputs.read(connection)
    fitted = released.read("results").filter(pl.col("result_id").is_in([*inputs.fitted]))
    assert fitted["division"].unique().to_list() == ["closed"]
    assert fitted.select(pl.coalesce("resubmission_of", "result_id").is_unique().all()).item()
    # Entered again in v4.1, these runs still stand for the software that made them.
    assert inputs.measurements["v4.1/NVIDIA/eos_ngc23.04_pytorch/bert"].setting.round.name < "v4.1"


def test_on_real_results_the_model_halves_the_error_of_simple_ratios(released):
    pooled = {row["method"]: row for row in released.read("model_validation").filter(kind="all").to_dicts()}
    [chosen] = (row for row in pooled.values() if row["is_chosen"])
    assert chosen["median_uplift_error"] < min(0.12, pooled["bandwidth_ratio"]["median_uplift_error"] / 2)
    assert 0.7 <= chosen["interval_coverage"] <= 0.9
