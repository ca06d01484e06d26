"""The rounds in a `--source` folder: plain folders, git clones or bare repositories."""

import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from pillars.base.catalog.rules import ROUND_NAME
from pillars.base.errors import UsageError
from pillars.base.home import write_atomically
from pillars.pipelines.submissions.fetch.folder import Folder
from pillars.pipelines.submissions.fetch.git import Repository, git_dir_of
from pillars.pipelines.submissions.layout import is_wanted, may_hold_wanted
from pillars.pipelines.submissions.parsed_round import LOCAL, RoundFiles

ROUND_FOLDER = re.compile(rf"training_results_({ROUND_NAME})(?:\.git|-main|-master)?", re.IGNORECASE)
_UNREADABLE = "0" * 40


def round_folders(source: Path) -> dict[str, Path]:
    if not source.is_dir():
        raise UsageError(f"--source {source} is not a folder.")
    found: dict[str, Path] = {}
    for entry in sorted(source.iterdir()):
        if (match := ROUND_FOLDER.fullmatch(entry.name)) and found.setdefault(match[1].lower(), entry) != entry:
            raise UsageError(f"{found[match[1].lower()]} and {entry} are the same round. Remove one.")
    if not found:
        advice = " Pass the folder above it." if ROUND_FOLDER.fullmatch(source.name) else ""
        raise UsageError(f"--source {source} holds no training_results_vX.Y entry.{advice}")
    return found


def list_round(round_name: str, folder: Path, cache: Path) -> RoundFiles:
    """Of a git repository, what HEAD holds."""
    if (git_dir := git_dir_of(folder)) is None:
        blob_ids = _blob_ids(Folder(folder), cache / f"{round_name}.json")
        version = _digest(blob_ids)
        return RoundFiles(round_name, LOCAL, version, blob_ids, {_UNREADABLE}, location=str(folder))
    repository = Repository(git_dir)
    commit, committed_on = repository.commit()
    blob_ids = repository.files(commit, is_wanted)
    lacking = set(blob_ids.values()) - repository.present(blob_ids.values())
    version = f"{commit}-lacking-{len(lacking)}" if lacking else commit
    return RoundFiles(round_name, LOCAL, version, blob_ids, lacking, commit, committed_on, str(git_dir))


def _digest(blob_ids: dict[str, str]) -> str:
    return hashlib.sha256(msgspec.json.encode(blob_ids, order="sorted")).hexdigest()[:40]


def _blob_ids(folder: Folder, memory: Path) -> dict[str, str]:
    """Only files that changed on disk since last time are read again."""
    known: dict[str, str] = {}
    with suppress(OSError, ValueError):
        known = msgspec.json.decode(memory.read_bytes(), type=dict[str, str])
    stamps = {path: folder.stamp(path) for path in folder.paths(may_hold_wanted, is_wanted)}

    def blob_id(path: str) -> str:
        try:
            return folder.blob_id(path)
        except OSError:
            return _UNREADABLE

    if changed := [path for path, stamp in stamps.items() if known.get(stamp, _UNREADABLE) == _UNREADABLE]:
        with ThreadPoolExecutor(4) as pool:
            known.update(zip((stamps[path] for path in changed), pool.map(blob_id, changed), strict=True))
        write_atomically(memory, msgspec.json.encode({stamp: known[stamp] for stamp in stamps.values()}))
    # A name that is not UTF-8 cannot be stored as it is, so its file counts as unreadable.
    named = ((path, os.fsencode(path).decode(errors="backslashreplace")) for path in stamps)
    return {name: known[stamps[path]] if name == path else _UNREADABLE for path, name in named}
