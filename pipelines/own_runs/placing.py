"""Where a user's own time stands among the public results for the same hardware, and why."""

from collections import Counter
from statistics import median
from typing import NamedTuple

import duckdb

from pillars.base.catalog.rules import benchmarks, series_of
from pillars.base.database import Row, literal, rows
from pillars.pipelines.own_runs.gaps import AGAINST, GAP_KEYS, Timing, gap_factors, gap_sentence, median_timing


class Placing(NamedTuple):
    standing: Row
    peers: list[Row]  # the fastest first


def place(
    connection: duckdb.DuckDBPyConnection, result: Row, accelerator: str, count: int, precision: str | None
) -> Placing:
    """Among the closed-division results of the same series, and of this precision if any is known to have it."""
    on_chip = _public_results(connection, result, accelerator)
    at_count = [peer for peer in on_chip if peer["accelerator_count"] == count]
    alike = [peer for peer in at_count if precision and _width(peer["precision"]) == _width(precision)]
    peers = alike or at_count
    times = [peer["time_to_train_minutes"] for peer in peers]
    own = result["time_to_train_minutes"] or result["provisional_minutes"]
    rank = 1 + sum(time < own for time in times) if own and times else None
    benchmark, hardware = result["benchmark"], f"{count} x {accelerator}"
    if not times:
        counts = ", ".join(map(str, sorted({peer["accelerator_count"] for peer in on_chip})))
        note = f"No public {benchmark} result is on {hardware}" + (f"; counts run: {counts}." if counts else ".")
    elif own is None:
        note = f"There is no time to place among the {len(times)} public results on {hardware}."
    else:
        kind = "Unverified" if result["time_to_train_minutes"] else "Unverified and provisional"
        note = (
            f"{kind}: {own:.3f} minutes would rank {rank} beside {len(times)} public {benchmark} results on "
            f"{hardware}, at {own / times[0]:.2f} times the best and {own / median(times):.2f} times the median."
            + _about_precision(precision, alike, at_count)
        )
    standing = {
        "public_result_count": len(times),
        "public_best_minutes": times[0] if times else None,
        "public_median_minutes": median(times) if times else None,
        "unverified_rank": rank,
        "placing": note,
        "public_precision": precision if alike else None,
        "public_best_result_id": peers[0]["result_id"] if peers else None,
        **dict.fromkeys((*GAP_KEYS, "gap_explanation")),
    }
    if rank:
        standing |= _gaps(Timing.of(result | {"time_to_train_minutes": own}), list(map(Timing.of, peers)))
    return Placing(standing, peers)


def _public_results(connection: duckdb.DuckDBPyConnection, result: Row, accelerator: str) -> list[Row]:
    """Repeated runs count once."""
    benchmark = result["benchmark"]
    newest = benchmarks()[benchmark].series[-1][1] if benchmark in benchmarks() else None
    series = result["comparable_series"] or (series_of(benchmark, newest) if newest else "")
    return rows(
        connection,
        f"""
        SELECT
            result_id,
            accelerator_count,
            time_to_train_minutes,
            precision,
            global_batch_size,
            samples_to_converge,
            scaling_factor,
            training_minutes,
            training_samples_per_second_per_accelerator
        FROM per_accelerator_performance
        JOIN (SELECT result_id, scaling_factor FROM results) USING (result_id)
        LEFT JOIN result_phases USING (result_id)
        WHERE is_comparable AND NOT is_resubmission
            AND comparable_series = {literal(series)} AND accelerator = {literal(accelerator)}
        ORDER BY time_to_train_minutes, result_id
        """,
    )


def _width(precision: str | None) -> str | None:
    """The two 16-bit formats run at one speed."""
    return "bf16" if precision == "fp16" else precision


def _about_precision(precision: str | None, alike: list[Row], at_count: list[Row]) -> str:
    if alike:
        others = len(at_count) - len(alike)
        return f" All are {precision}" + (
            f"; {others} of another or unknown precision are left out." if others else "."
        )
    counts = Counter(peer["precision"] or "unknown" for peer in at_count)
    mix = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    if precision:
        return f" None is known to be {precision}, so all precisions are used ({mix})."
    return "" if counts.keys() == {"unknown"} else f" All precisions are used ({mix}); --precision chooses one."


def _gaps(own: Timing, ranked: list[Timing]) -> Row:
    gaps: Row = {}
    sentences = []
    for name, other in zip(AGAINST, (ranked[0], median_timing(ranked)), strict=True):
        gaps[f"gap_to_{name}"] = own.minutes / other.minutes
        gaps |= {f"{name}_{cause}_factor": factor for cause, factor in gap_factors(own, other).items()}
        sentences.append(gap_sentence(own, other, name))
    return gaps | {"gap_explanation": " ".join(sentences[: len(ranked)])}
