"""Parse: from the downloaded files to the raw tables."""

from collections.abc import Iterable
from typing import Any

import dagster as dg
import msgspec

from pillars.base.catalog import raw_rows as catalog
from pillars.base.database import rows
from pillars.pipelines.assets.asset_specs import asset_spec, table_spec
from pillars.pipelines.assets.materializing import Results, materialize
from pillars.pipelines.assets.resources import Warehouse
from pillars.pipelines.claims.verdicts import claim_file_findings
from pillars.pipelines.official import imports
from pillars.pipelines.publishing.source_states import source_states
from pillars.pipelines.specs import figure_rows as spec_tables
from pillars.pipelines.specs.user_figures import read_user_specs
from pillars.pipelines.submissions.fetch.versions import RoundVersions
from pillars.pipelines.submissions.loading import parse_rounds, parsed_rounds
from pillars.pipelines.submissions.scoring import submission_rows as scored

_PARSED = "The facts of every file of every round. A round that cannot be read keeps its last good data."

# One step parses all rounds, since new ones are found only as it runs. This shows how each of them fared.
loaded_rounds = dg.AssetSpec(
    "loaded_rounds",
    deps=["parsed_rounds"],
    group_name="parse",
    partitions_def=dg.DynamicPartitionsDefinition(name="rounds"),
    description="A partition for each round, materialised by parsed_rounds only when the round was read without fault.",
)


def _specs(names: Iterable[str], *deps: str) -> list[dg.AssetSpec]:
    return [table_spec(name, "parse", deps, "polars") for name in names]


def _report_rounds(context: dg.AssetExecutionContext, found: RoundVersions) -> None:
    context.instance.add_dynamic_partitions("rounds", list(found.states))
    for name, state in found.states.items():
        if state.error:
            context.log.error(f"{name} was not loaded: {state.error}")
            context.log_event(dg.AssetObservation(loaded_rounds.key, partition=name, metadata={"error": state.error}))
        else:
            metadata = {"origin": state.origin, "version": state.version}
            context.log_event(dg.AssetMaterialization(loaded_rounds.key, partition=name, metadata=metadata))


@dg.multi_asset(specs=[asset_spec("parsed_rounds", "parse", ["downloaded_rounds"], _PARSED, "python")])
def parse_submissions(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    build = warehouse.build

    def compute() -> dict[str, RoundVersions]:
        found = parse_rounds(warehouse.settings, build.read_json("downloaded_rounds", RoundVersions), build.inputs)
        _report_rounds(context, found)
        return {"parsed_rounds": found}

    yield from materialize(context, build, compute, always=True)


@dg.multi_asset(specs=_specs(scored.RAW_TABLES, "parsed_rounds", "user_files"), can_subset=True)
def score_submissions(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    build = warehouse.build

    def compute() -> dict[str, Any]:
        rounds = parsed_rounds(build.read_json("parsed_rounds", RoundVersions), build.inputs)
        return scored.submission_tables(rounds, read_user_specs(build.user_files.user_specs).chips)

    yield from materialize(context, build, compute)


@dg.multi_asset(specs=_specs(spec_tables.RAW_TABLES, "vendor_sheets", "user_files"), can_subset=True)
def parse_sheets(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    build = warehouse.build
    yield from materialize(context, build, lambda: spec_tables.raw_tables(warehouse.home, build.user_files.user_specs))


@dg.multi_asset(specs=_specs(catalog.RAW_TABLES), can_subset=True)
def read_catalog(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    yield from materialize(context, warehouse.build, catalog.raw_tables)


@dg.multi_asset(specs=_specs(["raw_claim_findings"], "user_files"))
def parse_claims(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    def compute() -> dict[str, Any]:
        return {"raw_claim_findings": map(msgspec.structs.asdict, claim_file_findings(warehouse.build.user_files))}

    yield from materialize(context, warehouse.build, compute)


@dg.multi_asset(specs=_specs(imports.OUTPUT_TABLES, "raw_results", "raw_systems", "user_files"), can_subset=True)
def match_official_tables(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    build = warehouse.build

    def compute() -> dict[str, Any]:
        with build.connect(["raw_results", "raw_systems"]) as connection:
            results = rows(connection, imports.RESULTS_QUERY.format(results="raw_results", systems="raw_systems"))
        return imports.official_tables(build.user_files, results)

    yield from materialize(context, build, compute)


@dg.multi_asset(specs=_specs(["sources"], "parsed_rounds", "vendor_sheets", "user_files"))
def list_sources(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    def compute() -> dict[str, Any]:
        states = source_states(warehouse.build)
        return {"sources": [msgspec.structs.asdict(state) | {"is_stale": bool(state.error)} for state in states]}

    yield from materialize(context, warehouse.build, compute)
