"""Download: the rounds, the vendors' sheets and the user's own files."""

from collections.abc import Iterable

import dagster as dg

from pillars.base.source_state import SourceState
from pillars.pipelines.assets.asset_specs import asset_spec
from pillars.pipelines.assets.materializing import Results, materialize
from pillars.pipelines.assets.resources import RefreshOptions, Sources, Warehouse
from pillars.pipelines.runtime.user_files import read_user_files
from pillars.pipelines.submissions.fetch.versions import RoundVersions

_ROUNDS = "Which rounds exist, and those of their files that have not been parsed before."
_SHEETS = "The vendors' spec sheets, fetched again only when they have changed."
_USER_FILES = "Copies of what the user has put in the home folder: specs, claims and official tables."


def _log(context: dg.AssetExecutionContext, states: Iterable[SourceState]) -> None:
    states = list(states)
    for state in states:
        if state.error:
            context.log.error(f"{state.source}: {state.error}")
    if reached := [f"{state.source} from {state.origin}" for state in states if not state.error]:
        context.log.info(f"Read {', '.join(reached)}.")


@dg.multi_asset(specs=[asset_spec("downloaded_rounds", "download", [], _ROUNDS, "github")])
def download_rounds(
    context: dg.AssetExecutionContext, refresh: RefreshOptions, sources: Sources, warehouse: Warehouse
) -> Results:
    def compute() -> dict[str, RoundVersions]:
        found = sources.rounds(refresh.request)
        _log(context, found.all_states())
        return {"downloaded_rounds": found}

    yield from materialize(context, warehouse.build, compute, always=True)


@dg.multi_asset(specs=[asset_spec("vendor_sheets", "download", [], _SHEETS, "pdf")])
def download_sheets(
    context: dg.AssetExecutionContext, refresh: RefreshOptions, sources: Sources, warehouse: Warehouse
) -> Results:
    def compute() -> dict[str, list[SourceState]]:
        _log(context, states := sources.sheets(refresh.request))
        return {"vendor_sheets": states}

    yield from materialize(context, warehouse.build, compute, always=True)


@dg.multi_asset(specs=[asset_spec("user_files", "download", [], _USER_FILES, "csv")])
def copy_user_files(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
    def compute() -> dict[str, list[SourceState]]:
        _log(context, states := read_user_files(warehouse.home, copy_to=warehouse.build.user_files))
        return {"user_files": states}

    yield from materialize(context, warehouse.build, compute, always=True)
