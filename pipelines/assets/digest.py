"""The digest's steps: splitting each round's gains, and announcing a new round."""

import dagster as dg

from pillars.base.versions import EVERYTHING, code_version
from pillars.pipelines.assets.asset_specs import table_spec
from pillars.pipelines.assets.materializing import Results, materialize, plain_failures
from pillars.pipelines.assets.resources import Warehouse
from pillars.pipelines.modelling import gain_rows as gains
from pillars.pipelines.publishing.announcing import announce_new_rounds


@dg.multi_asset(
    specs=[table_spec(name, "fit", gains.INPUT_TABLES, "numpy") for name in gains.OUTPUT_TABLES], can_subset=True
)
def split_gains(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    yield from materialize(context, warehouse.build, lambda: gains.gain_tables(warehouse.build))


@dg.asset(deps=["release"], group_name="publish", code_version=code_version(*EVERYTHING))
def announced_rounds(context: dg.AssetExecutionContext, warehouse: Warehouse) -> None:
    """The summary of each new round of the current release, posted once to PILLARS_WEBHOOK_URL."""
    with plain_failures():
        posted = announce_new_rounds(warehouse.settings)
    context.log.info(f"Announced {', '.join(posted)}." if posted else "No round was announced.")
