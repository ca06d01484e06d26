"""The catalog's knowledge as raw tables."""

from pillars.base.catalog.precisions import BITS, LEAST_GAIN, precision_uses
from pillars.base.catalog.rules import benchmarks, round_order, rounds
from pillars.base.database import Row

RAW_TABLES = ("raw_benchmarks", "raw_precision_use", "raw_rule_changes")


def raw_tables() -> dict[str, list[Row]]:
    return {
        "raw_benchmarks": benchmark_rows(),
        "raw_precision_use": precision_use_rows(),
        "raw_rule_changes": rule_change_rows(),
    }


def round_row(name: str) -> Row:
    known = rounds().get(name)
    return {
        "round": name,
        "round_order": round_order(name),
        "published_on": known.published_on if known else None,
        "is_known": known is not None,
    }


def benchmark_rows() -> list[Row]:
    return [
        {
            "benchmark": benchmark,
            "name": rule.name,
            "workload": rule.workload,
            "runs_required": rule.runs_required,
            "runs_dropped_at_each_end": rule.runs_dropped,
            "comparable_spans": "; ".join(" to ".join(dict.fromkeys(span)) for span in rule.series),
            "sample_unit": rule.samples.unit if rule.samples else None,
            "flops_per_sample": rule.flops_per_sample if rule.is_trained_in_full else None,
        }
        for benchmark, rule in benchmarks().items()
    ]


def precision_use_rows() -> list[Row]:
    return [
        {
            "benchmark": benchmark,
            "precision": use.precision,
            "bits": BITS[use.precision],
            "least_gain": LEAST_GAIN,
            "since_round_order": round_order(use.since),
            "is_usual": use.is_usual,
            "evidence": use.evidence,
        }
        for use in precision_uses()
        for benchmark in use.benchmarks
    ]


def rule_change_rows() -> list[Row]:
    return [
        {"benchmark": benchmark, "round_order": round_order(since), "description": description}
        for benchmark, rule in benchmarks().items()
        for since, description in rule.rule_changes.items()
    ]
