"""Local files as a file system for DuckDB that has no way to write, move or remove one."""

from pathlib import Path
from typing import Any, BinaryIO

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem


class ReadOnlyFiles(AbstractFileSystem):  # type: ignore[misc]
    protocol = "readonly"
    root_marker = "/"
    _local = LocalFileSystem()

    def ls(self, path: str, detail: bool = True, **options: Any) -> Any:
        return self._local.ls(self._strip_protocol(path), detail)

    def info(self, path: str, **options: Any) -> Any:
        return self._local.info(self._strip_protocol(path))

    def modified(self, path: str) -> Any:
        return self._local.modified(self._strip_protocol(path))

    def _open(self, path: str, mode: str = "rb", **options: Any) -> BinaryIO:
        if mode != "rb":
            raise PermissionError(f"{path} cannot be written, since queries are read-only")
        return Path(path).open("rb")
