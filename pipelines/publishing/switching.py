"""Moving `current` between releases, and keeping the last few."""

import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from pillars.base.errors import PillarsError
from pillars.base.home import Home, write_atomically
from pillars.base.manifest import FILE_NAME, Inputs, Manifest, damage_to, kept_releases, read_manifest
from pillars.pipelines.publishing.release_history import release_number

RELEASES_KEPT = 5


def next_number(home: Home) -> int:
    return 1 + max((release_number(folder.name) for folder in home.releases.glob(f"{'[0-9]' * 6}-*")), default=0)


def switch_to(home: Home, release: str) -> None:
    link = home.root / ".current.new"
    link.unlink(missing_ok=True)
    link.symlink_to(Path(home.releases.name) / release, target_is_directory=True)
    if not home.current.is_symlink() and (home.current / FILE_NAME).exists():
        # A copy of the home folder that followed links has a folder here, which a rename cannot replace.
        shutil.rmtree(home.current)
    link.replace(home.current)


def _before(home: Home, manifest: Manifest | None) -> Manifest | None:
    return read_manifest(home.releases / manifest.previous) if manifest and manifest.previous else None


def prune(home: Home) -> None:
    releases = kept_releases(home)
    kept = {manifest.release for manifest in releases[-RELEASES_KEPT:]}
    manifest = read_manifest(home.current)
    for _ in range(RELEASES_KEPT):
        kept |= {manifest.release} if manifest else set()
        manifest = _before(home, manifest)
    doomed = home.releases / ".pruned"
    for manifest in releases:
        if manifest.release not in kept:
            # Renamed first, so that a kill cannot leave half a release under a release's name.
            shutil.rmtree(doomed, ignore_errors=True)
            (home.releases / manifest.release).rename(doomed)
    shutil.rmtree(doomed, ignore_errors=True)


def rolled_back_inputs(home: Home) -> list[Inputs]:
    with suppress(FileNotFoundError, ValueError):
        return msgspec.json.decode(home.rollback_marker.read_bytes(), type=list[Inputs])
    return []


def roll_back(home: Home) -> tuple[Manifest, Manifest]:
    """The release that was current, and the one that now is."""
    current = read_manifest(home.current_release())
    if current is None or (earlier := _before(home, current)) is None:
        raise PillarsError(f"{home.releases} holds no release before the current one.")
    if damage := damage_to(home.releases / earlier.release):
        raise PillarsError(f"The release before this one, {earlier.release}, is damaged: {'; '.join(damage)}.")
    write_atomically(home.rollback_marker, msgspec.json.encode([*rolled_back_inputs(home), current.inputs]))
    switch_to(home, earlier.release)
    return current, earlier
