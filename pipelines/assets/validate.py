"""Validate: the raw tables before they are normalised, the marts before the fit, and the rest before a release."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from pillars.base.manifest import last_whole_release
from pillars.expectations.checks import Check
from pillars.pipelines.assets import stages
from pillars.pipelines.assets.asset_specs import asset_spec, table_spec
from pillars.pipelines.assets.materializing import Results, materialize, plain_failures
from pillars.pipelines.assets.resources import RefreshOptions, Warehouse
from pillars.pipelines.publishing import quality
from pillars.pipelines.publishing.losses import results_are_kept


def _passed(context: dg.AssetExecutionContext, checks: list[Check]) -> list[Check]:
    for check in checks:
        if not check.passed:
            (context.log.error if check.blocks else context.log.warning)(str(check))
    context.log.info(f"{sum(check.passed for check in checks)} of {len(checks)} expectations hold.")
    quality.require_no_errors(checks)
    return checks


def _gate(name: str, group: str, description: str, names: Sequence[str]) -> dg.AssetsDefinition:
    spec = asset_spec(name, group, quality.tables_needed(names), description, "python")

    @dg.multi_asset(name=name, specs=[spec])
    def validate(context: dg.AssetExecutionContext, warehouse: Warehouse) -> Results:
        build = warehouse.build
        yield from materialize(context, build, lambda: {name: _passed(context, warehouse.checks(names))}, True)

    return validate


validated_raw_tables = _gate(
    "validated_raw_tables", "validate", "No raw table fails an error-level expectation.", stages.RAW
)
# The later gates are drawn with the step that they guard, so that the groups run one way.
validated_marts = _gate("validated_marts", "fit", "No input of the model fails an error-level one.", stages.NORMALISED)

_ALL_BEFORE = ["validated_raw_tables", "validated_marts", *quality.tables_needed([*stages.REMAINING, "results"])]


@dg.multi_asset(specs=[table_spec("quality_checks", "publish", _ALL_BEFORE, "python")])
def validate_release(context: dg.AssetExecutionContext, refresh: RefreshOptions, warehouse: Warehouse) -> Results:
    build = warehouse.build

    def compute() -> dict[str, Any]:
        kept = results_are_kept(build, last_whole_release(warehouse.home), refresh.allow_shrink)
        checks = _passed(context, [*warehouse.checks(stages.REMAINING), kept])
        checks += warehouse.checks([*stages.RAW, *stages.NORMALISED])
        return {"quality_checks": map(dataclasses.asdict, checks)}

    yield from materialize(context, build, compute, always=True)


def _asset_checks(step_name: str, names: Sequence[str]) -> dg.AssetChecksDefinition:
    """Each table's suite as a check of its asset. The gate of its stage shares the outcome, so it runs once."""
    specs = [
        dg.AssetCheckSpec(
            "expectations",
            asset=name,
            additional_deps=[other for other in quality.tables_needed([name]) if other != name],
            description="Its Great Expectations suites. An error blocks the release.",
        )
        for name in names
    ]

    @dg.multi_asset_check(name=step_name, specs=specs, can_subset=True)
    def check(context: dg.AssetCheckExecutionContext, warehouse: Warehouse) -> Iterator[dg.AssetCheckResult]:
        keys = {key.asset_key.to_user_string(): key for key in sorted(context.selected_asset_check_keys)}
        with plain_failures():
            checks = warehouse.checks(list(keys))
        for name, key in keys.items():
            yield _outcome(key, [check for check in checks if check.table_name == name])

    return check


def _outcome(key: dg.AssetCheckKey, checks: list[Check]) -> dg.AssetCheckResult:
    failed = [check for check in checks if not check.passed]
    listing = "\n".join(f"- {'passed' if check.passed else check.severity}: {check.description}" for check in checks)
    return dg.AssetCheckResult(
        asset_key=key.asset_key,
        check_name=key.name,
        passed=not failed,
        severity=dg.AssetCheckSeverity.ERROR if any(c.blocks for c in failed) else dg.AssetCheckSeverity.WARN,
        description="\n".join(map(str, failed)) or f"All {len(checks)} expectations hold.",
        metadata={"expectations": len(checks), "failed": len(failed), "suite": dg.MetadataValue.md(listing)},
    )


table_checks = [
    _asset_checks("check_raw_tables", stages.RAW),
    _asset_checks("check_marts", stages.NORMALISED),
    _asset_checks("check_remaining_tables", stages.REMAINING),
]
