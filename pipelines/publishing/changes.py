"""What differs from the last release, added to what earlier ones changed."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from pillars.base.database import Row
from pillars.pipelines.publishing.release_history import earlier_changes, published_table
from pillars.pipelines.runtime.build import Build
from pillars.sql.declarations import tables

COMPARED_TABLES = ("rounds", "systems", "results", "accelerators")
# These follow from a new commit or from other changes, and would bury the rest.
_IGNORED_COLUMNS = {"source_url", "config_url", "retrieved_on", "result_count", "scored_count", "submitter_count"}
_SAME_MEASUREMENT = ("round", "benchmark", "accelerator_count", "run_count", "time_to_train_minutes")


def by_key(name: str, frame: pl.DataFrame) -> dict[str, Row]:
    [key] = tables()[name].key
    return {row[key]: row for row in frame.iter_rows(named=True)}


def published(release: Path, name: str) -> dict[str, Row]:
    return by_key(name, published_table(release, name))


def renamed_results(old: dict[str, Row], new: dict[str, Row]) -> dict[str, str]:
    """A result that left under one id and came under another with the very same measurement."""
    arrivals: defaultdict[tuple[Any, ...], list[str]] = defaultdict(list)
    for key in sorted(new.keys() - old.keys(), reverse=True):
        arrivals[tuple(new[key][column] for column in _SAME_MEASUREMENT)].append(key)
    renames = {}
    for key in sorted(old.keys() - new.keys()):
        if same := arrivals[tuple(old[key][column] for column in _SAME_MEASUREMENT)]:
            renames[key] = same.pop()
    return renames


def _differs(old: Any, new: Any) -> bool:
    both_floats = isinstance(old, float) and isinstance(new, float)
    return not math.isclose(old, new, rel_tol=1e-9) if both_floats else bool(old != new)


def _text(value: Any) -> str | None:
    return None if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def change_rows(build: Build, previous: Path | None, release_number: int) -> list[Row]:
    if previous is None:
        return []
    rows = earlier_changes(previous)
    for name in COMPARED_TABLES:
        old, new = published(previous, name), by_key(name, build.read(name))
        renames = renamed_results(old, new) if name == "results" else {}
        found: list[tuple[str, str, str | None, Any, Any]] = [
            *((key, "removed", None, None, None) for key in old.keys() - new.keys() - renames.keys()),
            *((key, "added", None, None, None) for key in new.keys() - old.keys() - set(renames.values())),
            *((key, "renamed", "result_id", former, key) for former, key in renames.items()),
            *(
                (key, "altered", column, old[key][column], value)
                for key in old.keys() & new.keys()
                for column, value in new[key].items()
                if column in old[key] and column not in _IGNORED_COLUMNS and _differs(old[key][column], value)
            ),
        ]
        rows += [
            {
                "table_name": name,
                "row_key": key,
                "change": change,
                "column_name": column,
                "old_value": _text(before),
                "new_value": _text(after),
                "previous_release": previous.name,
                "release_number": release_number,
            }
            for key, change, column, before, after in sorted(found, key=lambda one: one[:3])
        ]
    return [row | {"change_id": number} for number, row in enumerate(rows, start=1)]
