"""Downloading from git's own server, and discovery, on loopback."""

import base64
import json
import random
import shutil
import subprocess
import time

import pytest

from pillars.base.errors import PillarsError
from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.pipelines.submissions import parsed_round, round_update
from pillars.pipelines.submissions.fetch.github import discover_rounds
from pillars.pipelines.submissions.fetch.upstream import Upstream
from pillars.pipelines.submissions.snapshot import __main__ as snapshot
from tests.builders import git, run_log, small_round
from tests.upstream import DROP

EDITED = "Acme/results/hopper/gpt3/result_1.txt"
TOKEN = "made-up-token-0123"

pytestmark = [pytest.mark.usefixtures("own_snapshot"), pytest.mark.usefixtures("remembered_work")]


@pytest.fixture
def settings(github, tmp_path):
    return Settings(Home(tmp_path / "home"), github.url, github.url, github_token=TOKEN)


def blob(github, path, round_name="v4.1"):
    return git(github.repository(round_name), "rev-parse", f"HEAD:{path}")


def hopper_minutes(pillars):
    return dict(pillars.sql("SELECT round, time_to_train_minutes FROM results WHERE system = 'hopper'"))


def everything(blob_ids):
    return blob_ids.values()


@pytest.mark.slow
def test_rounds_are_discovered_downloaded_and_then_cost_only_their_edits(pillars, github):
    github.push("v1.0", small_round(), branch="master")
    github.push("v4.1", small_round())
    assert "Downloading v4.1: 8 files" in pillars("refresh").err
    assert hopper_minutes(pillars) == {"v1.0": 100, "v4.1": 100}
    assert blob(github, "Acme/benchmarks/train.py") not in github.wanted_objects()

    first = pillars.release
    github.requests.clear()
    pillars("refresh")
    assert (pillars.release, github.wanted_objects()) == (first, [])

    force_pushed = github.push("v4.1", {EDITED: run_log(110)}, "--amend")
    pillars("refresh")
    assert set(github.wanted_objects()) == {force_pushed, blob(github, EDITED)}
    assert hopper_minutes(pillars) == {"v1.0": 100, "v4.1": 110}


def test_after_the_snapshot_only_what_it_lacks_is_downloaded(pillars, github, tmp_path):
    head = github.push("v4.1", small_round() | {EDITED: run_log(100) + "padding\n" * 9000})
    partial = tmp_path / "copies/training_results_v4.1"
    git(
        tmp_path,
        "clone",
        "--quiet",
        "--bare",
        "--filter=blob:limit=50k",
        f"file://{github.repository('v4.1')}",
        partial,
    )
    snapshot.regenerate.callback(partial.parent, None)
    pillars("refresh", "--offline")
    assert (hopper_minutes(pillars), github.requests) == ({"v4.1": None}, [])
    pillars("refresh")
    assert hopper_minutes(pillars) == {"v4.1": 100}
    assert set(github.wanted_objects()) == {head, blob(github, EDITED)}


@pytest.mark.slow
def test_a_new_parser_reads_the_downloaded_files_again_even_offline(pillars, github, monkeypatch):
    for name in ("v4.0", "v4.1"):
        github.push(name, small_round())
    pillars("refresh")
    shutil.rmtree(pillars.home / "cache/git/v4.0.git")
    monkeypatch.setattr(parsed_round, "code_version", lambda *folders: "new parser")
    assert "Parsing v4.1: 8 files" in pillars("refresh", "--offline", "--force").err
    assert pillars.sql("SELECT source FROM sources WHERE kind = 'round' AND notice IS NOT NULL") == [("v4.0",)]
    assert "Parsing v4.0: 8 files" in pillars("refresh").err


