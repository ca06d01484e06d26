"""Which tables are built and validated together."""

from functools import cache
from graphlib import TopologicalSorter

from pillars.pipelines.modelling.gain_rows import OUTPUT_TABLES as GAIN_TABLES
from pillars.pipelines.modelling.model_rows import OUTPUT_TABLES as MODEL_TABLES
from pillars.pipelines.runtime.build import tables_read_by
from pillars.sql.declarations import ABOUT_THE_RELEASE, marts, tables

_AFTER_THE_FIT = (*MODEL_TABLES, *GAIN_TABLES, "claims", "changes")


@cache
def _follows_the_fit(name: str) -> bool:
    query = tables()[name].query
    return name in _AFTER_THE_FIT or bool(query and any(map(_follows_the_fit, tables_read_by(query))))


_READS = {table.name: tables_read_by(table.query) for table in tables().values() if table.query}
_QUERIED = [name for name in TopologicalSorter(_READS).static_order() if name in _READS]

QUERIED_BEFORE_THE_FIT = [name for name in _QUERIED if not _follows_the_fit(name)]
QUERIED_AFTER_THE_FIT = [name for name in _QUERIED if _follows_the_fit(name)]

RAW = [name for name, table in tables().items() if table.layer == "raw"]
NORMALISED = [name for name in QUERIED_BEFORE_THE_FIT if name in marts()]
REMAINING = [name for name in marts() if name not in (*NORMALISED, *ABOUT_THE_RELEASE)]
