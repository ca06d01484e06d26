"""The webhook's summary of a new round, against a server on loopback."""

from unittest import mock

import pytest

from pillars.base.settings import Settings
from pillars.pipelines.publishing.announcing import announce_new_rounds
from pillars.pipelines.publishing.webhook import post_summary
from tests.builders import result_files, small_round

pytestmark = pytest.mark.usefixtures("remembered_work")


@pytest.mark.slow
def test_a_new_round_is_announced_once_and_only_when_it_is_published(pillars, github, posted, monkeypatch):
    github.push("v4.0", small_round())
    pillars("refresh", "--source", github.root)
    assert posted() == []

    github.push("v3.1", result_files(200))
    github.push("v4.1", small_round() | result_files(20, system="rack", nodes=8))
    github.push("v9.0", small_round("new_model") | result_files(5, "<!channel>", nodes=64, chip="Acme Z1"))
    with monkeypatch.context() as patch:
        patch.setattr("pillars.pipelines.publishing.release.write_duckdb", mock.Mock(side_effect=OSError("no room")))
        pillars("refresh", "--source", github.root, status=1)
    assert [text.splitlines()[0] for text in posted()] == ["Pillars: a refresh failed."]

    github.requests.clear()
    github.fault = lambda path, body: (503, {}) if path == "/hook" and b"v9.0 is new" in body else None
    assert "could not be notified" in pillars("refresh", "--source", github.root).err
    known, refused = posted()
    assert "round v4.1 is new" in known
    assert "20.0 min on 64 \u00d7 H100 SXM (Acme), 2.50x as fast as v4.0's 50.0 min on 8 \u00d7 B200 (Acme)" in known
    assert "does not know this round's rules" in refused
    assert "may be new: Acme Z1." in refused
    assert "\u2039!channel\u203a" in refused

    github.fault = lambda path, body: None
    release = pillars.release
    pillars("refresh", "--source", github.root)
    pillars("refresh", "--source", github.root)
    assert (posted()[2:], pillars.release) == ([refused], release)

    digest = pillars("digest").out
    assert "Not compared with earlier rounds." in digest
    assert "New organizations: \\<!channel\\>." in digest

    # A home that an earlier Pillars kept has no record, and starts from its previous release.
    (pillars.home / "announced_rounds.json").unlink()
    monkeypatch.setenv("PILLARS_HOME", str(pillars.home))
    assert announce_new_rounds(Settings.from_environment()) == ["v4.1", "v9.0"]
    pillars("rollback")
    assert announce_new_rounds(Settings.from_environment()) == []


def test_a_name_cannot_leave_the_code_block_and_a_long_summary_keeps_its_notice(github, posted):
    assert post_summary(f"{github.url}/hook", "v9.0", ["```\n@channel [a](b) R&D", "x" * 9000], "The notice.")
    _, block, after = posted()[0].split("```")
    assert ("@channel [a](b) R&D" in block, after) == (True, "\nThe notice.")
