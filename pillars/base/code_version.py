"""Hashes of Pillars' own files, so that a change to code or catalog rebuilds what depends on it."""

import hashlib
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
EVERYTHING = ("base", "sql", "expectations", "models", "questions", "pipelines")


@cache
def code_version(*folders: str) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted((_ROOT / folder).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.relative_to(_ROOT).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:16]
