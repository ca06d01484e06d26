"""What every step does: spare work that is done, write its assets to the build, and tell Dagster their versions."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import dagster as dg

from pillars.base.errors import PillarsError
from pillars.pipelines.assets.asset_specs import dep_names
from pillars.pipelines.runtime import provenance
from pillars.pipelines.runtime.build import Build
from pillars.pipelines.runtime.provenance import Provenance
from pillars.sql.declarations import tables

Results = Iterator[dg.MaterializeResult[Any]]
Made = tuple[list[dg.MaterializeResult[Any]], str]  # the assets' results, and what was done in words


@contextmanager
def plain_failures() -> Iterator[None]:
    """What a user can mend is reported as a message."""
    try:
        yield
    except (PillarsError, OSError) as error:
        raise dg.Failure(str(error), allow_retries=False) from None


def selected_specs(context: dg.AssetExecutionContext) -> dict[str, dg.AssetSpec]:
    specs = context.assets_def.specs_by_key
    return {key.to_user_string(): specs[key] for key in sorted(context.selected_asset_keys)}


def materialize(
    context: dg.AssetExecutionContext, build: Build, compute: Callable[[], Mapping[str, Any]], always: bool = False
) -> Results:
    """`compute` gives the content of the step's assets by name. `always` is for a step that looks outside the build."""

    def write(names: Iterable[str]) -> dict[str, int | None]:
        contents = compute()
        return {name: _store(build, name, contents[name]) for name in names}

    made, summary = make(build, selected_specs(context), write, always)
    context.log.info(summary)
    yield from made


def _store(build: Build, name: str, content: Any) -> int | None:
    if name in tables():
        return build.write(name, content)
    build.save(name, content)
    return None


def make(
    build: Build,
    specs: Mapping[str, dg.AssetSpec],
    write: Callable[[Iterable[str]], Mapping[str, int | None]],
    always: bool = False,
) -> Made:
    """`write` stores the assets and gives their row counts."""
    recipes = {name: (str(spec.code_version), dep_names(spec)) for name, spec in specs.items()}
    earlier = [None if always else provenance.if_current(build, name, *recipe) for name, recipe in recipes.items()]
    row_counts: Mapping[str, int | None]
    if is_current := all(earlier):
        row_counts = {name: made.row_count for name, made in zip(specs, earlier, strict=True) if made}
    else:
        with plain_failures():
            build.require(dep for _, deps in recipes.values() for dep in deps)
            for name in specs:
                provenance.forget(build, name)
            row_counts = write(specs)
    results = [_result(name, provenance.remember(build, name, *recipes[name], row_counts[name])) for name in specs]
    listed = ", ".join(name if rows is None else f"{name} ({rows:,} rows)" for name, rows in row_counts.items())
    return results, f"Kept {listed}: inputs and code are unchanged." if is_current else f"Made {listed}."


def _result(name: str, made: Provenance) -> dg.MaterializeResult[Any]:
    metadata = {} if made.row_count is None else {"dagster/row_count": made.row_count}
    return dg.MaterializeResult(asset_key=name, metadata=metadata, data_version=dg.DataVersion(str(made.data_version)))
