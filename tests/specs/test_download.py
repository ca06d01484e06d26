import subprocess
import sys

import pytest
from msgspec.structs import replace

from pillars.base.settings import Settings
from pillars.pipelines.specs import download
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import CachedSheet, digest
from pillars.pipelines.specs.viewer import document_links

H100 = "nvidia-h100-datasheet-sep24.pdf"
PATH = f"/{H100}"
POWER = ("h100-sxm", "tdp_w", H100)


@pytest.fixture
def revised(h100_pdf):
    return h100_pdf({"Max Thermal Design Power (TDP)": ["Up to 750W", "400W"]})


@pytest.fixture
def update(home, server):
    def run(mirror=server.url, online=True):
        states = update_sheets(Settings(home, sheets_mirror=str(mirror)), online)
        assert [state.source for state in states] == list(sheets())
        return next(state for state in states if state.source == H100)

    return run


def test_redirect_then_not_modified(server, update, held, revised):
    server.answers[PATH] = [(302, {"Location": "/moved"}, b"")]
    server.answers["/moved"] = [(200, {"ETag": '"1"'}, revised)]
    first = update()
    assert (first.version, first.error, first.origin) == (digest(revised), None, server.url + PATH)
    assert update() == first
    assert [status for path, status in server.statuses if path == "/moved"] == [200, 304]
    assert held()[0][POWER] == 750


def test_throttling_is_waited_out(server, update, revised):
    server.answers[PATH] = [(429, {"Retry-After": "0"}, b""), (200, {}, revised)]
    assert (update().version, update().error) == (digest(revised), None)


FAULTS = {
    "missing": (lambda pdf, other: (404, {}, b""), "404", None),
    "throttled": (lambda pdf, other: (429, {"Retry-After": "3600"}, b""), "429", None),
    "cut off": (lambda pdf, other: (200, {"Content-Length": len(pdf)}, pdf[:500]), "broke off", None),
    "cut off, no length": (lambda pdf, other: (200, {"Content-Length": None}, pdf[:-90]), "cut off", "sheet_damaged"),
    "damaged": (lambda pdf, other: (200, {}, b"%PDF-1.4 rubbish %%EOF"), "damaged", "sheet_damaged"),
    "empty": (lambda pdf, other: (200, {}, b""), "not a PDF", "sheet_damaged"),
    "web page": (lambda pdf, other: (200, {}, b"<html>Sign in</html>"), None, "sheet_not_offered"),
    "another product": (lambda pdf, other: (200, {}, other), None, "sheet_unrecognised"),
}


