"""Chips and results to compute marts from."""

from pillars.base.catalog.rules import series_of

FIGURES = {"bf16_tflops", "fp8_tflops", "fp4_tflops", "memory_bandwidth_gb_s"}
CHIPS = [
    {"accelerator": name, "vendor": vendor, "architecture": name, "release_year": year, "is_memory_on_chip": False}
    | {"bf16_tflops": peak, "fp8_tflops": 2 * peak, "fp4_tflops": fp4, "memory_bandwidth_gb_s": 3 * peak}
    for name, vendor, year, peak, fp4 in [
        ("old", "Acme", 2020, 1000, None),
        ("new", "Acme", 2022, 2000, 8000),
        ("next", "Acme", 2024, 4000, 16000),
        ("rival", "Bolt", 2022, 1000, None),
    ]
]
CHIPS += [
    CHIPS[0] | {"accelerator": "old-plus"},
    CHIPS[1] | {"accelerator": "new-card", "scale_up_topology": "pcie"},
    CHIPS[1] | {"accelerator": "h100-sxm", "architecture": "Hopper"},
]


def result(chip, count, minutes, round="v4.1", benchmark="rgat", submitter="Acme", **columns):
    system_id = f"{round}/{submitter}/{chip}x{count}"
    return {
        "result_id": f"{system_id}/{benchmark}",
        "system_id": system_id,
        "path": f"{submitter}/results/a box/{benchmark}",
        "round": round,
        "submitter": submitter,
        "benchmark": benchmark,
        "comparable_series": series_of(benchmark, round),
        "division": "closed",
        "availability": "available",
        "accelerator": chip,
        "accelerator_count": count,
        "node_count": max(count // 8, 1),
        "score_status": "scored",
        "time_to_train_minutes": minutes,
        "scaling_factor": 1,
        "global_batch_size": 64,
    } | columns


def new_over_old(row):
    return (row["subject"], row["baseline"]) == ("new", "old")


def same_runs(*results):
    return [
        {"result_id": r["result_id"], "file": str(i), "start_epoch_ms": 2e12 + i} for r in results for i in range(3)
    ]
