"""The other marts, on a few rows whose answers are worked out independently."""

from pillars.base.catalog.rules import round_order
from tests.warehouse.rows import result, same_runs


def test_per_accelerator_performance(mart):
    results = [
        result("old", 8, 11, samples_to_converge=9600, scaling_factor=1.1),
        result(None, 0, 500),
        result("new", 8, None, score_status="incomplete"),
    ]
    columns = "accelerator_minutes samples_per_second_per_accelerator is_comparable"
    assert mart("per_accelerator_performance", columns, results) == [(None, None, False), (88, 2, True)]


def test_scaling_efficiency_keeps_hardware_apart_from_extra_samples(mart):
    results = [result("old", 8, 80, samples_to_converge=1000), result("old", 32, 32, samples_to_converge=1250)]
    columns = "accelerator_count speedup efficiency hardware_efficiency convergence_efficiency"
    assert mart("scaling_efficiency", columns, [*results, result("new", 8, 40)]) == [
        (8, 1, 1, 1, 1),
        (32, 2.5, 0.625, 0.7812, 0.8),
    ]


def test_energy_to_train(mart):
    results = [result("old", 8, 30, energy_kj=14_400), result("new", 8, 15)]
    assert mart("energy_to_train", "energy_kwh mean_power_kw system_watts_per_accelerator", results) == [(4, 8, 1000)]


def test_flops_utilization_needs_a_precision_to_name_a_peak(mart):
    # 600,000 sequences of 2.2098 PFLOP in 6,000 s on 256 chips: 863.2 TFLOPS a chip.
    results = [result(chip, 256, 100, benchmark="gpt3", samples_to_converge=600_000) for chip in ("old", "rival")]
    results[0]["precision"] = "fp8"
    assert mart("flops_utilization", "share_of_peak share_of_bf16_peak", results) == [(0.4316, 0.8632), (None, 0.8632)]


def test_attribute_coverage(mart):
    results = [result("old", 16, 10, precision="fp8"), result("new", 16, 5), result("new", 8, 9), result("new", 4, 17)]
    rows = mart(
        "attribute_coverage",
        "attribute known_share",
        results,
        [{"fabric": "ethernet"}],
        where=lambda r: r["known_count"],
    )
    assert rows == [("fabric", 0.5), ("precision", 0.25)]


def test_the_wide_table_keeps_every_result_and_its_link(mart):
    results = [result("old", 8, 10), result(None, 8, None, score_status="invalid")]
    link = "https://github.com/mlcommons/training_results_v4.1/tree/HEAD/Acme/results/a%20box/rgat"
    assert mart(
        "results_wide", "vendor accelerator_minutes cooling is_comparable source_url", results, [{"cooling": "air"}]
    ) == [
        (None, None, None, False, link),
        ("Acme", 80, "air", True, link),
    ]


def test_rounds_benchmarks_systems_and_runs(mart):
    results = [result("old", 8, 10, "v10.0", "llama9"), result("old", 8, None, "v10.0", score_status="invalid")]
    assert mart("rounds", "round_order is_known result_count scored_count", results) == [
        (round_order("v10.0"), False, 2, 1)
    ]
    used = mart("benchmarks", "benchmark is_known", results, where=lambda row: row["result_count"])
    assert used == [("llama9", False), ("rgat", True)]
    assert mart("systems", "result_count", results) == [(2,)]
    assert {str(day) for (day,) in mart("runs", "started_on", results, runs=same_runs(results[0]))} == {"2033-05-18"}
