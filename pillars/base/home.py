"""The layout of the folder that holds everything Pillars writes."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pillars.base.errors import PillarsError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def current(self) -> Path:
        return self.root / "current"

    @property
    def releases(self) -> Path:
        return self.root / "releases"

    @property
    def cache(self) -> Path:
        """Downloads and parsed inputs. Any of it may be missing or damaged."""
        return self.root / "cache"

    @property
    def build(self) -> Path:
        """The tables of the refresh under way."""
        return self.root / "build"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    @property
    def imports(self) -> Path:
        return self.root / "imports"

    @property
    def user_specs(self) -> Path:
        return self.root / "specs.csv"

    @property
    def user_claims(self) -> Path:
        return self.root / "claims.csv"

    @property
    def rollback_marker(self) -> Path:
        return self.root / "rolled_back.json"

    @property
    def last_check(self) -> Path:
        return self.root / "last_check.json"

    @property
    def announced_rounds(self) -> Path:
        return self.root / "announced_rounds.json"

    def imported_files(self) -> list[Path]:
        return sorted(path for path in self.imports.glob("[!.]*") if path.is_file())

    def check_format(self) -> None:
        marker = self.root / "format_version"
        if marker.exists() and (found := marker.read_text().strip()) != str(FORMAT_VERSION):
            raise PillarsError(
                f"{marker} says format {found!r}, and this Pillars reads format {FORMAT_VERSION}. "
                "Upgrade Pillars, or set PILLARS_HOME to another folder."
            )

    def prepare(self) -> None:
        self.check_format()
        if not (marker := self.root / "format_version").exists():
            write_atomically(marker, f"{FORMAT_VERSION}\n".encode())

    def made_at(self) -> datetime | None:
        marker = self.root / "format_version"
        return datetime.fromtimestamp(marker.stat().st_mtime, UTC) if marker.exists() else None

    def current_release(self) -> Path:
        """The release's own path, which stays whole when `current` moves on."""
        self.check_format()
        if not (self.current / "warehouse.duckdb").exists():
            raise PillarsError(
                f"Nothing is published in {self.root}. Run `pillars refresh --offline`, or set PILLARS_HOME."
            )
        return self.current.resolve()


def write_atomically(path: Path, content: bytes, is_durable: bool = True) -> None:
    """Leave either the old file or the whole new one, even if killed. A durable one outlasts a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if is_durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
