"""Publishing a release: written aside, made read-only, and then switched to in one step."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from pillars.base.errors import PillarsError
from pillars.base.home import Home
from pillars.base.manifest import FILE_NAME, Manifest, checksum, last_release, last_whole_release
from pillars.base.source_state import SourceState
from pillars.base.versions import EVERYTHING, answering_version, code_version
from pillars.pipelines.publishing import switching as history
from pillars.pipelines.publishing.files import write_duckdb, write_table_files
from pillars.pipelines.publishing.quality import write_documents
from pillars.pipelines.publishing.release_history import release_rows
from pillars.pipelines.publishing.report.page import write_report
from pillars.pipelines.runtime.build import Build
from pillars.pipelines.runtime.provenance import stale_assets
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import CachedSheet

_STALE_ASSETS_NAMED = 8


def require_current(build: Build) -> None:
    """Holds even when single assets are materialised. `quality_checks` is made only from tables that pass."""
    if stale := stale_assets(build, "quality_checks"):
        named = ", ".join(stale[:_STALE_ASSETS_NAMED]) + (" and more" if stale[_STALE_ASSETS_NAMED:] else "")
        raise PillarsError(f"Nothing is published, since these are stale: {named}. Materialize all.")


def publish(home: Home, build: Build, sources: list[SourceState]) -> Manifest:
    now, previous = datetime.now(UTC).replace(microsecond=0), last_release(home)
    name = f"{history.next_number(home):06}-{now:%Y%m%dT%H%M%SZ}"
    manifest = Manifest(name, previous.release if previous else None, now, code_version(*EVERYTHING), sources)
    manifest.pillars_version = answering_version()
    draft = home.releases / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        rows = release_rows(last_whole_release(home), manifest, build.read("results"), build.read("changes"))
        build.write("releases", rows)
        draft.mkdir(parents=True)
        with ThreadPoolExecutor(1) as pool:
            table_files = pool.submit(write_table_files, build, draft)
            write_duckdb(build, draft / "warehouse.duckdb")
            write_report(draft, name, now.date())
            table_files.result()
        write_documents(build, draft / "expectations")
        shutil.copytree(build.inputs, draft / "inputs")
        for sheet in sheets():
            CachedSheet(home, sheet).copy_edition(draft / "inputs")
        files = {path.relative_to(draft).as_posix(): path for path in sorted(draft.rglob("*")) if path.is_file()}
        manifest.file_sizes = {file: path.stat().st_size for file, path in files.items()}
        with ThreadPoolExecutor() as pool:
            manifest.file_checksums = dict(zip(files, pool.map(checksum, files.values()), strict=True))
        (draft / FILE_NAME).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
        _seal(draft)
        draft.rename(home.releases / name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    history.switch_to(home, name)
    if previous is None or previous.inputs != manifest.inputs:
        home.rollback_marker.unlink(missing_ok=True)
    history.prune(home)
    return manifest


def _seal(folder: Path) -> None:
    """On the disk before `current` points here, even if the power then fails."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(_seal_one, (*folder.rglob("*"), folder)))


def _seal_one(path: Path) -> None:
    if path.is_file():
        path.chmod(path.stat().st_mode & 0o444)
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
