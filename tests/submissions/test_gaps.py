from math import prod
from statistics import median

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.pipelines.own_runs.gaps import CAUSES, Timing, gap_factors, gap_sentence, median_timing
from pillars.pipelines.own_runs.placing import place
from tests.builders import line, run_log, write

LORA = "llama2_70b_lora"
ON_B200 = ("--accelerator", "b200", "--count", "8")


def timing(training, outside, samples, scaling=1.0):
    return Timing((training + outside) * scaling, training + outside, training, samples, True)


TIMINGS = st.builds(timing, st.floats(0.1, 1e4), st.floats(0, 1e3), st.floats(1, 1e10), st.floats(1, 1.2))


@given(TIMINGS, st.lists(TIMINGS, min_size=1, max_size=6))
def test_the_factors_multiply_to_the_gap_to_the_median(own, public):
    factors = gap_factors(own, median_timing(sorted(public)))
    assert prod(factors.values()) == pytest.approx(own.minutes / median(each.minutes for each in public), rel=1e-12)


@pytest.mark.parametrize(
    ("own", "cause", "sentence"),
    [
        (timing(125, 25, 1000), "throughput", "25.0% more time than the best: lower training throughput adds 25.0%."),
        (timing(100, 50, 1000), "evaluation", "a larger share of time outside training adds 25.0%."),
        (timing(125, 25, 1250), "samples", "needing more samples adds 25.0%."),
        (timing(100, 20, 1000, 1.25), "scaling", "a higher scaling factor adds 25.0%."),
    ],
)
def test_each_cause_is_told_from_the_others(own, cause, sentence):
    best = timing(100, 20, 1000)
    assert gap_factors(own, best) == pytest.approx(dict.fromkeys(CAUSES, 1) | {cause: 1.25})
    assert gap_sentence(own, best, "best").endswith(sentence)


def own_runs(folder, marks_evaluation=True, count=10, **settings):
    """Nine minutes of training on 3,456 samples, and one of evaluation."""
    logs = {}
    for index in range(count):
        start = 1_700_000_000_000 + index * 86_400_000
        marks = [("eval_start", 540_000), ("eval_stop", 600_000)] * marks_evaluation + [("eval_accuracy", 600_000)]
        events = "".join(line(key, start + at, 0.92, samples_count=3456) for key, at in marks)
        logs[f"run{index}.log"] = run_log(10, LORA, start=start, batch=8, **settings) + events
    return write(folder, logs)


@pytest.mark.parametrize("count", [10, 2], ids=["scored", "provisional"])
def test_own_runs_are_split_against_results_of_their_precision(real_warehouse, tmp_path, count):
    folder = own_runs(tmp_path / "runs", count=count, lowest_numerical_precision_in_linear="nvfp4")
    [row] = real_warehouse.rows("score", folder, *ON_B200)
    assert (row["public_precision"], row["public_result_count"]) == ("fp4", 2)
    assert row["training_samples_per_second_per_accelerator"] == pytest.approx(0.8, rel=1e-4)
    [(minutes, throughput)] = real_warehouse.sql(
        "SELECT time_to_train_minutes, training_samples_per_second_per_accelerator FROM results "
        f"JOIN result_phases USING (result_id) WHERE result_id = '{row['public_best_result_id']}'"
    )
    assert (row["gap_to_best"], row["best_throughput_factor"]) == pytest.approx((10 / minutes, throughput / 0.8), 1e-4)
    for name in ("best", "median"):
        assert prod(row[f"{name}_{cause}_factor"] for cause in CAUSES) == pytest.approx(row[f"gap_to_{name}"])
    assert row["gap_explanation"] in real_warehouse("score", folder, *ON_B200).out


@pytest.mark.parametrize(
    ("options", "precision", "said"),
    [
        ((), None, "All precisions are used (21 fp8, 2 fp4); --precision chooses one."),
        (("--precision", "FP8"), "fp8", "All are fp8; 2 of another or unknown precision are left out."),
        (("--precision", "bfloat16"), None, "None is known to be bf16"),
    ],
)
def test_the_peers_that_were_used_are_named(real_warehouse, tmp_path, options, precision, said):
    [row] = real_warehouse.rows("score", own_runs(tmp_path / "runs"), *ON_B200, *options)
    assert row["public_precision"] == precision
    assert said in row["placing"]


def test_the_option_outranks_the_logs_with_a_warning(real_warehouse, tmp_path):
    folder = own_runs(tmp_path / "runs", lowest_numerical_precision_in_linear="fp8")
    assert "It ran in fp8, and is placed as fp4" in real_warehouse("score", folder, *ON_B200, "--precision=fp4").err
    assert real_warehouse.rows("score", folder, *ON_B200, "--precision=any")[0]["public_result_count"] == 23


def test_a_wrong_precision_is_refused(pillars, tmp_path):
    assert "fp8" in pillars("score", tmp_path, *ON_B200, "--precision=fp88", status=2).err
    assert "needs --accelerator" in pillars("score", tmp_path, "--precision=fp8", status=2).err


def test_logs_without_phases_still_show_their_samples(real_warehouse, tmp_path):
    [row] = real_warehouse.rows("score", own_runs(tmp_path / "runs", marks_evaluation=False), *ON_B200)
    assert [cause for cause in CAUSES if row[f"best_{cause}_factor"]] == ["samples", "scaling"]
    assert "is not split, since your logs do not show each evaluation's eval_start" in row["gap_explanation"]


def test_a_public_result_without_phases_leaves_part_of_the_gap_unsplit():
    connection = duckdb.connect()
    connection.execute(
        "CREATE TABLE result_phases "
        "(result_id TEXT, training_minutes DOUBLE, training_samples_per_second_per_accelerator DOUBLE);"
        "CREATE TABLE results AS SELECT 'a' AS result_id, 1e0 AS scaling_factor;"
        "CREATE TABLE per_accelerator_performance AS SELECT 'a' AS result_id, 8 AS accelerator_count, "
        "8e0 AS time_to_train_minutes, NULL AS precision, 8 AS global_batch_size, 100e0 AS samples_to_converge, "
        "true AS is_comparable, false AS is_resubmission, 'gpt3@v3.0' AS comparable_series, 'b200' AS accelerator"
    )
    own = {"benchmark": "gpt3", "comparable_series": None, "time_to_train_minutes": 10, "scaling_factor": 1}
    own |= {"samples_to_converge": 110, "training_minutes": 9, "training_samples_per_second_per_accelerator": 1}
    standing, _ = place(connection, own, "b200", 8, None)
    assert [standing[f"best_{cause}_factor"] for cause in CAUSES] == [None, None, 1.1, 1]
    assert "A factor of 1.136 is not split" in standing["gap_explanation"]
