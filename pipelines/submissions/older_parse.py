"""What can be made, with no network, of a round that an earlier Pillars parsed."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pillars.base.errors import PillarsError
from pillars.pipelines.submissions.fetch.git import Repository
from pillars.pipelines.submissions.layout import is_wanted, lay_out, setup_kinds
from pillars.pipelines.submissions.parsed_round import (
    SNAPSHOT_FOLDER,
    ParsedRound,
    RoundFiles,
    parser_version,
    read_parsed,
)
from pillars.pipelines.submissions.parsers.facts import Facts
from pillars.pipelines.submissions.parsers.files import Kind


class Salvage(NamedTuple):
    files: RoundFiles
    facts: dict[tuple[str, Kind], Facts]  # by blob id and kind; the files that have none here can be read
    is_complete: bool  # whether a new download would give the same


def salvage(old: ParsedRound, git_dir: Path) -> Salvage:
    """Each file's facts are the snapshot's, else read again from what was downloaded, else the old ones."""
    files, facts, is_listed_whole = old.round_files(), {}, False
    files.location = str(git_dir)
    if (bundled := read_parsed(SNAPSHOT_FOLDER, old.round)) and bundled.parser_version == parser_version():
        facts = _facts_of(bundled)
        is_listed_whole = old.commit == bundled.commit
        # The first Pillars listed no configs. Those of another commit are still held against each result's logs.
        if is_listed_whole or not setup_kinds(old.files):
            files.blob_ids |= {path: bundled.files[path].blob_id for path in setup_kinds(bundled.files)}

    blobs = {(files.blob_ids[path], kind) for path, kind in lay_out(files.blob_ids).kinds.items()}
    absent = {blob_id for blob_id, _ in blobs - facts.keys()} - files.lacking
    if old.commit:
        with suppress(PillarsError):
            absent -= Repository(git_dir).present(absent)
            is_listed_whole = is_listed_whole or Repository(git_dir).files(old.commit, is_wanted) == files.blob_ids
    facts = {blob: found for blob, found in _facts_of(old).items() if blob[0] in absent} | facts
    files.lacking |= {blob[0] for blob in blobs - facts.keys() if blob[0] in absent}
    return Salvage(files, facts, is_listed_whole and not absent)


def _facts_of(parsed: ParsedRound) -> dict[tuple[str, Kind], Facts]:
    files = ((parsed.files[path], kind) for path, kind in lay_out(parsed.files).kinds.items())
    return {(file.blob_id, kind): file.facts for file, kind in files if file.facts is not None}
