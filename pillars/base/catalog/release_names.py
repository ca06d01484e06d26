"""Names as a user types them, resolved against a release."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import duckdb

from pillars.base.catalog.accelerator_names import Chips, identify, typed_accelerator
from pillars.base.catalog.organizations import organization_key
from pillars.base.catalog.rules import typed_benchmark, typed_round
from pillars.base.database import rows
from pillars.base.errors import unknown_name


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


@dataclass(frozen=True)
class Names:
    connection: duckdb.DuckDBPyConnection
    _read: dict[tuple[str, str], list[str]] = field(default_factory=dict, init=False, compare=False)

    def _values(self, table: str, column: str) -> list[str]:
        if (table, column) not in self._read:
            found = rows(self.connection, f"SELECT DISTINCT {column} FROM {table} ORDER BY 1")
            self._read[table, column] = [row[column] for row in found]
        return self._read[table, column]

    @cached_property
    def _chips(self) -> Chips:
        found = rows(
            self.connection, "SELECT accelerator, name, vendor, architecture, tdp_w FROM accelerators ORDER BY 1"
        )
        return {chip["accelerator"]: chip for chip in found}

    def accelerator(self, typed: str) -> str:
        return typed_accelerator(typed, self._chips)

    def accelerator_or_none(self, typed: str) -> str | None:
        chips = self._chips
        return found if (found := identify(typed, chips)) in chips else None

    def power_limits_kw(self) -> dict[str, float]:
        return {name: chip["tdp_w"] / 1000 for name, chip in self._chips.items() if chip["tdp_w"]}

    def architecture_or_none(self, typed: str) -> str | None:
        """In any case and punctuation, with or without its vendor."""
        for chip in self._chips.values():
            name = chip["architecture"]
            if name and _letters(typed) in (_letters(name), _letters(f"{chip['vendor']} {name}")):
                return str(name)
        return None

    def compared_chip(self, typed: str) -> str:
        """Like `accelerator`, where an architecture may stand too, so that a misspelt one gets advice."""
        known = sorted({chip["architecture"] for chip in self._chips.values()} - {None})
        if not self.accelerator_or_none(typed) and get_close_matches(typed.title(), known, cutoff=0.85):
            raise unknown_name("architecture", typed, known)
        return self.accelerator(typed)

    def architecture_of(self, accelerator: str) -> str | None:
        architecture: str | None = self._chips[accelerator]["architecture"]
        return architecture

    def benchmark(self, typed: str, round_name: str | None = None) -> str:
        return typed_benchmark(typed, self._values("benchmarks", "benchmark"), round_name)

    def round(self, typed: str) -> str:
        if (name := typed_round(typed)) not in (loaded := self._values("rounds", "round")):
            raise unknown_name("round", name, loaded)
        return name

    def submitters(self, typed: str) -> list[str]:
        """Every folder name of the organization."""
        known = self._values("results", "submitter")
        if not (spellings := [name for name in known if organization_key(name) == organization_key(typed)]):
            raise unknown_name("submitter", typed, known)
        return spellings
