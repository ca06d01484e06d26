"""The fitted model as rows of model_parameters and model_draws, and back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import duckdb
import numpy as np

from pillars.base.database import Row
from pillars.models.equation.cases import Measurement
from pillars.models.equation.costs import DRAWS
from pillars.models.equation.effects import EFFECTS, MEANINGS
from pillars.models.fit.accuracy import METHOD
from pillars.models.fit.model import Model

if TYPE_CHECKING:
    import polars as pl

_KEY = ("coefficient", "scope", "level")
_INTERVAL_WIDTH, _PLAN_INTERVAL_WIDTH = ("interval_width", "all", "all"), ("plan_interval_width", "all", "all")

_VALUES = "SELECT coefficient, scope, level, value FROM model_parameters ORDER BY ALL"
_DRAWS = "SELECT value FROM model_draws ORDER BY coefficient, scope, level, draw"


def parameter_rows(model: Model) -> list[Row]:
    if not model.parameters:
        return []
    widths: list[Row] = [
        dict(zip(_KEY, key, strict=True))
        | {
            "form": METHOD,
            "value": value,
            "meaning": f"Standard errors on either side of an 80% interval, calibrated on held-out {held_out}.",
        }
        for key, value, held_out in (
            (_INTERVAL_WIDTH, model.interval_width, "times"),
            (_PLAN_INTERVAL_WIDTH, model.plan_interval_width, "published throughputs"),
        )
    ]
    return widths + [
        {
            "coefficient": coefficient,
            "scope": scope,
            "level": level,
            "form": METHOD,
            "value": float(values[0]),
            "standard_error": float(np.sqrt(np.mean((values[1:] - values[0]) ** 2))) or None,
            "prior_value": EFFECTS[coefficient, scope].mean,
            "prior_standard_error": EFFECTS[coefficient, scope].spread,
            "meaning": MEANINGS[coefficient],
        }
        for (coefficient, scope, level), values in model.parameters.items()
    ]


def draw_frame(model: Model) -> "pl.DataFrame":
    import polars as pl  # commands read a model without it

    keys = pl.DataFrame(list(model.parameters), dict.fromkeys(_KEY, pl.String), orient="row")
    draws = np.array([values[1:] for values in model.parameters.values()]).round(6)
    numbered = keys.join(pl.DataFrame({"draw": range(1, DRAWS + 1)}), how="cross", maintain_order="left_right")
    return numbered.with_columns(value=pl.Series(draws.ravel()))


def stored_model(connection: duckdb.DuckDBPyConnection, evidence: Sequence[Measurement]) -> Model:
    stored = {tuple(key): value for *key, value in connection.execute(_VALUES).fetchall()}
    if not stored:
        return Model({}, [])
    width, plan_width = stored.pop(_INTERVAL_WIDTH), stored.pop(_PLAN_INTERVAL_WIDTH)
    draws = connection.execute(_DRAWS).fetchnumpy()["value"].reshape(len(stored), DRAWS)
    return Model(
        dict(zip(stored, np.column_stack([[*stored.values()], draws]), strict=True)), evidence, width, plan_width
    )
