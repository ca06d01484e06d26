"""Which rows of a table are new, altered or gone."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import duckdb

from pillars.base.database import identifier
from pillars.pipelines.publishing.postgres.schema import Connection, Target

Values = tuple[Any, ...]


@dataclass
class Difference:
    """A stored row is known by its place (ctid), which holds still while the table is locked."""

    target: Target
    new: list[Values] = field(default_factory=list)
    altered: dict[str, tuple[Values, Values]] = field(default_factory=dict)  # before and after
    gone: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [*self.target.columns, *self.target.retired]

    def changing(self, columns: list[str]) -> list[str]:
        """The places of the altered rows whose value in one of these columns changes."""
        positions = [position for position, column in enumerate(self.columns) if column in columns]
        return [place for place, (old, new) in self.altered.items() if any(old[at] != new[at] for at in positions)]


def difference(postgres: Connection, warehouse: duckdb.DuckDBPyConnection, target: Target) -> Difference:
    found = Difference(target)
    positions = [found.columns.index(column) for column in target.key or target.columns]
    stored = defaultdict(list)
    selected = ", ".join(["ctid::text", *map(identifier, found.columns)])
    for place, *values in postgres.execute(f"SELECT {selected} FROM {target.name}", binary=True):
        stored[tuple(values[at] for at in positions)].append((place, tuple(values)))
    for row in warehouse.execute(f"FROM {identifier(target.table)}").fetchall() if target.columns else ():
        # PostgreSQL's text cannot hold a NUL.
        values = [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in row]
        coming = (*values, *(None for _ in target.retired))
        if same := stored.get(tuple(coming[at] for at in positions)):
            place, old = same.pop()
            if old != coming:
                found.altered[place] = old, coming
        else:
            found.new.append(coming)
    found.gone = [place for unmatched in stored.values() for place, _ in unmatched]
    return found


def insert_and_update(postgres: Connection, found: Difference) -> None:
    name, columns = found.target.name, ", ".join(map(identifier, found.columns))
    if found.altered:
        postgres.cursor().executemany(
            f"UPDATE {name} SET ({columns}) = ROW({', '.join('%s' for _ in found.columns)}) WHERE ctid = %s::tid",
            [(*values, place) for place, (_, values) in found.altered.items()],
        )
    if found.new:
        with postgres.cursor().copy(f"COPY {name} ({columns}) FROM STDIN") as copy:
            for values in found.new:
                copy.write_row(values)


def delete(postgres: Connection, found: Difference) -> None:
    if found.gone:
        postgres.execute(f"DELETE FROM {found.target.name} WHERE ctid = ANY (%s::tid[])", [found.gone])
