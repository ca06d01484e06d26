"""The exports that a user has imported, and the public IDs that they and the bundled list give."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from pillars.base.catalog.corrections import reason_for_difference
from pillars.base.catalog.rules import FOLDER
from pillars.base.database import Row
from pillars.base.errors import PillarsError
from pillars.base.home import Home, write_atomically
from pillars.pipelines.official.export import Entry, read_export
from pillars.pipelines.official.matching import reconcile
from pillars.pipelines.official.renumbering import reassigned_ids, updated
from pillars.pipelines.official.rounding import decimals_of, is_as_published
from pillars.pipelines.runtime.findings import user_file_finding

OUTPUT_TABLES = ("raw_public_ids", "official_differences", "raw_official_findings")
BUNDLED_IDS = FOLDER / "public_ids.csv"
RESULTS_QUERY = """
    SELECT result_id, r.round, r.submitter, r.system, system_name, benchmark, r.division,
        r.accelerator_count, r.node_count, time_to_train_minutes
    FROM {results} AS r LEFT JOIN {systems} USING (system_id) ORDER BY result_id
"""


def keep_export(home: Home, export: Path) -> Path:
    """Numbered, so that a later import of an entry replaces an earlier one."""
    content, kept = export.read_bytes(), home.imported_files()
    if kept and kept[-1].read_bytes() == content:
        return kept[-1]
    numbers = (int(match[0]) for path in kept if (match := re.match(r"\d{4}(?=-)", path.name)))
    target = home.imports / f"{max(numbers, default=0) + 1:04}-{export.name[-100:]}"
    home.prepare()
    write_atomically(target, content)
    return target


def official_tables(home: Home, results: Sequence[Row]) -> dict[str, list[Row]]:
    current: list[Entry] = []
    findings = []
    for path in home.imported_files():
        name = path.relative_to(home.root).as_posix()
        notices: list[str] = []
        try:
            entries = read_export(path, notices.append)
        except PillarsError as error:
            findings.append(user_file_finding(path, "unreadable_import", error, name))
            continue
        findings += [user_file_finding(path, "import_partly_read", notice, name) for notice in notices]
        current = updated(current, entries, results)
    differences = reconcile(current, results)
    return {
        "raw_public_ids": _public_ids(results, differences),
        "official_differences": [row for row in differences if row["outcome"] != "matched"],
        "raw_official_findings": [msgspec.structs.asdict(finding) for finding in findings],
    }


def _public_ids(results: Sequence[Row], differences: Sequence[Row]) -> list[Row]:
    """The bundled IDs, and over them the imported ones."""
    loaded = {result["result_id"].casefold(): result for result in results}
    with BUNDLED_IDS.open(encoding="utf-8", newline="") as file:
        bundled = list(csv.DictReader(line for line in file if not line.startswith("#")))
    reassigned = reassigned_ids(bundled, differences)
    times = {row["result_id"]: float(row["published_minutes"]) for row in bundled if row["published_minutes"]}
    decimals = decimals_of(times.values())
    ids = {}
    for row in bundled:
        if (result := loaded.get(row["result_id"].casefold())) and row["public_id"] not in reassigned:
            published = times.get(row["result_id"])
            agrees = is_as_published(result["time_to_train_minutes"], published, int(row.get("decimals") or decimals))
            ids[result["result_id"]] = (row["public_id"], published, agrees)
    for row in differences:
        if row["result_id"] and row["public_id"]:
            agrees = None if row["outcome"] == "not_scored_here" else row["outcome"] != "time_differs"
            ids[row["result_id"]] = (row["public_id"], row["published_minutes"], agrees)
    return [
        {
            "result_id": result_id,
            "public_id": public_id,
            "published_minutes": published,
            "is_as_published": agrees,
            "published_difference_reason": reason_for_difference(result_id, published) if agrees is False else None,
        }
        for result_id, (public_id, published, agrees) in ids.items()
    ]
