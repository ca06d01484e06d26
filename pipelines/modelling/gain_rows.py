"""`round_gains` and `round_gain_steps`, from a build's records and model."""

import duckdb

from pillars.base.database import Row, rows
from pillars.models.explaining.bridges import Step, steps_between
from pillars.models.explaining.explanations import Explainer
from pillars.models.explaining.gain_factors import ModelSplit, split_columns
from pillars.models.fit.inputs import Inputs
from pillars.models.fit.storage import stored_model
from pillars.pipelines.runtime.build import Build

INPUT_TABLES = (
    *("records", "rounds", "per_accelerator_performance"),
    *("accelerators", "results", "result_phases", "model_parameters", "model_draws"),
)
OUTPUT_TABLES = ("round_gains", "round_gain_steps")

_RESULTS = """
SELECT
    p.*,
    architecture
FROM per_accelerator_performance AS p
LEFT JOIN accelerators USING (accelerator)
"""
_GAINS = """
WITH in_order AS (
    SELECT
        round,
        lag(round) OVER (ORDER BY round_order) AS last_round
    FROM rounds
)

SELECT
    later.benchmark,
    later.comparable_series,
    later.round,
    later.contest,
    later.accelerator_count,
    later.result_id,
    last_round,
    earlier.result_id AS last_result_id,
    earlier.time_to_train_minutes / later.time_to_train_minutes AS gain
FROM records AS later
JOIN in_order USING (round)
JOIN records AS earlier
    ON earlier.round = last_round
    AND earlier.comparable_series = later.comparable_series
    AND earlier.contest = later.contest
    AND (later.contest = 'any_count' OR earlier.accelerator_count = later.accelerator_count)
WHERE later.status <> 'resubmitted' AND later.time_to_train_minutes < earlier.time_to_train_minutes
"""


def gain_tables(build: Build) -> dict[str, list[Row]]:
    with build.connect(INPUT_TABLES) as connection:
        inputs = Inputs.read(connection)
        model = stored_model(connection, inputs.evidence)
        return gain_rows(connection, Explainer(model, inputs).model_split)


def gain_rows(connection: duckdb.DuckDBPyConnection, model_split: ModelSplit) -> dict[str, list[Row]]:
    results = {result["result_id"]: result for result in rows(connection, _RESULTS)}
    gains, all_steps = [], []
    for gain in rows(connection, _GAINS):
        old, new = results[gain["last_result_id"]], results[gain["result_id"]]
        # Later rounds are left out, so that they do not change which results explain this one.
        known = (
            result
            for result in results.values()
            if result["comparable_series"] == new["comparable_series"] and result["round_order"] <= new["round_order"]
        )
        steps = steps_between(old, new, known)
        gains.append(gain | split_columns(steps, model_split))
        all_steps += [_step_row(gain, order, step) for order, step in enumerate(steps, 1)]
    return {"round_gains": gains, "round_gain_steps": all_steps}


def _step_row(gain: Row, order: int, step: Step) -> Row:
    return {
        "result_id": gain["result_id"],
        "contest": gain["contest"],
        "step_order": order,
        "causes": ", ".join(step.causes),
        "from_result_id": step.before["result_id"],
        "to_result_id": step.after["result_id"],
        "factor": step.factor,
        "sibling_from_result_id": step.sibling and step.sibling.before["result_id"],
        "sibling_to_result_id": step.sibling and step.sibling.after["result_id"],
    }