@pytest.mark.slow
def test_a_failing_round_keeps_its_data_while_the_others_go_on(pillars, github, monkeypatch):
    for name in ("v4.0", "v4.1"):
        github.push(name, small_round())
    pillars("refresh")
    for name in ("v4.0", "v4.1"):
        github.push(name, {EDITED: run_log(110)})
    monkeypatch.setenv("PILLARS_WEBHOOK_URL", f"{github.url}/hook")
    github.fault = lambda path, body: (503, {}) if "v4.0" in path and b"want" in body else None
    assert "503" in pillars("refresh", status=1).err
    assert hopper_minutes(pillars) == {"v4.0": 100, "v4.1": 110}
    assert pillars.sql("SELECT source FROM sources WHERE is_stale") == [("v4.0",)]
    [posted] = [json.loads(body) for path, _, body in github.requests if path == "/hook"]
    assert "v4.0" in posted["text"]

    github.fault = lambda path, body: None
    pillars("refresh")
    assert (hopper_minutes(pillars), pillars.sql("FROM sources WHERE is_stale")) == ({"v4.0": 110, "v4.1": 110}, [])

    pillars("rollback")
    pillars("rollback")
    github.fault = lambda path, body: (503, {}) if "v4.0" in path else None
    pillars("refresh", status=1)
    assert hopper_minutes(pillars) == {"v4.0": 100, "v4.1": 100}, "a fault is no change that undoes a rollback"
    assert "Nearest: v4.1" in pillars("refresh", "--rounds", "4.2", status=2).err


@pytest.mark.slow
def test_with_no_network_everything_stored_stays_and_is_marked_once(pillars, github):
    github.push("v4.1", small_round())
    pillars("refresh")
    github.close()
    pillars("refresh", status=1)
    marked = pillars.release
    assert hopper_minutes(pillars) == {"v4.1": 100}
    assert {("v4.1",), ("list of rounds",)} <= set(pillars.sql("SELECT source FROM sources WHERE is_stale"))
    pillars("refresh", status=1)
    assert pillars.release == marked


@pytest.mark.slow
def test_a_round_deleted_upstream_stays_until_shrinking_is_allowed(pillars, github):
    for name in ("v4.0", "v4.1"):
        github.push(name, small_round())
    pillars("refresh")
    shutil.rmtree(github.repository("v4.0"))
    assert "v4.0 is gone from upstream" in pillars("refresh", status=1).err
    assert set(hopper_minutes(pillars)) == {"v4.0", "v4.1"}
    pillars("refresh", "--allow-shrink")
    assert set(hopper_minutes(pillars)) == {"v4.1"}


@pytest.mark.parametrize(
    "fault", [(401, {"WWW-Authenticate": 'Basic realm="x"'}), (403, {}), (429, {}), (502, {}), DROP]
)
def test_git_retries_a_passing_fault_and_reports_a_lasting_one(github, settings, fault):
    head = github.push("v4.1", small_round())
    github.fault = lambda path, body: fault if len(github.requests) == 1 else None
    assert Upstream(settings, "v4.1").head() == head
    github.fault = lambda path, body: fault
    with pytest.raises(PillarsError) as failure:
        Upstream(settings, "v4.1").head()
    assert ("set GITHUB_TOKEN" in str(failure.value)) == (fault[0] in (401, 403, 429))


def interrupted_download(github, settings):
    """Every answer with blobs is cut in half. The files are random, so that a pack spans many packets."""
    noise = random.Random(0)
    files = {f"Acme/results/box/gpt3/result_{index}.txt": noise.randbytes(40_000) for index in range(40)}
    head = github.push("v4.1", files)
    github.fault = lambda path, body: DROP if body.count(b"want ") > 1 else None
    with pytest.raises(PillarsError):
        Upstream(settings, "v4.1").download(head, everything)
    asked = [body.count(b"want ") for _, _, body in github.requests if body.count(b"want ") > 1]
    github.fault, github.requests = lambda path, body: None, []
    return head, asked


def test_an_interrupted_download_resumes(github, settings):
    head, asked = interrupted_download(github, settings)
    assert Upstream(settings, "v4.1").download(head, everything).lacking == set()
    assert 40 == asked[0] > asked[1] > asked[2] > len(github.wanted_objects()) > 0


