"""Rows as a Polars frame whose types do not depend on which values happen to be null."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import polars as pl

from pillars.sql.declarations import tables

_DTYPES = {"VARCHAR": pl.String, "BIGINT": pl.Int64, "DOUBLE": pl.Float64, "BOOLEAN": pl.Boolean, "DATE": pl.Date}
_COPIED_FROM = (
    "accelerators",
    "architecture_uplifts",
    "results",
    "result_phases",
    "runs",
    "submitter_uplifts",
    "uplifts",
    "uplift_attribution",
)
_COMPUTED = {
    "VARCHAR": (
        *("limiting_pillar", "subject_limiting_pillar", "baseline_limiting_pillar", "measured_result_id", "reason"),
        *(
            "against",
            "cooling",
            "price_source",
            "subject_setup",
            "baseline_setup",
            "placing",
            "public_precision",
            "public_best_result_id",
            "gap_explanation",
        ),
    ),
    "BIGINT": (
        *("count", "low_count", "high_count", "against_count", "rank", "tdp_w", "round_count", "submitter_count"),
        *("public_result_count", "unverified_rank"),
    ),
    "DOUBLE": (
        *("limiting_pillar_probability", "subject_limiting_pillar_probability", "baseline_limiting_pillar_probability"),
        *("low_minutes", "high_minutes", "measured_minutes", "against_minutes", "speedup", "low_speedup"),
        *("high_speedup", "price_per_hour", "cost_to_train", "provisional_minutes", "public_best_minutes"),
        *("public_median_minutes", "overall_factor", "overall_best_factor"),
    ),
    "BOOLEAN": ("fits_in_memory", "is_extrapolation"),
}


@cache
def _column_types() -> dict[str, type[pl.DataType]]:
    copied = {column.name: column.type for table in _COPIED_FROM for column in tables()[table].columns}
    computed = {name: kind for kind, names in _COMPUTED.items() for name in names}
    return {name: _DTYPES[kind] for name, kind in (copied | computed).items()}


def typed_frame(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str], own_types: Mapping[str, str]
) -> pl.DataFrame:
    types = _column_types() | {name: _DTYPES[kind] for name, kind in own_types.items()}
    return pl.DataFrame([pl.Series(name, [row[name] for row in rows], types[name]) for name in columns])
