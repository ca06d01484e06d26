"""What is held of each sheet: the bundled figures, and the cache of downloads and their figures."""

import hashlib
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from pillars.base.home import Home, write_atomically
from pillars.pipelines.runtime.findings import Finding
from pillars.pipelines.specs.figures import Figure

BUNDLE = Path(__file__).with_name("parsed_figures.json")

Stored = TypeVar("Stored", bound=msgspec.Struct)


class Edition(msgspec.Struct, frozen=True, omit_defaults=True):
    """The figures in use for one version of a sheet."""

    sha256: str
    retrieved_on: date
    figures: list[Figure]
    findings: list[Finding] = []
    reader_version: str = ""


class Download(msgspec.Struct, frozen=True):
    sha256: str | None = None
    origin: str = ""
    retrieved_on: date | None = None
    address_hash: str = ""  # of the address that the conditions are for, which may hold credentials
    conditions: dict[str, str] = {}  # headers for a conditional request
    notice: Finding | None = None  # about the last attempt


@cache
def bundled() -> dict[str, Edition]:
    return msgspec.json.decode(BUNDLE.read_bytes(), type=dict[str, Edition])


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class CachedSheet:
    """Whatever is missing or damaged here reads as absent."""

    home: Home
    name: str

    @property
    def path(self) -> Path:
        return self.home.cache / "sheets" / self.name

    def content(self, sha256: str | None) -> bytes | None:
        content = _read(self.path) if sha256 else b""
        return content if digest(content) == sha256 else None

    def download(self) -> Download:
        return self._load(Download, self.path.parent) or Download()

    def edition(self) -> Edition | None:
        """The release's copy outlasts the cache."""
        return self._load(Edition, self.path.parent) or self._load(Edition, self.home.current / "inputs")

    def copy_edition(self, inputs: Path) -> None:
        if edition := self.edition():
            self._write(edition, inputs)

    def save(self, stored: Download | Edition) -> None:
        if stored != self._load(type(stored), self.path.parent):
            self._write(stored, self.path.parent)

    def _write(self, stored: Download | Edition, folder: Path) -> None:
        body = msgspec.json.encode(stored)
        write_atomically(self._path_of(type(stored), folder), f"{digest(body)}\n".encode() + body)

    def _load(self, kind: type[Stored], folder: Path) -> Stored | None:
        checksum, _, body = _read(self._path_of(kind, folder)).partition(b"\n")
        try:
            return msgspec.json.decode(body, type=kind) if checksum == digest(body).encode() else None
        except msgspec.DecodeError:
            return None

    def _path_of(self, kind: type[msgspec.Struct], folder: Path) -> Path:
        return folder / f"{self.name}.{kind.__name__.lower()}"

    def version_in_use(self) -> tuple[str, date | None]:
        """The hash and date of the newest version of which the file or its figures are whole."""
        download = self.download()
        if download.sha256 and self.content(download.sha256):
            return download.sha256, download.retrieved_on
        edition = self.edition() or bundled()[self.name]
        return edition.sha256, edition.retrieved_on


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
