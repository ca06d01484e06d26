"""Publish: what changed, the release, and its copy in PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

import dagster as dg

from pillars.base.manifest import last_whole_release
from pillars.base.settings import Settings
from pillars.base.versions import EVERYTHING, code_version
from pillars.pipelines.assets.asset_specs import table_spec
from pillars.pipelines.assets.materializing import Results, materialize, plain_failures
from pillars.pipelines.assets.resources import Postgres, RefreshOptions, Warehouse
from pillars.pipelines.publishing.changes import COMPARED_TABLES, change_rows
from pillars.pipelines.publishing.decision import reason_not_to_publish
from pillars.pipelines.publishing.ending import end_refresh, overdue
from pillars.pipelines.publishing.release import publish, require_current
from pillars.pipelines.publishing.source_states import source_failures, source_states
from pillars.pipelines.publishing.switching import next_number

_VERSION = code_version(*EVERYTHING)


@dg.multi_asset(specs=[table_spec("changes", "publish", COMPARED_TABLES, "polars")])
def compare_with_last_release(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    build, previous = warehouse.build, last_whole_release(warehouse.home)
    number = next_number(warehouse.home)
    yield from materialize(context, build, lambda: {"changes": change_rows(build, previous, number)}, always=True)


@dg.asset(deps=["quality_checks"], kinds={"duckdb", "parquet"}, group_name="publish", code_version=_VERSION)
def release(
    context: dg.AssetExecutionContext, refresh: RefreshOptions, warehouse: Warehouse
) -> dg.MaterializeResult[Any]:
    """An immutable folder of DuckDB, Parquet, CSV, the validation results and the report, which `current` points to."""
    home, build = warehouse.home, warehouse.build
    with plain_failures():
        require_current(build)
        states = source_states(build)
        if (reason := reason_not_to_publish(home, states, refresh.request)) is None:
            publish(home, build, states)
    name = home.current_release().name
    context.log.info(f"{reason} {name} stays current." if reason else f"Published {name}.")
    return dg.MaterializeResult(metadata={"release": name, "note": reason or "New."}, data_version=dg.DataVersion(name))


@dg.asset(deps=[release], kinds={"postgres"}, group_name="publish", code_version=_VERSION)
def postgres_tables(
    context: dg.AssetExecutionContext, warehouse: Warehouse, postgres: Postgres
) -> dg.MaterializeResult[Any]:
    """The current release in PostgreSQL, if PILLARS_POSTGRES_URL is set."""
    with plain_failures():
        context.log.info(done := postgres.publish(current := warehouse.home.current_release()))
    return dg.MaterializeResult(metadata={"note": done}, data_version=dg.DataVersion(current.name))


@dg.asset(deps=[release, postgres_tables, "announced_rounds"], group_name="publish", code_version=_VERSION)
def sources_reached(context: dg.AssetExecutionContext, warehouse: Warehouse) -> None:
    """Fails the run if a source could not be read, after the rest has been published."""
    with plain_failures():
        if problems := source_failures(warehouse.build):
            raise dg.Failure("\n".join(problems), allow_retries=False)
    # Not now: materialising this asset alone asks no source.
    asked_at = datetime.fromtimestamp(warehouse.build.path("downloaded_rounds").stat().st_mtime, UTC)
    end_refresh(warehouse.settings, [], asked_at)
    context.log.info("Every source answered.")


# Not the age of the release: with nothing new upstream, an old release is still fresh.
@dg.asset_check(asset=sources_reached, blocking=True)
def is_fresh() -> dg.AssetCheckResult:
    """A refresh has wholly succeeded since the last one that the schedule had due over a day ago."""
    problem = overdue(Settings.from_environment())
    return dg.AssetCheckResult(passed=not problem, description=problem or "No scheduled refresh is overdue.")
