"""MLCommons renumbers entries: which earlier IDs a later table replaces."""

from collections.abc import Sequence

from pillars.base.catalog.rules import squeeze
from pillars.base.database import Row
from pillars.pipelines.official.export import Entry
from pillars.pipelines.official.matching import reconcile


def updated(earlier: Sequence[Entry], later: Sequence[Entry], results: Sequence[Row]) -> list[Entry]:
    """The later entries, and those earlier ones whose ID and result they leave alone."""
    if not earlier:
        return list(later)
    ids, contents = {entry.public_id for entry in later}, set(map(_content, later))
    claimed = {row["result_id"]: row["outcome"] for row in reconcile(later, results) if _is_linked(row)}
    replaced = {
        (row["public_id"], row["benchmark"])
        for row in reconcile(earlier, results)
        if _is_linked(row) and row["result_id"] in claimed
        # With a new ID and a time that does not fit, it may be another system of the same name.
        if claimed[row["result_id"]] != "time_differs" or row["outcome"] == "time_differs"
    }
    kept = (e for e in earlier if e.public_id not in ids and (e.public_id, e.benchmark) not in replaced)
    return [*(entry for entry in kept if _content(entry) not in contents), *later]


def reassigned_ids(bundled: Sequence[Row], compared: Sequence[Row]) -> set[str]:
    """The IDs that imports give to other results than the bundled list does."""
    pairs = {(row["public_id"], row["result_id"].casefold()) for row in bundled}
    published = [row for row in compared if row["public_id"]]
    upheld = {
        row["public_id"]
        for row in published
        if row["outcome"] == "unsure" or (row["public_id"], (row["result_id"] or "").casefold()) in pairs
    }
    return {row["public_id"] for row in published} - upheld


def _is_linked(row: Row) -> bool:
    return bool(row["result_id"] and row["public_id"])


def _content(entry: Entry) -> tuple[object, ...]:
    names = squeeze(entry.organization), squeeze(entry.system_name)
    return entry.round, entry.benchmark, *names, entry.accelerator_count, entry.minutes
