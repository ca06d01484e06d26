"""The raw tables of the parsed rounds."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
import polars as pl

from pillars.base.catalog.accelerator_names import Chips
from pillars.base.catalog.organizations import submitter_rows
from pillars.base.catalog.raw_rows import round_row
from pillars.base.catalog.rules import round_order
from pillars.base.citation import origin_kind, provenance
from pillars.base.workers import parallel_map
from pillars.pipelines.runtime.findings import Finding
from pillars.pipelines.submissions.layout import lay_out, setup_kinds
from pillars.pipelines.submissions.parsed_round import LOCAL, ParsedRound
from pillars.pipelines.submissions.scoring.phases import Evaluations
from pillars.pipelines.submissions.scoring.results import Row
from pillars.pipelines.submissions.scoring.round_rows import RoundRows

_BY_ROW = ("raw_rounds", "raw_systems", "raw_results", "raw_runs", "raw_phases", "raw_submission_findings")
RAW_TABLES = (*_BY_ROW, "raw_submitters", "raw_evaluations")


class _Curves(NamedTuple):
    runs: list[tuple[str, str, int, int]]  # result id, file, position in the file, and number of evaluations
    points: Evaluations


def submission_tables(rounds: Sequence[ParsedRound], own_chips: Chips) -> dict[str, Any]:
    by_round = parallel_map(partial(_scored, rounds, own_chips), range(len(rounds)))
    tables = {name: [row for rows, _ in by_round for row in rows[name]] for name in _BY_ROW}
    oldest_first = sorted(tables["raw_systems"], key=lambda system: round_order(system["round"]))
    tables["raw_submitters"] = submitter_rows(system["submitter"] for system in oldest_first)
    return {**tables, "raw_evaluations": pl.concat(_evaluations(curves) for _, curves in by_round)}


def _scored(rounds: Sequence[ParsedRound], own_chips: Chips, position: int) -> tuple[dict[str, list[Row]], _Curves]:
    parsed = rounds[position]  # the worker reads it
    rows = RoundRows(parsed.round, lay_out(parsed.files), parsed.facts_by_path(), own_chips=own_chips)
    if parsed.origin == LOCAL and not setup_kinds(parsed.files):
        rows.findings.append(_no_configs(parsed.round))
    tables = {
        "raw_rounds": [_round_row(parsed)],
        "raw_systems": list(rows.systems.values()),
        "raw_results": rows.results,
        "raw_runs": rows.runs,
        "raw_phases": _phase_rows(rows),
        "raw_submission_findings": list(map(msgspec.structs.asdict, rows.findings)),
    }
    return tables, _curves(rows)


def _round_row(parsed: ParsedRound) -> Row:
    read = {"commit": parsed.commit, "committed_on": parsed.committed_on, "retrieved_on": parsed.retrieved_on}
    row = round_row(parsed.round) | read
    return row | {"origin_kind": origin_kind(parsed.origin), "provenance": provenance(row | {"origin": parsed.origin})}


def _no_configs(round_name: str) -> Finding:
    message = "The folder has no configs under <submitter>/benchmarks, so precisions that only they state are unknown."
    return Finding(round_name, "", "no_configs", message, "warning")


def _phase_rows(rows: RoundRows) -> list[Row]:
    return [
        {"result_id": result_id} | phases._asdict()
        for result_id, scored in rows.scored.items()
        if scored.score.status == "scored" and (phases := scored.phases())
    ]


def _curves(rows: RoundRows) -> _Curves:
    runs, points = [], Evaluations([], [], [])
    for result_id, scored in rows.scored.items():
        for file, number, curve in scored.learning_curves():
            if curve.minutes:
                runs.append((result_id, file, number, len(curve.minutes)))
                for column, more in zip(points, curve, strict=True):
                    column += more
    return _Curves(runs, points)


def _evaluations(curves: _Curves) -> pl.DataFrame:
    runs, points = curves
    types = {"result_id": pl.String, "file": pl.String, "run_in_file": pl.Int64, "point": pl.Int64}
    keys = pl.DataFrame(runs, types, orient="row").with_columns(point=pl.int_ranges(1, pl.col("point") + 1))
    return keys.explode("point").hstack(
        [pl.Series(name, column, pl.Float64) for name, column in points._asdict().items()]
    )
