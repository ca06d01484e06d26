"""Pillars' version, and hashes of its own files, so that a change to code or catalog rebuilds what depends on it."""

import hashlib
import os
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
EVERYTHING = ("base", "sql", "expectations", "models", "questions", "pipelines")


@cache
def code_version(*folders: str) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        found = (
            (Path(parent), files) for parent, _, files in os.walk(_ROOT / folder) if not parent.endswith("__pycache__")
        )
        for path in sorted(parent / name for parent, files in found for name in files):
            digest.update(path.relative_to(_ROOT).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def answering_version() -> str:
    """What a release must share with the code that questions it: the product, the tables, and the fit's equation."""
    from importlib.metadata import version

    return f"{version('pillars-warehouse')}+{code_version('base/catalog', 'sql/marts', 'models')}"
