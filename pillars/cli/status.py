"""`pillars status`."""

import os

import click

from pillars.base.database import Row, open_release, rows
from pillars.base.errors import PillarsError
from pillars.base.home import Home
from pillars.base.manifest import damage_to, is_whole, kept_releases, why_unanswerable
from pillars.base.settings import Settings
from pillars.cli.output import format_option, print_rows, say
from pillars.pipelines.publishing.freshness import freshness
from pillars.pipelines.publishing.last_check import last_check
from pillars.pipelines.publishing.postgres.connection import lag
from pillars.pipelines.publishing.switching import rolled_back_inputs
from pillars.pipelines.runtime.lock import is_locked
from pillars.pipelines.submissions.fetch.last_listing import last_listing

_SOURCES = """
    SELECT source, kind, origin, version, committed_on, sources.retrieved_on, result_count, is_stale, error
    FROM sources LEFT JOIN rounds ON round = source
    ORDER BY kind <> 'round', round_order, kind, source
"""
_TABLE_COLUMNS = ("source", "origin", "version", "committed_on", "retrieved_on", "result_count", "is_stale", "error")


@click.command("status")
@format_option
def command(output_format: str) -> None:
    """What is published, whether it is whole, and how fresh it is."""
    settings = Settings.from_environment()
    home = settings.home
    home.check_format()
    _tell_of_last_refresh(home)
    if home.current.is_symlink() and (damage := damage_to(home.current)):
        raise PillarsError(
            f"The current release {home.current.resolve().name} is damaged: {'; '.join(damage)}. "
            "`pillars refresh` publishes it anew."
        )
    release = home.current_release()
    with open_release(release) as connection:
        sources = [{"release": release.name} | row for row in rows(connection, _SOURCES)]
        age = freshness(connection, last_listing(home))
    for manifest in reversed(kept_releases(home)):
        label = "Current release" if manifest.release == release.name else "   kept release"
        state = "" if manifest.release == release.name or is_whole(home.releases / manifest.release) else ", DAMAGED"
        say(f"{label} {manifest.release}, published {manifest.published_at:%Y-%m-%d %H:%M} UTC{state}")
    if reason := why_unanswerable(release):
        say(reason)
    if rolled_back_inputs(home):
        say("A rollback holds until the inputs change, or `pillars refresh --force`.")
    if settings.postgres_url:
        say(lag(settings.postgres_url, release) or "PostgreSQL has the current release.")
    say("\n".join(age))
    if output_format == "table":
        sources = list(map(_for_reading, sources))
    print_rows(sources, output_format, table_columns={name: name for name in _TABLE_COLUMNS})


def _tell_of_last_refresh(home: Home) -> None:
    check = last_check(home)
    if check.running_since:
        fate = "is running" if is_locked(home) else "failed: it never ended"
        if not os.access(home.root, os.W_OK):  # the lock cannot be tried
            fate = "is running, or was killed"
        say(f"The refresh that began {check.running_since:%Y-%m-%d %H:%M} UTC {fate}.")
    if check.checked_at:
        which = "The one before," if check.running_since else "Last refresh"
        say(f"{which} {check.checked_at:%Y-%m-%d %H:%M} UTC: {'failed' if check.problems else 'succeeded'}")
    for problem in check.problems:
        say(f"  {problem}")
    if home.root.exists() and not os.access(home.root, os.W_OK):
        say(f"{home.root} is read-only for you, so a refresh of yours fails, and may leave no record.")


def _for_reading(source: Row) -> Row:
    # The day that the snapshot was made would pass for a day on which upstream was asked.
    retrieved_on = None if source["origin"] == "snapshot" else source["retrieved_on"]
    return source | {"version": (source["version"] or "")[:10], "retrieved_on": retrieved_on}
