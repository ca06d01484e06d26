"""The model's tables, from a build's results and chips."""

from functools import partial
from typing import TYPE_CHECKING

import msgspec

from pillars.base.database import Row, rows
from pillars.base.workers import parallel_map
from pillars.models.explaining.explanations import attribution_rows, why_unknown
from pillars.models.explaining.ratings import generation_rows
from pillars.models.fit.accuracy import METHOD
from pillars.models.fit.inputs import Inputs
from pillars.models.fit.model import Model
from pillars.models.fit.published import as_measurement, published
from pillars.models.fit.storage import draw_frame, parameter_rows
from pillars.models.hardware.sustained import rates
from pillars.models.predicting.curves import Case, Curves
from pillars.models.validation.hidden_results import learn

if TYPE_CHECKING:
    import polars as pl

    from pillars.pipelines.runtime.build import Build

INPUT_TABLES = (
    *("accelerators", "per_accelerator_performance", "results", "result_phases"),
    *("uplift_evidence", "best_uplifts", "architecture_uplifts", "cross_round_uplifts"),
)
OUTPUT_TABLES = (
    *("model_parameters", "model_draws", "model_predictions", "model_validation"),
    *("published_throughput", "sustained_rates", "uplift_attribution", "generations"),
)

_EXPLAINED = """
    FROM uplift_evidence
    WHERE NOT is_cross_round OR (subject_result_id, baseline_result_id) IN (
        SELECT (subject_result_id, baseline_result_id) FROM best_uplifts
        UNION SELECT (subject_result_id, baseline_result_id) FROM architecture_uplifts
        UNION SELECT (subject_result_id, baseline_result_id) FROM cross_round_uplifts
    )
"""
_OF_THE_RESULT = (
    *("result_id", "round", "benchmark", "comparable_series"),
    *("accelerator", "accelerator_count", "assumed_precision"),
)


def model_tables(build: "Build") -> dict[str, "pl.DataFrame | list[Row]"]:
    with build.connect(INPUT_TABLES) as connection:
        inputs = Inputs.read(connection)
        uplifts = rows(connection, _EXPLAINED)
        generations = generation_rows(connection)
    model, scores = learn(inputs.evidence)
    predictions, attribution = _by_series(model, inputs, uplifts)
    return {
        "model_parameters": parameter_rows(model),
        "model_draws": draw_frame(model),
        "model_predictions": predictions,
        "model_validation": [score._asdict() | {"is_chosen": score.method == METHOD} for score in scores],
        "published_throughput": _published_rows(model, inputs),
        "sustained_rates": [{"rate_id": n, **msgspec.structs.asdict(rate)} for n, rate in enumerate(rates(), 1)],
        "uplift_attribution": attribution,
        "generations": generations,
    }


def _by_series(model: Model, inputs: Inputs, uplifts: list[Row]) -> tuple[list[Row], list[Row]]:
    """Predictions and attribution, on all cores. No two series share any work."""
    uplifts_of: dict[str, list[Row]] = {result["comparable_series"]: [] for result in inputs.results}
    for uplift in uplifts:
        uplifts_of[uplift["comparable_series"]].append(uplift)
    found = parallel_map(partial(_of_series, model, inputs), sorted(uplifts_of.items(), key=lambda one: -len(one[1])))
    return [row for some, _ in found for row in some], [row for _, some in found for row in some]


def _of_series(model: Model, inputs: Inputs, work: tuple[str, list[Row]]) -> tuple[list[Row], list[Row]]:
    series, uplifts = work
    results = [result for result in inputs.results if result["comparable_series"] == series]
    return _prediction_rows(model, Curves(model), inputs, results), attribution_rows(model, inputs, uplifts)


def _prediction_rows(model: Model, curves: Curves, inputs: Inputs, results: list[Row]) -> list[Row]:
    found = []
    for result in results:
        row = {column: result[column] for column in _OF_THE_RESULT} | {
            "is_fitted": result["result_id"] in inputs.fitted,
            "measured_minutes": result["time_to_train_minutes"],
            "reason": why_unknown(model, inputs, result["accelerator"], result["comparable_series"]),
        }
        if not row["reason"]:
            measurement = inputs.measurements[result["result_id"]]
            row |= curves.predict(Case(measurement.setting, measurement.count))._asdict()
            row["predicted_minutes"] = row.pop("minutes")
        found.append(row)
    return found


def _published_rows(model: Model, inputs: Inputs) -> list[Row]:
    found = []
    for number, row in enumerate(published(), start=1):
        modelled = None
        if (measurement := as_measurement(row, inputs.chips_to_plan)) and row.sequence_length:
            modelled = row.sequence_length / model.seconds_per_sample(measurement)
        found.append(
            {
                "throughput_id": number,
                **msgspec.structs.asdict(row),
                "modelled_tokens_per_second_per_accelerator": modelled,
            }
        )
    return found
