"""`pillars digest`."""

import click

from pillars.questions.digest.question import digest


@click.command("digest")
@click.argument("round", required=False)
def command(round: str | None) -> None:
    """The news of a round, as Markdown with footnotes.

    What is new, the records, the largest runs, where each gain came from, and
    vendor against vendor. By default, ROUND is the newest.

    \b
    pillars digest v5.0 > v5.0.md
    """
    click.echo(digest(round).encode(), nl=False)  # a Markdown file is UTF-8, whatever the locale
