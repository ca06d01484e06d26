"""A round as MLCommons lays it out: a row for each system, and a column for each benchmark."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import duckdb

from pillars.base.citation import (
    CITED_RESULTS,
    CITED_ROUNDS,
    FULL_NOTICE,
    SUITE,
    TRADEMARK,
    provenance,
)
from pillars.base.database import Row, rows
from pillars.base.errors import UsageError
from pillars.pipelines.official.export import PILLARS_HEADING

_RESULTS = f"""
    SELECT cited.*, host_processor
    FROM ({CITED_RESULTS}) AS cited JOIN systems USING (system_id)
    WHERE cited.round = ?
    ORDER BY result_id
"""
# In the order of the published table.
_DIVISIONS = {"closed": "Closed", "open": "Open", None: "Division not stated"}
_AVAILABILITIES = {
    "available_cloud": "Available cloud",
    "available_on_premise": "Available on-premise",
    "available": "Available",
    "preview": "Preview",
    "research": "Research, development or internal",
    None: "Not stated",
}
# A row's ID and counts must hold for each of its times.
_ONE_ROW = ("system_id", "public_id", "division", "availability", "accelerator_count", "node_count")


@dataclass(frozen=True)
class Time:
    minutes: float
    is_verified: bool


Cell = str | int | Time | None
Line = dict[str, Cell]  # by heading


def round_table(connection: duckdb.DuckDBPyConnection, round_name: str) -> list[Line]:
    loaded = {read["round"]: read for read in rows(connection, f"{CITED_ROUNDS} ORDER BY round_order")}
    if not (results := rows(connection, _RESULTS, [round_name])):
        raise UsageError(f"The release has no results of {round_name}. Its rounds are {', '.join(loaded)}.")
    benchmarks = sorted({result["benchmark_name"] for result in results}, key=str.casefold)
    source = provenance(loaded[round_name])
    return [_line(system, benchmarks, source) for system in sorted(_systems(results), key=_place)]


def _systems(results: list[Row]) -> list[list[Row]]:
    """A system's second folder of one benchmark takes a second row."""
    systems: defaultdict[object, list[Row]] = defaultdict(list)
    seen: Counter[object] = Counter()
    for result in results:
        system = tuple(result[column] for column in _ONE_ROW)
        seen[system, result["benchmark_name"]] += 1
        systems[system, seen[system, result["benchmark_name"]]].append(result)
    return list(systems.values())


def _place(results: list[Row]) -> tuple[int, int, bool, str, str]:
    first = results[0]
    section = list(_DIVISIONS).index(first["division"]), list(_AVAILABILITIES).index(first["availability"])
    return *section, not first["public_id"], first["public_id"] or "", first["system_id"].casefold()


def _line(results: list[Row], benchmarks: list[str], source: str) -> Line:
    first = results[0]
    chips, nodes, division = first["accelerator_count"], first["node_count"], _DIVISIONS[first["division"]]
    times = {
        result["benchmark_name"]: Time(result["time_to_train_minutes"], bool(result["is_as_published"]))
        for result in results
        if result["time_to_train_minutes"] is not None
    }
    legend = TRADEMARK if all(time.is_verified for time in times.values()) else FULL_NOTICE
    return {
        "Public ID": first["public_id"],
        "Division": division,
        "Availability": _AVAILABILITIES[first["availability"]],
        "Organization": first["submitter"],
        "System Name": first["system_name"],
        "Accelerator Model Name": first["chip"],
        "Total Accelerators": chips,
        "Number Of Nodes": nodes,
        "Accelerators Per Node": chips // nodes if chips and nodes and chips % nodes == 0 else None,
        "Host Processor Model Name": first["host_processor"],
        "Software": first["framework"],
        PILLARS_HEADING: _status(times),
        **{f"{name} (minutes)": times.get(name) for name in benchmarks},
        "Notes": " ".join(note for result in results for note in _notes(result)) or None,
        "System ID": first["system_id"],
        "Footnote": f"{SUITE} {first['round']} {division}. {source}. {legend}",
    }


def _status(times: dict[str, Time]) -> str:
    unverified = [name for name, time in times.items() if not time.is_verified]
    if not times:
        return "No time"
    if not unverified:
        return "As published by MLCommons"
    return "Unverified" if len(unverified) == len(times) else f"Unverified: {', '.join(unverified)}"


def _notes(result: Row) -> list[str]:
    notes = []
    if result["time_to_train_minutes"] is None:
        notes.append(f"no time, since {result['score_reason']}.")
    if result["published_minutes"] and not bool(result["is_as_published"]):
        notes.append(f"MLCommons published {result['published_minutes']:.3f} minutes.")
    if result["resubmission_of"]:
        notes.append(f"the same runs as {result['resubmission_of']}.")
    return [f"{result['benchmark_name']}: {note}" for note in notes]
