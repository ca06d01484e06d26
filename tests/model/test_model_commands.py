import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def predict(real_warehouse):
    def run(accelerator, benchmark, *options):
        return real_warehouse.rows("predict", "--accelerator", accelerator, "--benchmark", benchmark, *options)

    return run


@pytest.mark.parametrize("whose", [[], ["--submitter", "nvidia"]])
def test_explain_splits_the_very_pairs_that_uplift_shows(real_warehouse, whose):
    pairs, causes = (
        real_warehouse.rows(name, "B200", "H100", "--round", "4.1", *whose) for name in ("uplift", "explain")
    )
    assert len(pairs) == 7
    for pair in pairs:
        own = [row for row in causes if row["benchmark"] == pair["benchmark"]]
        assert {(row["subject_result_id"], row["uplift"]) for row in own} == {
            (pair["subject_result_id"], pair["uplift"])
        }
        factors = {row["cause"]: row["factor"] for row in own}
        # B200 has 2.3 times the peak and the bandwidth, and the two pillars together can bring no more.
        assert 1.3 < factors["compute"] * factors["memory"] < 2.4
        assert own[0]["subject_limiting_pillar"] in ("compute", "memory", "interconnect")


def test_explain_does_not_blame_a_chip_for_a_weak_framework(real_warehouse):
    arguments = ("explain", "mi300x", "h200", "--benchmark", "bert")
    assert min(real_warehouse.rows(*arguments), key=lambda row: row["factor"])["cause"] == "unexplained"
    assert "DO NOT QUOTE" in real_warehouse(*arguments).out


def test_predict_rebuilds_the_fitted_model_from_its_tables(real_warehouse, predict):
    [row] = predict("B200", "lora", "--count", 8, "--round", "4.1")
    [stored] = real_warehouse.sql(
        "SELECT predicted_minutes, low_minutes, high_minutes FROM model_predictions "
        f"WHERE result_id = '{row['measured_result_id']}'"
    )
    assert (row["time_to_train_minutes"], row["low_minutes"], row["high_minutes"]) == pytest.approx(stored, rel=1e-5)
    assert row["low_minutes"] < row["measured_minutes"] < row["high_minutes"]
    assert not row["is_extrapolation"]


def test_h800_falls_further_behind_h100_at_scale(predict):
    small, large = predict("h800", "lora", "--count", 8, "--count", 2048, "--against", "h100")
    assert large["speedup"] < small["speedup"] <= small["high_speedup"] < 1
    assert small["is_extrapolation"]
    assert "never submitted" in small["caveats"]


def test_a_what_if_gains_less_than_the_figure_that_it_raises(predict):
    [row] = predict("h100", "lora", "--count", 8, "--set", "memory_bandwidth_gb_s=6000")
    assert 1 < row["low_speedup"] < row["high_speedup"] < 6000 / 3350
    assert row["measured_minutes"] is None
    assert predict("h100", "lora", "--count", 8, "--set", "bf16_tflops=2000")[0]["speedup"] > 1.2


def test_reverse_questions_give_the_fewest_whole_servers_that_suffice(predict):
    assert predict("h100", "gpt3", "--match", "h100:512")[0]["count"] == 512
    [row] = predict("h800", "gpt3", "--match", "h100:512")
    assert 512 < row["low_count"] <= row["count"] <= row["high_count"]
    count = predict("b200", "gpt3", "--within", 30)[0]["count"]
    fewer, enough = predict("b200", "gpt3", "--count", count - 8, "--count", count)
    assert enough["time_to_train_minutes"] <= 30 < fewer["time_to_train_minutes"]
    assert [chips % 8 for chips in (count, row["low_count"], row["count"], row["high_count"])] == [0] * 4
    assert [predict("h100", "bert", "--match", f"h100:{chips}")[0]["count"] for chips in (3, 8, 9)] == [3, 8, 16]


def test_a_model_that_cannot_fit_gets_no_time(predict):
    [row] = predict("h100", "llama31_405b", "--count", 8)
    assert (row["time_to_train_minutes"], row["fits_in_memory"]) == (None, False)
    assert "81 of them" in row["reason"]


def test_no_submitted_system_is_said_not_to_fit(real_warehouse, tmp_path):
    query = "SELECT DISTINCT accelerator, benchmark, accelerator_count AS count, round FROM model_predictions"
    (tmp_path / "all.csv").write_text(real_warehouse("sql", f"{query} WHERE reason IS NULL", "--format", "csv").out)
    assert {row["reason"] for row in real_warehouse.rows("predict", "--input", tmp_path / "all.csv")} == {None}


def test_a_batch_keeps_its_order_and_explains_each_gap(real_warehouse, predict, tmp_path):
    lines = ["Plans", "Accelerator;Benchmark;Count;Round", "h100-sxn;bert;8;", "H100;BERT;8;4,1", "h100;bert;2,5;"]
    (tmp_path / "in.csv").write_text("\n".join([*lines, "bow-ipu;bert;8;", "h100;gpt3;512;v5.1", ";bert;8;"]))
    rows = real_warehouse.rows("predict", "--input", tmp_path / "in.csv")
    assert rows.pop(1) == predict("h100", "bert", "--count", 8, "--round", "v4.1")[0]
    for row, cause in zip(rows, ["Nearest", "whole number", "on the die", "Try v3.0", "no accelerator"], strict=True):
        assert row["time_to_train_minutes"] is None
        assert cause in row["reason"]