def test_a_download_that_was_killed_resumes(github, settings, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(Upstream, "_keep_what_arrived", lambda self: None)
        head, _ = interrupted_download(github, settings)
    assert Upstream(settings, "v4.1").download(head, everything).lacking == set()
    assert 0 < len(github.wanted_objects()) < 30


def test_damage_to_what_an_interruption_left_is_fetched_again(github, settings):
    head, _ = interrupted_download(github, settings)
    source = Upstream(settings, "v4.1")
    kept = next(source.git_dir.glob("objects/??/*"))
    kept.unlink()
    kept.write_bytes(b"damaged")
    assert source.download(head, everything).lacking == set()
    assert kept.parent.name + kept.name in github.wanted_objects()


def test_a_damaged_download_is_fetched_again(github, settings):
    head = github.push("v4.1", small_round())
    source = Upstream(settings, "v4.1")
    sound = round_update.parse_round(source.download(head, everything), {})
    pack = max(source.git_dir.glob("objects/pack/*.pack"), key=lambda path: path.stat().st_size)
    content = pack.read_bytes()
    pack.unlink()
    pack.write_bytes(content[:200] + bytes(100) + content[300:])
    (source.git_dir / "shallow.lock").touch()
    assert round_update.parse_round(source.download(head, everything), {}) == sound


def test_a_blob_that_the_mirror_lacks_does_not_stop_the_rest(github, settings):
    head = github.push("v4.1", small_round())
    absent = blob(github, EDITED)
    (github.repository("v4.1") / ".git/objects" / absent[:2] / absent[2:]).unlink()
    assert Upstream(settings, "v4.1").download(head, everything).lacking == {absent}


def test_discovery_follows_pages_and_takes_only_training_rounds(github, settings):
    for name in ("v0.5", "v6.1", "v10.0"):
        github.repository(name).mkdir()
    assert discover_rounds(settings) == {"v0.5", "v6.1", "v10.0"}
    assert len(github.requests) == 3


@pytest.mark.parametrize(
    "fault",
    [(429, {"Retry-After": "0"}), (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "0"}), (500, {}), DROP],
)
def test_discovery_waits_out_a_passing_fault(github, settings, fault):
    github.repository("v6.1").mkdir()
    github.fault = lambda path, body: fault if len(github.requests) == 1 else None
    assert discover_rounds(settings) == {"v6.1"}


@pytest.mark.parametrize(
    "fault",
    [
        (401, {}),
        (429, {"Retry-After": "3600"}),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 86_400)}),
    ],
)
def test_discovery_does_not_sit_out_a_refusal(github, settings, fault):
    github.fault = lambda path, body: fault
    with pytest.raises(PillarsError, match="GITHUB_TOKEN"):
        discover_rounds(settings)
    assert len(github.requests) == 1


def test_the_token_goes_to_github_alone(github, settings):
    Upstream(settings, "v4.1").download(github.push("v4.1", small_round()), everything)
    discover_rounds(settings)
    assert github.requests
    assert not any("Authorization" in headers for _, headers, _ in github.requests)


def test_the_token_is_in_no_argument_file_or_message(pillars, github, monkeypatch):
    monkeypatch.setattr("pillars.pipelines.submissions.fetch.github.GITHUB_ORIGINS", {github.url})
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    commands, popen = [], subprocess.Popen.__init__
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: commands.append(str(a[1:])) or popen(*a, **k))
    for name in ("v4.0", "v4.1"):
        github.push(name, small_round())
    github.fault = lambda path, body: (302, {"Location": "/elsewhere"}) if "v4.0" in path else None
    done = pillars("refresh", status=1)

    encoded = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    assert {headers["Authorization"] for _, headers, _ in github.requests} == {f"Bearer {TOKEN}", f"Basic {encoded}"}
    assert not any("elsewhere" in path for path, _, _ in github.requests)
    stored = b"".join(path.read_bytes() for path in pillars.home.rglob("*") if path.is_file())
    seen = stored + "".join([done.out, done.err, *commands]).encode()
    assert TOKEN.encode() not in seen
    assert encoded.encode() not in seen


def test_rounds_are_listed_in_public_and_download_where_git_defaults_to_sha256(pillars, github, monkeypatch):
    github.push("v7.0", small_round())
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    pillars("refresh")
    assert pillars.sql("SELECT count(*) FROM results WHERE round = 'v7.0'") == [(2,)]
    assert "type=public" in github.requests[0][0]