@pytest.mark.parametrize("after_revision", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_no_fault_loses_a_figure(server, update, held, h100_pdf, revised, fault, after_revision):
    answer, error, finding = FAULTS[fault]
    if after_revision:
        server.answers[PATH] = [(200, {}, revised)]
        update()
    before, _ = held()
    other = h100_pdf({"GPU Memory": ["99GB", "99GB"]}, headings=("H900 SXM", "H900 NVL"))
    server.answers[PATH] = [answer(h100_pdf(), other)]

    state = update()
    after, findings = held()

    assert after == before
    assert after[POWER] == (750 if after_revision else 700)
    assert error in state.error if error else state.error is None
    assert [found["kind"] for found in findings] == ([finding] if finding else [])

    server.answers[PATH] = [(200, {}, revised)]
    assert update().error is None
    assert held()[1] == []


def test_page_that_frames_a_viewer_that_links_to_the_pdf(server, update, revised):
    server.answers[PATH] = [(200, {}, b'<html><iframe src="/advert"></iframe><iframe\n src="/s/viewer"></iframe>')]
    viewer = b"""<!DOCTYPE html><meta property="og:title" content="sheet.pdf">
        <script>viewerTitle = 'sheet.pdf';</script><a href="/privacy.pdf">Privacy</a>
        <a id="download" href="/files/sheet.pdf?u=1&amp;use=2">Save</a>"""
    server.answers["/s/viewer"] = [(200, {}, viewer)]
    server.answers["/files/sheet.pdf?u=1&use=2"] = [(200, {"ETag": '"1"'}, revised)]
    assert update().version == update().version == digest(revised)
    assert ("/files/sheet.pdf?u=1&use=2", 304) in server.statuses


@pytest.mark.parametrize(
    "page",
    [
        "<a href=a.pdf>Sheet</a>",
        '<embed src="/v/a.pdf">',
        '<iframe src="viewer.html?file=%2Fv%2Fa.pdf"></iframe>',
        '<meta http-equiv="refresh" content="0; url=a.pdf">',
        '<script>show({"url": "http:\\/\\/127.0.0.1\\/v\\/a.pdf"})</script>',
        '<a href="file:///a.pdf"></a><a href="http://[/a.pdf"></a><![x]><a href="a.pdf"></a>',
    ],
)
def test_ways_of_linking(page):
    assert document_links(page.encode(), "http://127.0.0.1/v/page", ".pdf") == ["http://127.0.0.1/v/a.pdf"]


def test_viewer_that_frames_itself(server, update, held):
    server.answers[PATH] = [(200, {}, f'<iframe src="{PATH}"></iframe>'.encode())]
    assert update().error is None
    assert "no link to a PDF" in held()[1][0]["message"]


@pytest.mark.parametrize("suffix", ["", ".download", ".edition"])
def test_damaged_cache_recovers(server, update, held, home, revised, suffix):
    server.answers[PATH] = [(200, {"ETag": '"1"'}, revised)]
    state, figures = update(), held()
    path = home.cache / "sheets" / f"{H100}{suffix}"
    path.write_bytes(path.read_bytes().replace(b"750", b"790") + b" ")

    assert update(online=False).version == state.version
    assert held() == figures
    assert update() == state
    assert CachedSheet(home, H100).content(state.version) == revised


def test_credentials_are_used_but_not_kept(server, update, home, revised):
    server.answers[PATH] = [(200, {"ETag": '"1"'}, revised)]
    mirror = server.url.replace("//", "//reader:hunter2@")
    states = update_sheets(Settings(home, sheets_mirror=mirror), online=True)
    assert all("Authorization" in headers for _, headers in server.requests)
    assert "hunter2" not in repr(states)
    assert not any(b"hunter2" in path.read_bytes() for path in (home.cache / "sheets").iterdir())


def test_mirror_folder_works_offline(update, held, tmp_path, revised):
    (tmp_path / H100).write_bytes(revised)
    assert update(tmp_path, online=False).origin == "local"
    assert held()[0][POWER] == 750
    assert "no folder" in update(tmp_path / "absent", online=False).error
    assert held()[0][POWER] == 750


def test_without_a_mirror_the_vendors_are_asked(server, home, held, revised, monkeypatch, tmp_path):
    update_sheets(Settings(home, sheets_mirror=str(tmp_path)), online=False)
    assert {finding["kind"] for finding in held()[1]} == {"sheet_not_offered"}
    recipes = {name: replace(sheet, url=None) for name, sheet in sheets().items()}
    recipes[H100] = replace(recipes[H100], url=f"{server.url}/vendor")
    monkeypatch.setattr(download, "sheets", lambda: recipes)
    server.answers["/vendor"] = [(200, {}, revised)]

    assert not any(state.error for state in update_sheets(Settings(home), online=True))
    figures, findings = held()
    assert (figures[POWER], findings, len(server.requests)) == (750, [], 1)


def test_offline_asks_no_server(server, update):
    state = update(online=False)
    assert (state.origin, state.error, server.requests) == ("snapshot", None, [])


def test_offline_imports_nothing_heavy(home):
    program = f"""
import pathlib, sys
from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.specs.figure_rows import raw_tables
settings = Settings(Home(pathlib.Path({str(home.root)!r})))
update_sheets(settings, online=False), raw_tables(settings.home, settings.home.user_specs)
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"httpx", "polars", "pypdfium2", "openpyxl"} & set(loaded)
