"""Reading a round from a plain folder."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pillars.base.errors import PillarsError
from pillars.pipelines.submissions.fetch.git import CHUNK_BYTES

MAX_DEPTH = 16


@dataclass(frozen=True)
class Folder:
    root: Path

    def paths(self, enter: Callable[[str], bool], wanted: Callable[[str], bool], place: str = "") -> list[str]:
        """The wanted files in the folders worth entering. Both tests see a path with `place` before it.

        Links are followed, except in a circle.
        """
        found: list[str] = []

        def walk(prefix: str, ancestors: tuple[tuple[int, int], ...]) -> None:
            status = (folder := self.root / prefix).stat()
            if (identity := (status.st_dev, status.st_ino)) in ancestors:
                return
            if len(ancestors) > MAX_DEPTH:
                raise PillarsError(f"{folder} is nested more than {MAX_DEPTH} folders deep.")
            with os.scandir(folder) as entries:
                for entry in entries:
                    path = prefix + entry.name
                    if not entry.is_dir():
                        found.extend([path] * wanted(place + path))
                    elif entry.name != ".git" and enter(place + path):
                        walk(f"{path}/", (*ancestors, identity))

        walk("", ())
        return found

    def stamp(self, path: str) -> str:
        """Changes whenever the file does: unlike its modification time, ctime cannot be set back."""
        try:
            status = os.stat(f"{self.root}/{path}")  # noqa: PTH116 (a Path would cost more than the call)
        except OSError:
            return "unreadable"
        return f"{status.st_dev}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"

    def blob_id(self, path: str) -> str:
        """The id that git would give the file, so that folders and repositories share parsed files."""
        digest = hashlib.sha1(b"blob %d\0" % (self.root / path).stat().st_size, usedforsecurity=False)
        for chunk in self._chunks(path):
            digest.update(chunk)
        return digest.hexdigest()

    def read(self, paths: Iterable[str]) -> Iterator[Iterator[bytes]]:
        return map(self._chunks, paths)

    def _chunks(self, path: str) -> Iterator[bytes]:
        if not (real := self.root / path).is_file():
            raise FileNotFoundError(0, "it is not a regular file")
        with real.open("rb", buffering=0) as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk
