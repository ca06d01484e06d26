"""What a release says of itself, and which releases a home folder has."""

import zlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec

from pillars.base.home import Home
from pillars.base.source_state import SourceState
from pillars.base.versions import answering_version

FILE_NAME = "manifest.json"

Inputs = dict[str, str]  # the version of the code, and of each source


class Manifest(msgspec.Struct):
    release: str
    previous: str | None  # the release that was current when this one was published
    published_at: datetime
    code_version: str
    sources: list[SourceState]
    file_sizes: dict[str, int] = {}
    file_checksums: dict[str, int] = {}  # CRC-32
    pillars_version: str = "0.2.0 or earlier"

    @property
    def inputs(self) -> Inputs:
        return inputs_of(self.code_version, self.sources)


def why_unanswerable(release: Path) -> str | None:
    """Its tables may differ from those that this code asks for, and its fit from this equation."""
    if (manifest := read_manifest(release)) and manifest.pillars_version == answering_version():
        return None
    maker = f"Pillars {manifest.pillars_version}" if manifest else "an unknown Pillars"
    return (
        f"The current release was built by {maker}, and this is {answering_version()}. "
        "Run `pillars refresh --offline`, which rebuilds it from its stored inputs."
    )


def inputs_of(code_version: str, states: Iterable[SourceState]) -> Inputs:
    return {"Pillars": code_version} | {s.source: f"{s.origin} {s.version}" for s in states if s.version}


def checksum(path: Path) -> int:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            value = zlib.crc32(chunk, value)
    return value


def damage_to(release: Path) -> list[str]:
    """How the files differ from those that were published. A careless copy can leave some out."""
    if (manifest := read_manifest(release)) is None:
        return [f"{FILE_NAME} or warehouse.duckdb is missing or unreadable"]
    found = []
    for name, size in manifest.file_sizes.items():
        path, published = release / name, manifest.file_checksums.get(name)
        if not path.is_file():
            found.append(f"{name} is missing")
        elif path.stat().st_size != size or (published is not None and checksum(path) != published):
            found.append(f"{name} has been altered")
    return found


def is_whole(release: Path) -> bool:
    return not damage_to(release)


def read_manifest(release: Path) -> Manifest | None:
    """None unless the folder is a release."""
    try:
        manifest = msgspec.json.decode((release / FILE_NAME).read_bytes(), type=Manifest)
    except (OSError, ValueError):
        return None
    return manifest if (release / "warehouse.duckdb").exists() else None


def kept_releases(home: Home) -> list[Manifest]:
    """Oldest first."""
    return [manifest for folder in sorted(home.releases.glob("[0-9]*")) if (manifest := read_manifest(folder))]


def last_release(home: Home) -> Manifest | None:
    """The current release or, if the link is lost, the newest."""
    current = read_manifest(home.current)
    if current and read_manifest(home.releases / current.release):
        return current
    return next(reversed(kept_releases(home)), None)


def last_whole_release(home: Home) -> Path | None:
    """What the coming release is compared with: the current one or, if that is damaged, the newest whole one."""
    candidates = filter(None, (last_release(home), *reversed(kept_releases(home))))
    return next(filter(is_whole, (home.releases / manifest.release for manifest in candidates)), None)
