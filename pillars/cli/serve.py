"""`pillars serve`."""

import click

from pillars.base.settings import Settings


@click.command("serve")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def command(port: int) -> None:
    """Run Dagster's UI and scheduler, on loopback.

    A refresh runs daily at 06:00 UTC, or as the cron expression in
    PILLARS_SCHEDULE says. Stop it with Ctrl-C or SIGTERM.
    """
    from pillars.pipelines.running.serve import serve

    serve(Settings.from_environment(), port)
