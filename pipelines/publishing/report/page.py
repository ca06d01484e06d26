"""`report.html`: one file that holds its style, its scripts and its data."""

import base64
import gc
import re
import zlib
from datetime import date
from pathlib import Path

import msgspec

from pillars.base.database import attach_release
from pillars.pipelines.publishing.report.parts import parts_of
from pillars.pipelines.publishing.report.privacy import hide_users_chips

_FOLDER = Path(__file__).parent
_COMPRESSION = 2  # every refresh pays for it, and higher levels save little


def report_page(release: Path, name: str, published_on: date) -> str:
    with attach_release(release) as connection:
        connection.execute("SET threads = 1")  # the queries are small, and more threads only spend more CPU
        hide_users_chips(connection)
        parts = parts_of(connection, name, published_on)
    slots = {
        "style": (_FOLDER / "report.css").read_text(encoding="utf-8"),
        "modules": msgspec.json.encode({"imports": dict(map(_module, sorted(_FOLDER.glob("scripts/*.js"))))}).decode(),
        "parts": msgspec.json.encode({key: _packed(part) for key, part in parts.items()}).decode(),
    }
    template = (_FOLDER / "template.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], template)


def write_report(release: Path, name: str, published_on: date) -> None:
    # The rows hold no cycles, and looking for some would take a fifth of the time.
    gc.disable()
    try:
        (release / "report.html").write_text(report_page(release, name, published_on), encoding="utf-8")
    finally:
        gc.enable()


def _module(script: Path) -> tuple[str, str]:
    """Its name in the import map, and its text as an address, so that modules need no other file and no bundler."""
    return f"report/{script.name}", f"data:text/javascript;base64,{base64.b64encode(script.read_bytes()).decode()}"


def _packed(part: object) -> str:
    """The page unpacks a part when a view needs it. In base64, no submitted text can close the script element."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(part), _COMPRESSION)).decode()
