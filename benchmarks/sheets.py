"""Times downloading and parsing the spec sheets: python benchmarks/sheets.py FOLDER_OF_SHEETS

With pdfplumber installed, it also times that library extracting the bare text of the tables' pages.
"""

import sys
import tempfile
import threading
import timeit
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.specs.figure_rows import raw_tables
from pillars.pipelines.specs.reader import read_sheet
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import bundled


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # every sheet is asked for at once


def parse(folder: Path) -> None:
    for name, sheet in sheets().items():
        assert read_sheet((folder / name).read_bytes(), sheet).figures


def extract_with_pdfplumber(folder: Path) -> None:
    for name, edition in bundled().items():
        if pages := sorted({figure.page for figure in edition.figures if figure.page}):
            with import_module("pdfplumber").open(folder / name, pages=pages) as document:
                for page in document.pages:
                    page.extract_text()


def main(folder: Path, scratch: Path) -> None:
    server = Server(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    mirror = f"http://127.0.0.1:{server.server_port}"

    def download(home: Path) -> None:
        states = update_sheets(Settings(Home(home), sheets_mirror=mirror), online=True)
        assert not any(state.error for state in states), states

    download(scratch / "warm")
    work: dict[str, Callable[[], object]] = {
        "parse every sheet": lambda: parse(folder),
        "download every sheet (loopback)": lambda: download(Path(tempfile.mkdtemp(dir=scratch))),
        "ask again, nothing changed": lambda: download(scratch / "warm"),
        "raw tables, nothing changed": lambda: raw_tables(Home(scratch / "warm"), scratch / "specs.csv"),
        "raw tables, from the bundle": lambda: raw_tables(Home(scratch / "empty"), scratch / "specs.csv"),
    }
    if find_spec("pdfplumber"):
        work["pdfplumber, text of the same pages"] = lambda: extract_with_pdfplumber(folder)
    seconds = {name: min(timeit.repeat(task, number=1, repeat=3)) for name, task in work.items()}
    for name, taken in seconds.items():
        print(f"{name:36}{taken:8.3f} s{taken / seconds['parse every sheet']:8.2f} x the parse")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
