"""The model's error on a list of reference pairs, refitted for each fold without its hidden chips.

    python benchmarks/held_out.py uplift_pairs.csv

It reads the current release. Each fold repeats the whole procedure, the calibration of the intervals included,
on the results and published throughputs that remain.
"""

import argparse
import csv
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import duckdb
import numpy as np

from pillars.base.database import Row, literal, open_current_release, rows
from pillars.base.errors import PillarsError
from pillars.cli.output import print_rows, say
from pillars.models.explaining.pairs import result_ids
from pillars.models.fit.inputs import Inputs
from pillars.models.predicting.curves import Case, Curves
from pillars.models.validation.hidden_results import folds, learn, simple_ratios
from pillars.sql.declarations import tables


def without(connection: duckdb.DuckDBPyConnection, everything: Inputs, hidden: list[str]) -> Inputs:
    """The inputs had these chips never been submitted: not even as yardsticks for what is far behind."""
    remaining = f"""
        WITH int_results AS (FROM results WHERE accelerator NOT IN ({", ".join(map(literal, hidden))})),
            int_accelerators AS (FROM accelerators),
            int_spec_figures AS (FROM accelerator_specs),
            int_precisions AS (
                SELECT result_id, tflops AS assumed_peak_tflops
                FROM per_accelerator_performance AS r
                LEFT JOIN ({tables()["int_peaks"].query}\n) AS peak
                    ON peak.accelerator = r.accelerator AND peak.precision = r.assumed_precision
            )
        FROM ({tables()["int_far_behind"].query}\n)
    """
    far_behind = {row["result_id"] for row in rows(connection, remaining)}
    kept = [result for result in everything.results if result["accelerator"] not in hidden]
    chips = {name: row for name, row in everything.accelerators.items() if name not in hidden}
    return Inputs(chips, [row | {"is_far_behind": row["result_id"] in far_behind} for row in kept])


def results_of(connection: duckdb.DuckDBPyConnection, pair: Row) -> tuple[str, str]:
    same = " AND ".join(f"{name} = {literal(pair[name])}" for name in ("benchmark", "round", "subject", "baseline"))
    found = rows(connection, f"FROM uplifts WHERE {same} AND subject_count = {int(pair['count'])}")
    if not found or abs(found[0]["uplift"] / float(pair["measured_uplift"]) - 1) > 1e-3:
        raise PillarsError(f"The release lacks this pair, or measures it differently: {pair}")
    return result_ids(found[0])


def score_fold(connection: duckdb.DuckDBPyConnection, everything: Inputs, pairs: list[Row]) -> list[Row]:
    model, _ = learn(without(connection, everything, pairs[0]["hidden"].split()).evidence)
    curves, scored = Curves(model), []
    for pair in pairs:
        sides = [everything.measurements[result_id] for result_id in results_of(connection, pair)]
        if not model.knows(sides[0].setting.series):
            raise PillarsError(f"Nothing is left to fit for {pair}")
        subject, baseline = (curves.predict(Case(side.setting, side.count)) for side in sides)
        ratios = simple_ratios(*(side.setting for side in sides))
        uplifts = {"model": baseline.minutes / subject.minutes} | ratios
        scored.append(
            pair
            | {
                "sides": tuple(sides),
                "errors": {name: abs(uplift / float(pair["measured_uplift"]) - 1) for name, uplift in uplifts.items()},
                "is_covered": subject.low_minutes <= sides[0].minutes <= subject.high_minutes,
                "is_baseline_covered": baseline.low_minutes <= sides[1].minutes <= baseline.high_minutes,
            }
        )
    return scored


def summary(name: str, scored: Sequence[Row]) -> dict[str, Any]:
    return {
        "group": name,
        "pairs": len(scored),
        **{method: float(np.median([row["errors"][method] for row in scored])) for method in scored[0]["errors"]},
        "model_p90": float(np.quantile([row["errors"]["model"] for row in scored], 0.9)),
        "hidden_times_covered": float(np.mean([row["is_covered"] for row in scored])),
        "baseline_times_covered": float(np.mean([row["is_baseline_covered"] for row in scored])),
    }


def overlap(everything: Inputs, scored: Sequence[Row]) -> str:
    fitted = everything.evidence
    own = {frozenset(fitted[row] for row in pair) for fold in folds(fitted) for pair in fold.pairs}
    shared = [frozenset(row["sides"]) for row in scored if frozenset(row["sides"]) in own]
    return (
        f"{len(shared)} of these {len(scored)} pairs are also in the warehouse's own folds, "
        f"where they are {len(set(shared))} of {len(own)} distinct pairs."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path, help="CSV: fold, hidden, benchmark, round, count, subject, baseline, ...")
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    options = parser.parse_args()
    by_fold: dict[str, list[Row]] = {}
    for pair in csv.DictReader(options.pairs.read_text(encoding="utf-8").splitlines()):
        by_fold.setdefault(pair["fold"], []).append(pair)
    with open_current_release() as connection:
        everything = Inputs.read(connection)
        scored = [row for pairs in by_fold.values() for row in score_fold(connection, everything, pairs)]
    groups = [
        summary(f"{column} {value}", [row for row in scored if row[column] == value])
        for column in ("fold", "benchmark")
        for value in dict.fromkeys(row[column] for row in scored)
    ]
    print_rows([*groups, summary("all", scored)], options.format)
    say(overlap(everything, scored))


if __name__ == "__main__":
    try:
        main()
    except (PillarsError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
