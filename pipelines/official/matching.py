"""Which result each published time belongs to. Where that is unsure, none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from pillars.base.catalog.rules import squeeze
from pillars.base.database import Row
from pillars.pipelines.official.export import Entry
from pillars.pipelines.official.rounding import is_as_published, rounding

# A time printed this finely identifies a result by itself.
_FINGERPRINT_ROUNDING = 2e-6


def _same_time(entry: Entry, result: Row) -> bool:
    return bool(is_as_published(result["time_to_train_minutes"], entry.minutes, entry.decimals))


def _same_submitter(entry: Entry, result: Row) -> bool:
    return squeeze(entry.organization) == squeeze(result["submitter"])


def _same_name(entry: Entry, result: Row) -> bool:
    return squeeze(entry.system_name) in {squeeze(result["system_name"] or ""), squeeze(result["system"])} - {""}


def _same_count(entry: Entry, result: Row) -> bool:
    if entry.accelerator_count is None:
        return True
    nodes = 1 if entry.is_count_total else result["node_count"] or 1
    return result["accelerator_count"] in (entry.accelerator_count, entry.accelerator_count * nodes)


def _narrowed(entry: Entry, candidates: list[Row]) -> list[Row]:
    tests: tuple[Callable[[Entry, Row], bool], ...] = (_same_submitter, _same_name, _same_count)
    for agrees in tests:
        candidates = [result for result in candidates if agrees(entry, result)] or candidates
    return candidates


def _candidates(entries: Sequence[Entry], results: Sequence[Row]) -> dict[Entry, list[Row]]:
    peers: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for result in results:
        peers[result["round"], result["benchmark"]].append(result)
    submitters = {(result["round"], squeeze(result["submitter"])) for result in results}

    def of_its_submitter(entry: Entry) -> list[Row]:
        # The table may use a name that no folder has, such as Sustainable Metal Cloud for smc.
        is_folder_name = (entry.round, squeeze(entry.organization)) in submitters
        return [r for r in peers[entry.round, entry.benchmark] if not is_folder_name or _same_submitter(entry, r)]

    def is_it_by_time(entry: Entry, result: Row) -> bool:
        is_fine = rounding(entry.minutes, entry.decimals) <= _FINGERPRINT_ROUNDING * entry.minutes
        is_alike = _same_name(entry, result) or (_same_submitter(entry, result) and _same_count(entry, result))
        return _same_time(entry, result) and (is_fine or is_alike)

    found = {e: _narrowed(e, [r for r in of_its_submitter(e) if is_it_by_time(e, r)]) for e in entries}
    taken = {candidates[0]["result_id"] for candidates in found.values() if len(candidates) == 1}
    for entry in (entry for entry in entries if not found[entry]):
        free = (result for result in of_its_submitter(entry) if result["result_id"] not in taken)
        found[entry] = [result for result in free if _same_name(entry, result) and _same_count(entry, result)]
    return found


def _outcome(entry: Entry, result: Row) -> str:
    if result["time_to_train_minutes"] is None:
        return "not_scored_here"
    if not _same_time(entry, result):
        return "time_differs"
    return "matched" if _same_count(entry, result) else "count_differs"


def reconcile(entries: Sequence[Entry], results: Sequence[Row]) -> list[Row]:
    """A row per published time, and per result of those rounds that no published time accounts for."""
    found = _candidates(entries, results)
    claims = Counter(candidates[0]["result_id"] for candidates in found.values() if len(candidates) == 1)
    rows = []
    for entry, candidates in found.items():
        result = candidates[0] if len(candidates) == 1 and claims[candidates[0]["result_id"]] == 1 else None
        outcome = _outcome(entry, result) if result else "unsure" if candidates else "only_published"
        rows.append(_row(outcome, entry, result))
    matched, rounds = {row["result_id"] for row in rows}, {entry.round for entry in entries}
    unaccounted = (result for result in results if result["round"] in rounds and result["result_id"] not in matched)
    return rows + [_row("only_computed", None, result) for result in unaccounted]


def _row(outcome: str, entry: Entry | None, result: Row | None) -> Row:
    known = result or {}
    return {
        "round": entry.round if entry else known["round"],
        "benchmark": entry.benchmark if entry else known["benchmark"],
        "outcome": outcome,
        "public_id": entry and entry.public_id,
        "organization": entry and entry.organization,
        "published_system_name": entry and entry.system_name,
        "published_minutes": entry and entry.minutes,
        "published_accelerator_count": entry and entry.accelerator_count,
        "result_id": known.get("result_id"),
        "division": known.get("division"),
        "time_to_train_minutes": known.get("time_to_train_minutes"),
        "accelerator_count": known.get("accelerator_count"),
    }
