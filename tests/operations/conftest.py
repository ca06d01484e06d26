import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return find


@pytest.fixture
def eventually():
    def wait(condition, seconds=240):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(1)
        return found

    return wait


@pytest.fixture(scope="session")
def postgres_server(free_port):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    # PostgreSQL refuses to run as root, and its user cannot enter pytest's own folders.
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=owner", "--auth=trust", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        yield f"127.0.0.1:{port}"
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres_url(postgres_server, tmp_path, monkeypatch):
    import psycopg

    with psycopg.connect(f"postgresql://owner@{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f'CREATE DATABASE "{tmp_path.name}"')
    monkeypatch.setenv("PILLARS_POSTGRES_URL", url := f"postgresql://owner@{postgres_server}/{tmp_path.name}")
    return url


# For a module, since Playwright's event loop would stand in the way of other tests' own.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_context(has_touch=True, viewport={"width": 1360, "height": 900}) as context:
        yield context.new_page()


@pytest.fixture
def posted(github, monkeypatch):
    """What the webhook has heard."""
    monkeypatch.setenv("PILLARS_WEBHOOK_URL", f"{github.url}/hook")
    return lambda: [json.loads(body)["text"] for path, _, body in github.requests if path == "/hook"]
