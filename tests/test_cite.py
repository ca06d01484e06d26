"""The footnote that MLCommons asks for, and where it says that the data came from."""

from datetime import UTC, date, datetime
from pathlib import Path

import duckdb
import pytest

from pillars.base import citation
from pillars.base.settings import Settings
from pillars.pipelines.publishing.freshness import freshness
from pillars.pipelines.runtime.request import Request
from pillars.pipelines.submissions.fetch.last_listing import Listing, last_listing
from pillars.pipelines.submissions.fetch.versions import ask_versions

URL = "https://github.com/mlcommons/training_results_v4.1"
READ = {"round": "v4.1", "commit": "abcdef012345", "committed_on": date(2024, 12, 11), "retrieved_on": date(2026, 3, 1)}
COMMIT = "(commit abcdef0 of 2024-12-11)"


def test_cite_gives_every_part_of_the_footnote(real_warehouse):
    note = real_warehouse("cite", "v4.1/NVIDIA/b200_n8_preview_nemo/gpt3").out
    parts = [
        "MLPerf\u00ae Training v4.1 Closed GPT-3",
        "NVIDIA",
        "64 x",
        "preview",
        f"bundled snapshot of {URL}/tree/b87b9e3",
        "(commit b87b9e3 of 2024-12-11)",
        "entry 4.1-0082",
        "minutes (unverified)",
        "Result not verified by MLCommons Association.",
        "Unverified results have not been through an MLPerf\u00ae review",
        "registered and unregistered trademarks",
    ]
    assert [part for part in parts if part not in note] == []
    assert "Retrieved" not in note


def test_a_published_time_is_verified_and_needs_no_warning(real_warehouse):
    notes = [row["footnote"] for row in real_warehouse.rows("cite", "3.0-2087")]
    assert ["73.229 minutes. Result verified by MLCommons Association. The MLPerf" in note for note in notes] == [True]


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ({"origin": f"{URL}.git"}, f"Retrieved from {URL} on 2026-03-01 {COMMIT}"),
        ({"origin": "/home/me/training_results_v4.1.git"}, f"Retrieved on 2026-03-01 from a mirror of {URL} {COMMIT}"),
        ({"origin": URL.replace("mlcommons", "me")}, f"Retrieved on 2026-03-01 from a mirror of {URL} {COMMIT}"),
        ({"origin": "local"}, f"Read on 2026-03-01 from a local copy of {URL} {COMMIT}"),
        ({"origin": "snapshot"}, f"Taken from Pillars' bundled snapshot of {URL} {COMMIT}"),
        (
            {"origin": "local", "commit": None},
            f"Read on 2026-03-01 from a local folder that was not checked against {URL}",
        ),
    ],
)
def test_only_a_download_from_github_is_cited_as_one(read, expected):
    assert citation.provenance(READ | read) == expected


def test_rounds_and_status_say_that_the_snapshot_is_one(real_warehouse):
    assert real_warehouse.sql("SELECT origin_kind, provenance FROM rounds WHERE round = 'v4.1'") == [
        ("snapshot", f"Taken from Pillars' bundled snapshot of {URL} (commit b87b9e3 of 2024-12-11)")
    ]
    assert "no record of a look for later rounds" in real_warehouse("status").err


def test_freshness_names_the_last_look_and_the_rounds_that_are_lacking():
    release = duckdb.connect().execute("""
        CREATE TABLE rounds AS SELECT 'v5.1' AS round, 501 AS round_order, NULL AS commit, NULL AS committed_on,
            DATE '2026-03-01' AS retrieved_on;
        CREATE TABLE sources AS
            FROM (VALUES ('v5.1', 'round', 'local', NULL), ('list', 'discovery', '', DATE '2026-03-02'))
            AS t(source, kind, origin, retrieved_on)
    """)
    assert freshness(release)[1] == "Later rounds were last looked for on 2026-03-02."
    _, looked, lacking = freshness(release, Listing(date(2026, 8, 1), {"v5.0", "v5.1", "v10.0"}))
    assert "2026-08-01" in looked
    assert "v6.0" in lacking
    assert "v10.0, which this release lacks" in lacking
    assert "v5" not in lacking


def test_only_a_listing_that_succeeds_counts_as_a_look(github, pillars, monkeypatch):
    monkeypatch.setenv("PILLARS_HOME", str(pillars.home))
    settings = Settings.from_environment()
    with monkeypatch.context() as patch:
        patch.setenv("PILLARS_GITHUB_API", "http://127.0.0.1:1")
        assert ask_versions(Settings.from_environment(), Request()).discovery.retrieved_on is None
    assert last_listing(settings.home) is None
    before = datetime.now(UTC).date()
    assert before <= ask_versions(settings, Request()).discovery.retrieved_on == last_listing(settings.home).listed_on


def test_notice_has_the_legend():
    notice = (Path(__file__).parents[1] / "NOTICE").read_text(encoding="utf-8")
    assert citation.TRADEMARK in " ".join(notice.split())
