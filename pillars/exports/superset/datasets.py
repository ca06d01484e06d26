"""Superset's datasets, described from the table declarations."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from textwrap import indent
from typing import Any

from pillars.base.citation import FULL_NOTICE, SUITE
from pillars.exports.superset.identity import stable_uuid
from pillars.sql.declarations import Column, Table, marts

# A column of ids, and the table and key at which its name is found.
_NAMED_IN = {
    "benchmark": ("benchmarks", "benchmark"),
    "accelerator": ("accelerators", "accelerator"),
    "subject": ("accelerators", "accelerator"),
    "baseline": ("accelerators", "accelerator"),
}


@dataclass(frozen=True)
class AddedColumn:
    name: str
    label: str
    meaning: str
    sql: str


@dataclass(frozen=True)
class Dataset:
    table: Table
    added: list[AddedColumn]
    metrics: dict[str, str]  # a column's d3 number format
    shared_within: dict[str, str] = field(default_factory=dict)


@cache
def datasets() -> dict[str, Dataset]:
    declared = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    added = {name: AddedColumn(name, **settings) for name, settings in declared["added"].items()}
    return {
        name: Dataset(marts()[name], [added[column] for column in settings.pop("added", [])], **settings)
        for name, settings in declared["datasets"].items()
    }


def metric_name(column: str) -> str:
    return f"unmixed_{column}"


def dataset_config(dataset: Dataset, schema: str, database_uuid: str) -> dict[str, Any]:
    table = dataset.table
    columns = {column.name: column for column in table.columns}
    return {
        "uuid": stable_uuid("dataset", table.name),
        "database_uuid": database_uuid,
        # Another name than the table's, so that a dataset which a user made of it is left alone.
        "table_name": f"Pillars {table.name.replace('_', ' ')}",
        "description": f"{table.grain} From the logs of {SUITE} results. {FULL_NOTICE}",
        "schema": schema,
        "sql": _query(dataset, schema),
        "filter_select_enabled": True,
        "columns": [
            *(_column(added.name, added.label, added.meaning, "VARCHAR") for added in dataset.added),
            *(_column(column.name, _label(column), column.comment, column.type) for column in table.columns),
        ],
        "metrics": [_metric(dataset, columns[name]) for name in dataset.metrics],
    }


def _query(dataset: Dataset, schema: str) -> str:
    selected = ",\n".join(["facts.*", *(f"{added.sql} AS {added.name}" for added in dataset.added)])
    joins = [
        f"LEFT JOIN {schema}.{table} AS {column}_row ON {column}_row.{key} = facts.{column}"
        for column, (table, key) in _NAMED_IN.items()
        if f"{column}_row." in selected
    ]
    return "\n".join(["SELECT", indent(selected, "    "), f"FROM {schema}.{dataset.table.name} AS facts", *joins])


def _label(column: Column) -> str:
    words = column.name.split("_")
    if column.name in _NAMED_IN:
        words.append("id")
    if column.unit and words[-1] in (column.unit, "percent"):
        words.pop()
    label = " ".join(words).capitalize()
    return f"{label} ({column.unit})" if column.unit else label


def _column(name: str, label: str, meaning: str, type_name: str) -> dict[str, Any]:
    return {
        "column_name": name,
        "verbose_name": label,
        "description": meaning,
        "type": "DOUBLE PRECISION" if type_name == "DOUBLE" else type_name,
        "is_dttm": type_name == "DATE",
        "groupby": type_name != "DOUBLE",
        "filterable": True,
    }


def _metric(dataset: Dataset, column: Column) -> dict[str, Any]:
    if key := dataset.shared_within.get(column.name):
        is_unmixed, limit = f"COUNT(DISTINCT {key}) = 1", f"Empty unless the chart has one {key} to a figure."
    else:
        is_unmixed, limit = "COUNT(*) = 1", "Empty unless the chart has one row to a figure: it never averages."
    return {
        "metric_name": metric_name(column.name),
        "verbose_name": _label(column),
        "expression": f"CASE WHEN {is_unmixed} THEN MAX({column.name}) END",
        "description": f"{column.comment} {limit}",
        "d3format": dataset.metrics[column.name],
    }
