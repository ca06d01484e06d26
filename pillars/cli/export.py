"""`pillars export`."""

from pathlib import Path

import click

from pillars.base.catalog.rules import typed_round
from pillars.base.errors import PillarsError, UsageError
from pillars.base.home import write_atomically
from pillars.base.settings import Settings
from pillars.cli.output import say
from pillars.questions.release import current_release

_output_option = click.option(
    "--output",
    required=True,
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="The file to write. One that exists is replaced.",
)


@click.group("export")
def command() -> None:
    """Write a file for another program."""


@command.command("round")
@click.argument("round_name", metavar="ROUND")
@_output_option
def export_round(round_name: str, output: Path) -> None:
    """A round in the layout of MLCommons' table, as .xlsx or .csv.

    A row is a system, and a column a benchmark. A time is marked unverified
    unless it is known to be the one that MLCommons published.
    """
    from pillars.exports.round_files import WRITERS
    from pillars.exports.round_table import Time, round_table

    if (as_bytes := WRITERS.get(output.suffix.lower())) is None:
        raise UsageError(f"--output {output} must end in {' or '.join(WRITERS)}.")
    round_name = typed_round(round_name)
    with current_release(None) as release:
        lines = round_table(release.connection, round_name)
    _save(output, as_bytes(lines))
    times = [cell for line in lines for cell in line.values() if isinstance(cell, Time)]
    unverified = sum(not time.is_verified for time in times)
    say(f"Wrote {output}: {round_name} in {len(lines):,} rows, with {len(times):,} times ({unverified:,} unverified).")
    if unnamed := sum(not line["Public ID"] for line in lines):
        say(f"{unnamed:,} row(s) have no public ID. `pillars import-official` adds those that MLCommons published.")


@command.command("superset")
@click.option(
    "--url",
    required=True,
    metavar="SQLALCHEMY_URL",
    help="Where Superset finds the warehouse: postgresql://USER@HOST/DATABASE or duckdb:////PATH/warehouse.duckdb.",
)
@_output_option
def export_superset(url: str, output: Path) -> None:
    """Datasets, charts and a dashboard for Superset to import, as .zip.

    The file holds no figures and no password. Superset reads the figures from
    the warehouse, and asks for the password if the URL has one.
    """
    from pillars.exports.superset.bundle import bundle
    from pillars.exports.superset.connection import parse_url

    connection = parse_url(url)
    if output.suffix.lower() != ".zip":
        raise UsageError(f"--output {output} must end in .zip.")
    _save(output, bundle(connection))
    say(f"Wrote {output}. In Superset, open Dashboards and choose Import.")
    if connection.needs_password:
        say("The password is not in the file. Superset will ask for it.")
    if connection.file and not connection.file.is_file():
        say(f"There is no {connection.file} on this machine. Check the path, unless Superset runs on another.")


def _save(output: Path, content: bytes) -> None:
    target = output.resolve()
    if not target.parent.is_dir():
        raise UsageError(f"Cannot write {output}: there is no folder {output.parent}.")
    if target.is_relative_to(Settings.from_environment().home.releases.resolve()):
        raise UsageError(f"Cannot write {output}: it lies in a release, and a release never changes.")
    try:
        write_atomically(target, content)
    except OSError as error:
        raise PillarsError(f"Cannot write {output}: {error.strerror}.") from error
