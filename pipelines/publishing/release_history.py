"""The releases that led to the coming one, and their changes. Each release hands both on to the next."""

from pathlib import Path

import polars as pl

from pillars.base.catalog.rules import round_order
from pillars.base.database import Row
from pillars.base.manifest import Manifest, is_whole, read_manifest


def release_number(name: str) -> int:
    return int(name.split("-")[0])


def published_table(release: Path, name: str) -> pl.DataFrame:
    return pl.read_parquet(release / "parquet" / f"{name}.parquet", glob=False)


def _without_history(release: Path | None) -> list[Path]:
    """The release, if an earlier Pillars made it, and those before it that are kept. Oldest first."""
    if release is None or (release / "parquet" / "releases.parquet").exists():
        return []
    manifest = read_manifest(release)
    before = release.with_name(manifest.previous) if manifest and manifest.previous else None
    return [*_without_history(before if before and is_whole(before) else None), release]


def earlier_changes(previous: Path) -> list[Row]:
    if not (releases := _without_history(previous)):
        return published_table(previous, "changes").to_dicts()
    return [
        row | {"release_number": release_number(release.name)}
        for release in releases
        for row in published_table(release, "changes").to_dicts()
    ]


def release_rows(previous: Path | None, coming: Manifest, results: pl.DataFrame, changes: pl.DataFrame) -> list[Row]:
    def row(manifest: Manifest, rounds: pl.Series) -> Row:
        number = release_number(manifest.release)
        return {
            "release_number": number,
            "release": manifest.release,
            "published_on": manifest.published_at.date(),
            "published_at": f"{manifest.published_at:%Y-%m-%dT%H:%M:%SZ}",
            "code_version": manifest.code_version,
            "newest_round": max(rounds.unique(), key=round_order),
            "round_count": rounds.n_unique(),
            "result_count": len(rounds),
            "change_count": (changes["release_number"] == number).sum(),
        }

    earlier = [
        row(manifest, published_table(release, "results")["round"]) | {"previous_release": manifest.previous}
        for release in _without_history(previous)
        if (manifest := read_manifest(release))
    ]
    if previous and not earlier:
        earlier = published_table(previous, "releases").to_dicts()
    own = row(coming, results["round"]) | {"previous_release": previous and previous.name, "is_current": True}
    return [*(known | {"is_current": False} for known in earlier), own]