def test_thousands_in_a_count_are_not_taken_for_decimals(real_warehouse, tmp_path):
    (tmp_path / "in.csv").write_text("accelerator;benchmark;count;round\nh100;bert;1.024;4.1\nh100;bert;2.000;4.1\n")
    clear, ambiguous = real_warehouse.rows("predict", "--input", tmp_path / "in.csv")
    assert clear["count"] == 1024
    assert "may mean 2 or 2000" in ambiguous["reason"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Give one of"),
        (["--count", 8, "--set", "memory_bandwith=1"], "memory_bandwidth_gb_s"),
        (["--count", 8, "--set", "memory_gb=nan"], "plain number"),
        (["--count", 8, "--round", "4.7"], "Unknown round"),
        (["--match", "512"], "h100:512"),
        (["--within", "nan"], "above 0"),
    ],
)
def test_wrong_usage_of_predict(real_warehouse, options, message):
    assert message in real_warehouse("predict", "--accelerator", "h100", "--benchmark", "bert", *options, status=2).err


@pytest.mark.slow
def test_a_users_own_chip_can_be_predicted(pillars):
    pillars.home.mkdir()
    (pillars.home / "specs.csv").write_text(
        "accelerator,vendor,architecture,bf16_tflops,fp8_tflops,memory_gb,memory_bandwidth_gb_s,scale_up_bandwidth_gb_s\n"
        "trial,nvidia,hopper,1500,3000,141,7000,900\n"
    )
    pillars("refresh", "--offline", "--rounds", "v4.1")
    [row] = pillars.rows("predict", "--accelerator", "trial", "--benchmark", "lora", "--count", 8, "--against", "h200")
    assert 1.1 < row["speedup"] < 1.5
    assert "specs.csv" in row["caveats"]


def test_recommend_ranks_by_time_and_prices_a_run(real_warehouse, tmp_path):
    (tmp_path / "prices.csv").write_text("Accelerator,USD per hour\nH100,$1.00\nB200,10\nnone,1\nh200,2\nh200,3\n")
    arguments = (
        "recommend",
        "--workload",
        "Fine tuning",
        "--prices",
        tmp_path / "prices.csv",
        "--all",
        "--format",
        "json",
    )
    done = real_warehouse(*arguments)
    rows = {row["accelerator"]: row for row in json.loads(done.out)}
    h100 = rows["h100-sxm"]
    assert rows["b200"]["rank"] < h100["rank"] < rows["h800-sxm"]["rank"]
    assert (h100["basis"], rows["h800-sxm"]["basis"], rows["t4"]["rank"]) == ("measured", "predicted", None)
    assert h100["cost_to_train"] == pytest.approx(8 * h100["time_to_train_minutes"] / 60)
    assert (h100["tdp_w"], h100["round_count"], rows["h200-sxm"]["price_per_hour"]) == (700, 7, 2)
    assert rows["h200-sxm"]["price_source"] == "line 5 (lowest of 2)"
    assert "'none'" in done.err
    cheapest = json.loads(real_warehouse(*arguments, "--by-cost", "--top", 2).out)
    assert [row["accelerator"] for row in cheapest] == ["h100-sxm", "h200-sxm"]


@pytest.mark.parametrize(
    ("workload", "figure"),
    [("inference", "memory_bandwidth_gb_s"), ("hpc", "fp64_tflops"), ("long-context", "memory_gb")],
)
def test_recommend_says_when_it_ranks_by_specs(real_warehouse, workload, figure):
    done = real_warehouse("recommend", "--workload", workload, "--format", "json")
    ranked = [row for row in json.loads(done.out) if row["rank"]]
    assert [row[figure] for row in ranked] == sorted((row[figure] for row in ranked), reverse=True)
    assert not any(row["is_memory_on_chip"] for row in ranked)
    assert "not by measurement" in done.err


@pytest.mark.parametrize("workload", ["llm-pretraining", "multimodal", "recommender", "graph", "vision"])
def test_every_timed_workload_rests_on_measurements(real_warehouse, workload):
    rows = real_warehouse.rows("recommend", "--workload", workload, "--measured-only")
    assert len(rows) >= 3
    assert all(row["result_id"] for row in rows)


@pytest.mark.slow
def test_the_reference_pairs_are_predicted_through_the_commands(real_warehouse, shared_data):
    script = Path(__file__).parents[2] / "benchmarks" / "held_out.py"
    command = [sys.executable, script, shared_data / "reference" / "uplift_pairs.csv", "--format", "json"]
    done = subprocess.run(command, env=os.environ | {"PILLARS_HOME": str(real_warehouse.home)}, capture_output=True)
    assert done.returncode == 0, done.stderr
    overall = json.loads(done.stdout)[-1]
    assert overall["pairs"] == 217
    assert overall["model"] <= 0.11
    assert 0.7 <= overall["hidden_times_covered"] <= 0.9


def test_each_chip_asked_for_gets_a_row_and_a_result_left_out_is_named(predict):
    weak, unseen = predict("mi300x", "bert", "--accelerator", "rubin", "--count", "8")
    assert "111.8 minutes" in weak["caveats"]
    assert "preliminary" in unseen["caveats"]
