import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pillars.base.home import Home
from pillars.pipelines.runtime.http import Limits
from pillars.pipelines.specs import download
from pillars.pipelines.specs.figure_rows import raw_tables

H100_ROWS = {
    "FP64 Tensor Core": ["67 teraFLOPS", "60 teraFLOPS"],
    "TF32 Tensor Core*": ["989 teraFLOPS", "835 teraFLOPS"],
    "BFLOAT16 Tensor Core*": ["1,979 teraFLOPS", "1,671 teraFLOPS"],
    "FP8 Tensor Core*": ["3,958 teraFLOPS", "3,341 teraFLOPS"],
    "INT8 Tensor Core*": ["3,958 TOPS", "3,341 TOPS"],
    "GPU Memory": ["80GB", "94GB"],
    "GPU Memory Bandwidth": ["3.35TB/s", "3.9TB/s"],
    "Max Thermal Design Power (TDP)": ["Up to 700W", "350-400W"],
    "Interconnect": ["NVLink: 900GB/s\nPCIe: 128GB/s", "NVLink: 600GB/s\nPCIe: 128GB/s"],
    "Server Options": ["DGX H100 with 8 GPUs", "Partners"],
}


def draw_table(headings, rows, footnotes=()):
    """A one-page PDF. `^` raises the rest of a line; a row with one cell spans the columns."""
    drawn = []

    def draw(text, x, y, is_centred=False):
        for number, line in enumerate(text.split("\n")):
            plain, _, raised = line.partition("^")
            left = x - is_centred * len(plain) * 2.4  # Courier at 8 points is 4.8 wide
            plain = plain.replace("(", r"\(").replace(")", r"\)")
            drawn.append(f"BT /F 8 Tf 0 Ts {left} {y - 10 * number} Td ({plain}) Tj /F 5 Tf 3 Ts ({raised}) Tj ET")

    centres = [290 + 170 * index for index in range(len(headings))]
    for index, (label, cells) in enumerate([("", headings), *rows.items()]):
        draw(label, 30, 750 - 30 * index)
        places = [sum(centres) / len(centres)] if len(cells) == 1 else centres
        for cell, x in zip(cells, places, strict=True):
            draw(cell, x, 750 - 30 * index, is_centred=True)
    for index, note in enumerate(footnotes):
        draw(note, 30, 100 - 10 * index)

    stream = "\n".join(drawn)
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, start=1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 5\n0000000000 65535 f \n{offsets}{trailer}".encode()


@pytest.fixture
def table_pdf():
    return draw_table


@pytest.fixture
def h100_pdf():
    """An edition of the H100 sheet: `changed` replaces rows, or with None removes them."""

    def edition(changed=None, columns=(0, 1), footnotes=("* With sparsity",), headings=("H100 SXM", "H100 NVL")):
        rows = {label: cells for label, cells in (H100_ROWS | (changed or {})).items() if cells}
        picked = {label: [cells[i] for i in columns] if len(cells) > 1 else cells for label, cells in rows.items()}
        return draw_table([headings[i] for i in columns], picked, footnotes)

    return edition


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return Home(tmp_path / "home")


@pytest.fixture
def held(home):
    """What the raw tables hold now: values by (chip, field, source), and warnings."""

    def read():
        raw = raw_tables(home, home.user_specs)
        values = {(row["accelerator"], row["field"], row["source"]): row["value"] for row in raw["raw_spec_figures"]}
        return values, [finding for finding in raw["raw_spec_findings"] if finding["severity"] == "warning"]

    return read


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answers = self.server.answers.get(self.path, [(404, {}, b"")])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            status, body = 304, b""
        self.server.statuses.append((self.path, status))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def start_server(monkeypatch):
    """A loopback server. `answers[path]` lists (status, headers, body) in turn; the last one repeats."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(download, "LIMITS", Limits(backoff_seconds=0.001))
    servers = []

    def start():
        server = _Server(("127.0.0.1", 0), _Handler)
        server.answers, server.requests, server.statuses = {}, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(start_server):
    return start_server()
