"""Chips ranked for a kind of work."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from pillars.base.database import Row, rows
from pillars.base.errors import PillarsError, UsageError
from pillars.models.predicting.evidence import never_submitted
from pillars.models.predicting.predictor import Predictor
from pillars.models.workloads.kinds import Workload

if TYPE_CHECKING:
    from pillars.questions.prices.choosing import Price

_CHIPS = """
WITH cooled AS (
    SELECT accelerator, string_agg(cooling || ' ' || systems, ', ' ORDER BY systems DESC, cooling) AS cooling
    FROM (SELECT accelerator, cooling, count(*) AS systems FROM systems WHERE cooling IS NOT NULL GROUP BY ALL)
    GROUP BY accelerator
),

submitted AS (
    SELECT
        accelerator, count(DISTINCT round) AS round_count,
        count(DISTINCT organization) AS submitter_count
    FROM results
    GROUP BY accelerator
)

SELECT
    accelerator, vendor, fp64_tflops, bf16_tflops, fp8_tflops, memory_gb, memory_bandwidth_gb_s, is_memory_on_chip,
    round(tdp_w)::BIGINT AS tdp_w, cooling,
    coalesce(round_count, 0) AS round_count, coalesce(submitter_count, 0) AS submitter_count
FROM accelerators
LEFT JOIN cooled USING (accelerator)
LEFT JOIN submitted USING (accelerator)
ORDER BY accelerator
"""
_MINUTES = ("time_to_train_minutes", "low_minutes", "high_minutes")
_OF_A_TIME = ("benchmark", "count", "round", "precision", *_MINUTES)
_BLANK: Row = dict.fromkeys(("rank", "accelerator", "basis", *_OF_A_TIME, "result_id", "caveats"))


class Ranking(NamedTuple):
    method: str
    rows: list[Row]  # best first; chips that cannot be ranked come last, with no rank


def by_specs(connection: duckdb.DuckDBPyConnection, workload: Workload) -> Ranking:
    figure = workload.specs[0]
    notes = dict(connection.execute("SELECT accelerator, note FROM accelerators").fetchall())
    found: list[Row] = []
    for chip in rows(connection, _CHIPS):
        if chip["is_memory_on_chip"] and figure.startswith("memory"):
            found.append(_BLANK | chip | {"caveats": "its memory is on the die, and does not compare with the others'"})
        elif chip[figure] is None:
            found.append(_BLANK | chip | {"caveats": f"no known {figure}"})
        else:
            caveat = None if chip["round_count"] else never_submitted(notes[chip["accelerator"]])
            found.append(_BLANK | chip | {"basis": "specs", "caveats": caveat})
    found.sort(key=lambda row: [-(row[name] or 0) for name in workload.specs])
    return Ranking(f"Ranked by specs ({', then '.join(workload.specs)}), not by measurement. {workload.note}", found)


def by_time(
    connection: duckdb.DuckDBPyConnection,
    predictor: Predictor,
    workload: Workload,
    benchmark: str | None,
    count: int | None,
    all_chips: bool,
) -> Ranking:
    """Chips that were never submitted get a time only if they are asked for."""
    known = [result for result in predictor.inputs.results if predictor.model.knows(result["comparable_series"])]
    if not (benchmark := benchmark or _newest_benchmark(workload, known)):
        raise PillarsError(f"The release has no result of {' or '.join(workload.benchmarks)} to rank chips by.")
    benchmark, round_name, _ = predictor.setting(benchmark, None)
    if benchmark not in workload.benchmarks:
        raise UsageError(f"This workload's benchmarks are {', '.join(workload.benchmarks)}.")
    count = count or workload.benchmarks[benchmark]
    chips = rows(connection, _CHIPS)
    found = [_BLANK | chip for chip in chips if not (all_chips or chip["round_count"])]
    chips = [chip for chip in chips if all_chips or chip["round_count"]]
    requests = [{"accelerator": chip["accelerator"], "benchmark": benchmark, "count": count} for chip in chips]
    for chip, answer in zip(chips, predictor.answer_all(requests, is_lenient=True), strict=True):
        row = _BLANK | chip | {name: answer[name] for name in _OF_A_TIME}
        row["caveats"] = answer["reason"] or answer["caveats"]
        if not answer["reason"]:
            best = predictor.inputs.by_id.get(answer["measured_result_id"])
            is_measured = best and not predictor.evidence.is_set_aside(best, answer["time_to_train_minutes"])
            row |= (
                {"basis": "measured", "result_id": answer["measured_result_id"]}
                if is_measured
                else {"basis": "predicted"}
            )
        found.append(row)
    found.sort(key=lambda row: row["time_to_train_minutes"] or float("inf"))
    method = f"Ranked by time to train {benchmark} on {count} chips, as `pillars predict` gives it for {round_name}."
    return Ranking(method, found)


def _newest_benchmark(workload: Workload, results: Sequence[Row]) -> str | None:
    """A retired benchmark lacks the newest chips, so the workload's order only breaks ties."""
    held = {(result["benchmark"], result["round_order"]) for result in results}
    rounds = [(name, order) for name in workload.benchmarks for benchmark, order in held if benchmark == name]
    return max(rounds, key=lambda pair: pair[1])[0] if rounds else None


def priced(found: Sequence[Row], prices: Mapping[str, "Price"]) -> list[Row]:
    def costs(row: Row) -> Row:
        price, minutes = prices.get(row["accelerator"]), row["time_to_train_minutes"]
        rent = price.per_hour if price else None
        return {
            "price_per_hour": rent,
            "cost_to_train": rent * row["count"] * minutes / 60 if rent and minutes else None,
            "price_source": price and price.source,
        }

    return [row | costs(row) for row in found]


def numbered(found: Sequence[Row], needed: str) -> list[Row]:
    """Ranks in the given order for the rows that have the needed column; the others follow with none."""
    ranked = [row for row in found if row[needed]]
    return [row | {"rank": rank} for rank, row in enumerate(ranked, start=1)] + [r for r in found if not r[needed]]
