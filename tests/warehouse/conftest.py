import pytest

from pillars.base.catalog.organizations import submitter_rows
from pillars.base.catalog.raw_rows import benchmark_rows, precision_use_rows, round_row, rule_change_rows
from tests.warehouse.rows import CHIPS, FIGURES


@pytest.fixture
def mart(query_table):
    def compute(name, columns, results, traits=(), runs=(), where=lambda row: True):
        systems = {r["system_id"]: {key: r[key] for key in ("system_id", "round", "node_count")} for r in results}
        for index, described in enumerate(traits):
            systems[results[index]["system_id"]] |= described
        rows = query_table(
            name,
            raw_results=results,
            raw_systems=systems.values(),
            raw_submitters=submitter_rows(r["submitter"] for r in results),
            raw_runs=runs,
            raw_rounds=[round_row(name) for name in {r["round"] for r in results}],
            raw_benchmarks=benchmark_rows(),
            raw_precision_use=precision_use_rows(),
            raw_rule_changes=rule_change_rows(),
            raw_accelerators=[{key: chip[key] for key in chip.keys() - FIGURES} for chip in CHIPS],
            raw_spec_figures=[
                {"accelerator": chip["accelerator"], "field": field, "value": chip[field], "is_cross_check": False}
                for chip in CHIPS
                for field in FIGURES
            ],
        )
        picked = ([row[column] for column in columns.split()] for row in rows if where(row))
        return [tuple(round(value, 4) if isinstance(value, float) else value for value in row) for row in picked]

    return compute
