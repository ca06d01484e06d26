"""Dagster's view of an asset. A table's comes from its declaration."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import dagster as dg

from pillars.base.catalog.rules import rounds
from pillars.base.versions import EVERYTHING, code_version
from pillars.sql.declarations import tables


def asset_spec(name: str, step: str, deps: Iterable[str], description: str, kind: str) -> dg.AssetSpec:
    """For an asset that is no table. Any change to Pillars makes it stale."""
    version = code_version(*EVERYTHING)
    return dg.AssetSpec(
        name, deps=list(deps), description=description, group_name=step, kinds={kind}, code_version=version
    )


def table_spec(name: str, step: str, deps: Iterable[str], kind: str, code: Sequence[str] = EVERYTHING) -> dg.AssetSpec:
    """`code` names the folders that compute it, beside its own declaration and query."""
    table = tables()[name]
    metadata: dict[str, Any] = {}
    if table.columns:
        columns = [dg.TableColumn(column.name, column.type, column.comment) for column in table.columns]
        metadata["dagster/column_schema"] = dg.TableSchema(columns)
    if table.key:
        metadata["key"] = ", ".join(table.key)
    description = f"{table.grain}\n\n```sql\n{table.query}```" if table.query else table.grain
    version = hashlib.sha256(f"{code_version(*code)} {table} {table.round_facts and rounds()}".encode()).hexdigest()[
        :16
    ]
    return asset_spec(name, step, deps, description, kind).replace_attributes(metadata=metadata, code_version=version)


def dep_names(spec: dg.AssetSpec) -> list[str]:
    return [dep.asset_key.to_user_string() for dep in spec.deps]
