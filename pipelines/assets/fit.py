"""Fit: the model's tables, and the claims that are checked with them."""

import dagster as dg

from pillars.pipelines.assets.asset_specs import table_spec
from pillars.pipelines.assets.materializing import Results, materialize
from pillars.pipelines.assets.resources import Warehouse
from pillars.pipelines.claims import verdicts as claims
from pillars.pipelines.modelling import model_rows as model

_MODEL_DEPS = (*model.INPUT_TABLES, "validated_marts")
_MODEL_CODE = ("base", "models", "pipelines/modelling", "pipelines/runtime")


@dg.multi_asset(
    specs=[table_spec(name, "fit", _MODEL_DEPS, "numpy", _MODEL_CODE) for name in model.OUTPUT_TABLES], can_subset=True
)
def fit_model(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    yield from materialize(context, warehouse.build, lambda: model.model_tables(warehouse.build))


@dg.multi_asset(specs=[table_spec("claims", "fit", [*claims.INPUT_TABLES, "user_files"], "duckdb")])
def check_claims(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    build = warehouse.build
    yield from materialize(context, build, lambda: {"claims": claims.claim_rows(build, build.user_files)})
