"""The expectations that follow from a table's declaration."""

import sys
from collections.abc import Iterator

from great_expectations import expectations as gxe
from great_expectations.expectations.expectation import Expectation

from pillars.sql.declarations import Column, Table

_LARGEST = sys.float_info.max


def _about(name: str, description: str) -> dict[str, str]:
    return {"name": name, "description": description}


def structural_expectations(table: Table) -> Iterator[Expectation]:
    if not table.may_be_empty:
        yield gxe.ExpectTableRowCountToBeBetween(min_value=1, meta=_about("has_rows", "The table has rows."))
    unique = _about("unique_key", f"No two rows share {', '.join(table.key)}.")
    if len(table.key) == 1:
        yield gxe.ExpectColumnValuesToBeUnique(column=table.key[0], meta=unique)
    elif table.key:
        yield gxe.ExpectCompoundColumnsToBeUnique(column_list=list(table.key), meta=unique)
    for column in table.columns:
        name = column.name
        if column.required or name in table.key:
            yield gxe.ExpectColumnValuesToNotBeNull(column=name, meta=_about(f"{name}_given", f"{name} is never null."))
        if column.values:
            meta = _about(f"{name}_known", f"{name} is one of {', '.join(column.values)}.")
            yield gxe.ExpectColumnValuesToBeInSet(column=name, value_set=column.values, meta=meta)
        if column.type == "DOUBLE" or (column.above, column.min, column.max) != (None, None, None):
            yield _range(column)


def _range(column: Column) -> Expectation:
    limits = {"above": column.above, "at least": column.min, "at most": column.max}
    wording = "".join(f" and {word} {limit:g}" for word, limit in limits.items() if limit is not None)
    return gxe.ExpectColumnValuesToBeBetween(
        column=column.name,
        min_value=next(limit for limit in (column.above, column.min, -_LARGEST) if limit is not None),
        strict_min=column.above is not None,
        max_value=_LARGEST if column.max is None else column.max,
        meta=_about(f"{column.name}_in_range", f"{column.name} is finite{wording}."),
    )
