"""Running a table's suites through checkpoints. Importing this module imports Great Expectations."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from great_expectations import expectations as gxe
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context import AbstractDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.metadata_types import FailureSeverity

from pillars.expectations.checks import ROWS_NAMED, Check, Documents, Offenders, Subject
from pillars.expectations.rules import Rule
from pillars.expectations.structure import structural_expectations
from pillars.sql.declarations import Table


def validate_table(subject: Subject) -> tuple[list[Check], Documents]:
    """The suite named after the table has its declared constraints, and `<table>_rules` has its rules."""
    documents: Documents = {}
    checks = _structure(subject.table, subject.parquet_file, documents)
    if subject.offenders:
        checks += _rules(subject.table, subject.offenders, documents)
    return checks, documents


def _read(parquet_file: Path, columns: Iterable[str]) -> pd.DataFrame:
    with parquet_file.open("rb") as file:
        stored = pq.ParquetFile(file).read(list(dict.fromkeys(columns)), use_threads=False)
    # pandas takes NaN for null, and would let it pass.
    arrays = [pc.if_else(pc.is_nan(one), math.inf, one) if one.type == pa.float64() else one for one in stored.columns]
    frame: pd.DataFrame = pa.table(arrays, stored.column_names).to_pandas(use_threads=False)
    return frame


@cache
def _context() -> tuple[AbstractDataContext, BatchDefinition[Any]]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    frames = context.data_sources.add_pandas("warehouse").add_dataframe_asset("table")
    return context, frames.add_batch_definition_whole_dataframe("whole")


def _run_checkpoint(
    name: str, expectations: Iterable[Expectation], frame: pd.DataFrame, result_format: Any, documents: Documents
) -> ExpectationSuiteValidationResult:
    context, batches = _context()
    suite = context.suites.add(gx.ExpectationSuite(name=name, expectations=list(expectations)))
    definition = context.validation_definitions.add(gx.ValidationDefinition(name=name, data=batches, suite=suite))
    checkpoint = gx.Checkpoint(name=name, validation_definitions=[definition], result_format=result_format)
    try:
        outcome = checkpoint.run({"dataframe": frame})  # it stores itself, at less cost than `checkpoints.add`
    finally:
        for store in (context.checkpoints, context.validation_definitions, context.suites):
            store.delete(name)
    [result] = outcome.run_results.values()
    made = {f"suites/{name}.json": suite.to_json_dict(), f"results/{name}.json": result.to_json_dict()}
    documents |= json.loads(json.dumps(made))  # a failure's values may be NumPy's floats
    return result


def _structure(table: Table, parquet_file: Path, documents: Documents) -> list[Check]:
    if not (expectations := list(structural_expectations(table))):
        return []
    naming_columns = list(table.key or table.column_names[:2])
    frame = _read(parquet_file, [*naming_columns, *(one.column for one in expectations if hasattr(one, "column"))])
    result = _run_checkpoint(table.name, expectations, frame, "BOOLEAN_ONLY", documents)
    if not result.success:
        # Naming rows triples the cost, so only a failure pays it.
        naming = {
            "result_format": "SUMMARY",
            "partial_unexpected_count": ROWS_NAMED,
            "unexpected_index_column_names": naming_columns,
        }
        result = _run_checkpoint(table.name, structural_expectations(table), frame, naming, documents)
    checks = []
    for outcome in result.results:
        assert outcome.expectation_config, "an outcome comes from an expectation"
        about, found = outcome.expectation_config.meta, outcome.result
        check = Check(table.name, about["name"], "error", about["description"])
        rows = found.get("partial_unexpected_index_list") or [{"found": found.get("observed_value", "an error")}]
        checks.append(
            check if outcome.success else check.failed(found.get("unexpected_count", 1), map(_describe, rows))
        )
    return checks


def _rules(table: Table, offenders: Mapping[Rule, Offenders], documents: Documents) -> list[Check]:
    """The suite sees one row, with the number of rows that break each rule."""
    counts = pd.DataFrame({rule.name: [found.row_count] for rule, found in offenders.items()})
    expectations = (
        gxe.ExpectColumnMaxToBeBetween(
            column=rule.name,
            max_value=0,
            severity=FailureSeverity.CRITICAL if rule.severity == "error" else FailureSeverity.WARNING,
            description=rule.description,
            meta={"query": rule.query},
        )
        for rule in offenders
    )
    result = _run_checkpoint(f"{table.name}_rules", expectations, counts, "BASIC", documents)
    failed = {
        one.expectation_config.kwargs["column"] for one in result.results if one.expectation_config and not one.success
    }
    checks = []
    for rule, found in offenders.items():
        check = Check(table.name, rule.name, rule.severity, rule.description)
        checks.append(check.failed(found.row_count, map(_describe, found.first_rows)) if rule.name in failed else check)
    return checks


def _describe(row: Mapping[str, Any]) -> str:
    return ", ".join(f"{column}={value}" for column, value in row.items())
