"""Normalise: an asset for each SQL file, with its lineage read from the query."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import dagster as dg

from pillars.base.workers import core_count
from pillars.pipelines.assets import stages
from pillars.pipelines.assets.asset_specs import dep_names, table_spec
from pillars.pipelines.assets.materializing import Made, Results, make, selected_specs
from pillars.pipelines.assets.resources import Warehouse
from pillars.pipelines.runtime.build import tables_read_by
from pillars.sql.declarations import tables


def _spec(name: str) -> dg.AssetSpec:
    read = tables_read_by(str(tables()[name].query))
    gate = ["validated_raw_tables"] if set(read) & set(stages.RAW) else []
    group = "normalise" if name in stages.QUERIED_BEFORE_THE_FIT else "publish"
    return table_spec(name, group, [*read, *gate], "duckdb", code=["base", "pipelines/runtime"])


def _queries(step_name: str, in_order: Sequence[str]) -> dg.AssetsDefinition:
    """A query takes less time than Dagster takes to start a step, so they share one, and all cores."""

    @dg.multi_asset(name=step_name, specs=list(map(_spec, in_order)), can_subset=True)
    def run_queries(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
        build, specs, summaries = warehouse.build, selected_specs(context), []
        started: dict[str, Future[Made]] = {}

        def run(name: str) -> Made:
            for earlier in filter(None, map(started.get, dep_names(specs[name]))):
                earlier.result()
            return make(build, {name: specs[name]}, lambda names: {one: build.run_query(one) for one in names})

        pool = ThreadPoolExecutor(core_count())
        try:
            for name in filter(specs.__contains__, in_order):
                started[name] = pool.submit(run, name)
            for query in started.values():
                made, summary = query.result()
                summaries.append(summary)
                yield from made
        finally:
            pool.shutdown(cancel_futures=True)
        context.log.info("\n".join(summaries))

    return run_queries


normalise = _queries("normalise", stages.QUERIED_BEFORE_THE_FIT)
query_model_tables = _queries("query_model_tables", stages.QUERIED_AFTER_THE_FIT)
