"""A round that the first Pillars downloaded: it listed no configs, and kept no curves."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.pipelines.submissions.fetch.local import list_round
from pillars.pipelines.submissions.fetch.upstream import Upstream
from pillars.pipelines.submissions.layout import is_submitted
from pillars.pipelines.submissions.parsed_round import LOCAL, SNAPSHOT, File, parser_version, write_parsed
from pillars.pipelines.submissions.parsers.facts import RunLog
from pillars.pipelines.submissions.round_update import RoundUpdate, parse_round
from pillars.pipelines.submissions.scoring.submission_rows import submission_tables
from tests.builders import line, run_log, system_json

ROUND, START, DAY = "v4.1", 1_700_000_000_000, 86_400_000
LOGS = [f"Acme/results/box/gpt3/result_{index}.txt" for index in range(3)]
LARGE = LOGS[1]  # the snapshot lacks it
CONFIG = "Acme/benchmarks/gpt3/config_box.sh"
FILES = {
    path: run_log(9 + index, start=START + index * DAY) + line("eval_accuracy", START + index * DAY + 9, 2.6)
    for index, path in enumerate(LOGS)
} | {"Acme/systems/box.json": system_json(), CONFIG: "export DGXNNODES=1 DGXNGPU=8 MINIBS=8 FP8=True"}


@pytest.fixture
def home(github, tmp_path, monkeypatch):
    settings = Settings(Home(tmp_path / "home"), github.url, github.url)
    for module in ("parsed_round", "round_update", "older_parse"):
        monkeypatch.setattr(f"pillars.pipelines.submissions.{module}.SNAPSHOT_FOLDER", tmp_path / "snapshot")
    monkeypatch.setattr(
        "pillars.pipelines.submissions.parsed_round.snapshot_parser_versions", lambda: {ROUND: parser_version()}
    )

    def parse():
        return parse_round(list_round(ROUND, github.repository(ROUND), tmp_path), {})

    def bundle():
        whole = parse()
        files = whole.files | {LARGE: File(whole.files[LARGE].blob_id)}
        write_parsed(tmp_path / "snapshot", replace(whole, origin=SNAPSHOT, files=files, lacking=[LARGE]))

    def store(keeps_downloads=True):
        whole, upstream = parse(), Upstream(settings, ROUND)
        if keeps_downloads:
            upstream.download(whole.commit, lambda ids: [ids[path] for path in ids if is_submitted(path)])
        files = {path: file for path, file in whole.files.items() if is_submitted(path)}
        for path in LOGS:
            files[path].facts = RunLog([replace(run, curve=None) for run in files[path].facts.runs])
        return replace(whole, origin=upstream.origin, parser_version="first", files=files)

    def update(parsed):
        return RoundUpdate(settings, SimpleNamespace(read=lambda _: parsed, uses_snapshot=True, states={}), ROUND)

    github.push(ROUND, FILES)
    return SimpleNamespace(bundle=bundle, store=store, update=update, parse=parse)


def outcome(parsed):
    """Its time, its precision, how many runs have a curve, and whether it passes for today's parse."""
    tables = submission_tables([parsed], {})
    [row] = tables["raw_results"]
    is_current = parsed.parser_version == parser_version()
    return row["time_to_train_minutes"], row["precision"], tables["raw_evaluations"].height, is_current


@pytest.mark.parametrize(
    ("is_bundled", "has_moved_on", "keeps_downloads", "expected"),
    [
        (True, False, True, (10, "fp8", 3, True)),
        (True, False, False, (10, "fp8", 2, False)),
        (True, True, True, (10, "fp8", 3, False)),
        (False, False, True, (10, None, 3, False)),
        (False, False, False, (10, None, 0, False)),
    ],
)
def test_offline_it_gains_what_is_at_hand_and_online_the_rest(
    home, github, is_bundled, has_moved_on, keeps_downloads, expected
):
    if is_bundled:
        home.bundle()
    if has_moved_on:
        github.push(ROUND, {CONFIG: FILES[CONFIG] + " MICRO_BATCH_SIZE=2"})
    old = home.store(keeps_downloads)
    github.requests.clear()
    offline = home.update(old).stored_round()
    assert (outcome(offline), github.requests) == (expected, [])
    assert home.update(offline).stored_round() == offline

    for stored in (old, offline):
        update = home.update(stored)
        online = update.parse(update.download(old.commit, False))
        assert (online.files, outcome(online)) == (home.parse().files, (10, "fp8", 3, True))


def test_a_folder_without_configs_says_that_precisions_are_unknown(home):
    def kinds(parsed):
        return [row["kind"] for row in submission_tables([parsed], {})["raw_submission_findings"]]

    assert "no_configs" in kinds(replace(home.store(keeps_downloads=False), origin=LOCAL))
    assert "no_configs" not in kinds(home.parse())
