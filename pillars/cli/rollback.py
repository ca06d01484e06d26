"""`pillars rollback`."""

import click

from pillars.base.manifest import why_unanswerable
from pillars.base.settings import Settings
from pillars.cli.output import say
from pillars.pipelines.publishing.postgres.copying import publish_to_postgres
from pillars.pipelines.publishing.switching import roll_back
from pillars.pipelines.runtime.lock import refresh_lock


@click.command("rollback")
def command() -> None:
    """Go back one release.

    Later refreshes leave the rollback in place until their inputs change.
    `pillars refresh --force` goes forward again.
    """
    settings = Settings.from_environment()
    settings.home.current_release()
    with refresh_lock(settings.home):
        before, now = roll_back(settings.home)
        say(f"Rolled back from {before.release} to {now.release}.")
        if reason := why_unanswerable(settings.home.current):
            say(reason)
        if settings.postgres_url:
            publish_to_postgres(settings.postgres_url, settings.home.current_release())
