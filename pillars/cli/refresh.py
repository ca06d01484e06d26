"""`pillars refresh`."""

import sys
from pathlib import Path

import click

from pillars.base.catalog.rules import typed_round
from pillars.base.citation import DERIVED_NOTE
from pillars.base.database import open_release, rows
from pillars.base.manifest import read_manifest, why_unanswerable
from pillars.base.settings import Settings
from pillars.cli.output import say
from pillars.cli.uplift_tables import print_pairs
from pillars.pipelines.publishing.freshness import freshness
from pillars.pipelines.runtime.request import Request
from pillars.pipelines.submissions.fetch.last_listing import last_listing
from pillars.questions.uplift.chips import headline_pair, measured_uplifts
from pillars.questions.uplift.choosing import Narrowing

_SUMMARY = """
    SELECT
        (SELECT count(*) FROM results) AS results,
        (SELECT count(time_to_train_minutes) FROM results) AS scored,
        (SELECT count(*) FROM findings WHERE severity = 'warning') AS warnings,
        (SELECT change_count FROM releases WHERE is_current) AS changes,
        (SELECT count(*) FROM quality_checks WHERE NOT passed) AS failed_checks,
        count(*) AS rounds
    FROM rounds
"""
_OF_USERS_FILES = """
    FROM findings WHERE severity = 'warning' AND (source IN ('specs.csv', 'claims.csv') OR source LIKE 'imports/%')
    ORDER BY source, message
"""
_MOST_FAULTS_SAID = 20


@click.command("refresh")
@click.option("--offline", is_flag=True, help="No network: use what is stored, at first the bundled snapshot.")
@click.option(
    "--source",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Take results from the training_results_vX.Y folders or git repositories in DIR alone. No network is used.",
)
@click.option("--rounds", metavar="v4.1,v5.0", help="Update only these rounds; keep the others as they are.")
@click.option("--allow-shrink", is_flag=True, help="Publish although results that the last release had are gone.")
@click.option("--force", is_flag=True, help="Publish although nothing has changed, or after a rollback.")
def command(offline: bool, source: Path | None, rounds: str | None, allow_shrink: bool, force: bool) -> None:
    """Download, parse, validate, fit and publish.

    Only what has changed is redone. A source that cannot be reached keeps its
    last good data; the rest is published, and the exit status is 1.
    """
    from pillars.pipelines.running.refresh import refresh

    names = [typed_round(name) for name in rounds.strip(", ").replace(" ", "").split(",")] if rounds is not None else []
    settings = Settings.from_environment()
    request = Request(offline, str(source.absolute()) if source else None, names, allow_shrink, force)
    outcome = refresh(settings, request)
    if outcome.is_new_release or (read_manifest(settings.home.current) and not outcome.problems):
        say("Published a new release." if outcome.is_new_release else outcome.reason_skipped or "Nothing has changed.")
        _summarise(settings)
    for problem in outcome.problems:
        say(f"Error: {problem}")
    sys.exit(2 if outcome.is_wrong_usage else 1 if outcome.problems else 0)


def _summarise(settings: Settings) -> None:
    if reason := why_unanswerable(settings.home.current):
        say(reason)
        return
    with open_release(settings.home.current_release()) as connection:
        [summary] = rows(connection, _SUMMARY)
        own_faults = rows(connection, _OF_USERS_FILES)
        age = freshness(connection, last_listing(settings.home))
        pair = headline_pair(connection)
        headline = (
            [row for row in measured_uplifts(connection, *pair, Narrowing()) if row["is_headline"]] if pair else []
        )
    if headline:
        first = headline[0]
        say(f"\n{first['subject']} against {first['baseline']}, the best evidence of any round:")
        print_pairs(headline)
        say(DERIVED_NOTE)
    for fault in own_faults[:_MOST_FAULTS_SAID]:
        say("Warning, {source}: {message}".format(**fault))
    say("\nData: {results:,} results ({scored:,} scored) in {rounds} round(s).".format(**summary))
    for line in age:
        say(line)
    say(
        "To review: {warnings:,} warning(s) in `findings`, {failed_checks} in `quality_checks`, "
        "{changes:,} new row(s) in `changes`.".format(**summary)
    )
    for name in ("warehouse.duckdb", "parquet", "csv", "report.html"):
        say(f"  {settings.home.current / name}")
