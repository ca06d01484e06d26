"""Table declarations: the one source of schemas, comments, expectations and the data dictionary."""

import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

LAYERS = ("raw", "intermediate", "marts")
# They describe a release and its validation, so they are written last and have no suite.
ABOUT_THE_RELEASE = ("quality_checks", "releases")
_FOLDER = Path(__file__).parent
# A copied column keeps its meaning; its constraints stand on the earliest table that holds it.
_INHERITED = ("type", "unit", "meaning")
_ROUND_FACTS = {
    "order": ("BIGINT", "Sorts {} by time: 401 for v4.1."),
    "published_on": ("DATE", "The day that MLCommons announced {}, where it is known."),
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # VARCHAR, BIGINT, DOUBLE, BOOLEAN or DATE
    meaning: str
    unit: str | None = None
    required: bool = False
    above: float | None = None
    min: float | None = None
    max: float | None = None
    values: list[str] = field(default_factory=list)
    references: str | None = None  # "table.column"

    @property
    def comment(self) -> str:
        return f"{self.meaning} Unit: {self.unit}." if self.unit else self.meaning


class RoundFact(NamedTuple):
    name: str
    round_column: str
    fact: str  # order or published_on


@dataclass(frozen=True)
class Table:
    name: str
    layer: str
    grain: str
    query: str | None  # None where Python writes the table
    columns: tuple[Column, ...] = ()  # intermediate tables declare none
    key: tuple[str, ...] = ()
    may_be_empty: bool = False
    # The build adds these two kinds of column, so no query or step has to.
    row_number: str | None = None  # the key of a table that has no natural one
    round_facts: tuple[RoundFact, ...] = ()

    @property
    def added_columns(self) -> set[str]:
        return {fact.name for fact in self.round_facts} | ({self.row_number} if self.row_number else set())

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


@cache
def tables() -> dict[str, Table]:
    """Every table, from `<layer>/<table>.toml` and `<layer>/<table>.sql`."""
    layer_of = {
        path.stem: layer
        for layer in LAYERS
        for path in sorted((_FOLDER / layer).glob("*"))
        if path.suffix in (".toml", ".sql")
    }
    declared = {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in _FOLDER.glob("*/*.toml")}
    for name in declared:
        _copy_opening_columns(name, declared)
    return {name: _table(name, layer, declared) for name, layer in layer_of.items()}


def query_of(layer: str, name: str) -> str | None:
    """For a command, which has no time to read every declaration."""
    file = _FOLDER / layer / f"{name}.sql"
    return file.read_text(encoding="utf-8") if file.exists() else None


def marts() -> dict[str, Table]:
    """The tables that a release publishes."""
    return {name: table for name, table in tables().items() if table.layer == "marts"}


def _copy_opening_columns(name: str, declared: dict[str, Any]) -> None:
    """A table that `opens_like` another has that one's columns first."""
    if other := declared[name].pop("opens_like", None):
        _copy_opening_columns(other, declared)
        copied = {column: f"{other}.{column}" for column in declared[other]["columns"]}
        declared[name]["columns"] = copied | declared[name].get("columns", {})


def _table(name: str, layer: str, declared: dict[str, Any]) -> Table:
    query = query_of(layer, name)
    settings = dict(declared.get(name, {}))
    if query is not None:
        opening = query.split("\n\n", 1)[0].splitlines()
        settings["grain"] = " ".join(line[2:].strip() for line in opening if line.startswith("--"))
    settings["key"] = tuple(settings.get("key", ()))
    settings["columns"] = tuple(
        Column(name=column, **_column_settings(f"{name}.{column}", declared)) for column in settings.get("columns", ())
    )
    table = Table(name=name, layer=layer, query=query, **settings)
    return _with_added_columns(table) if layer == "marts" else table


def _with_added_columns(table: Table) -> Table:
    """They come last. A table that names several rounds is dated by `round`, or else by each of them."""
    rounds = [c.name for c in table.columns if c.type == "VARCHAR" and c.name.endswith("_round")]
    facts = [
        RoundFact(f"{column}_{fact}", column, fact)
        for column in (["round"] if "round" in table.column_names else rounds)
        for fact in _ROUND_FACTS
        if f"{column}_{fact}" not in table.column_names and not (column == "round" and fact in table.column_names)
    ]
    added = [Column(f.name, _ROUND_FACTS[f.fact][0], _ROUND_FACTS[f.fact][1].format(f.round_column)) for f in facts]
    if table.row_number:
        added.append(Column(table.row_number, "BIGINT", "The row's number. It may differ in the next release."))
    key = (table.row_number,) if table.row_number else table.key
    return replace(table, columns=(*table.columns, *added), key=key, round_facts=tuple(facts))


def _column_settings(address: str, declared: dict[str, Any]) -> dict[str, Any]:
    table, column = address.split(".")
    entry = declared[table]["columns"][column]
    settings = {"like": entry} if isinstance(entry, str) else dict(entry)
    if "like" not in settings:
        return settings
    original = _column_settings(settings.pop("like"), declared)
    return {name: original[name] for name in _INHERITED if name in original} | settings
