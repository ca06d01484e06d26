"""`pillars import-official`."""

from collections import Counter
from pathlib import Path

import click

from pillars.base.database import open_release, rows
from pillars.base.manifest import read_manifest
from pillars.base.settings import Settings
from pillars.cli.output import format_option, print_rows, say
from pillars.pipelines.official.export import read_export
from pillars.pipelines.official.imports import RESULTS_QUERY, keep_export
from pillars.pipelines.official.matching import reconcile

_TABLE_COLUMNS = ("outcome", "public_id", "benchmark", "published_minutes", "time_to_train_minutes", "result_id")


@click.command("import-official")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@format_option
def command(file: Path, output_format: str) -> None:
    """Keep an export of MLCommons' results table.

    FILE is an XLSX or CSV export of the Training dashboard. Later refreshes take
    public IDs and published times from it. The rows printed are the differences
    from the current release, in both directions.
    """
    home = Settings.from_environment().home
    entries = read_export(file, say)
    rounds = ", ".join(sorted({entry.round for entry in entries}))
    say(f"Kept {len(entries):,} published times of {rounds} as {keep_export(home, file)}.")
    compared = []
    if read_manifest(home.current):
        with open_release(home.current_release()) as connection:
            compared = reconcile(entries, rows(connection, RESULTS_QUERY.format(results="results", systems="systems")))
        counts = Counter(row["outcome"] for row in compared)
        say(", ".join(f"{count:,} {outcome.replace('_', ' ')}" for outcome, count in counts.most_common()) + ".")
    differences = [row for row in compared if row["outcome"] != "matched"]
    titles = {name: name for name in (*_TABLE_COLUMNS, "published_system_name")}
    print_rows(differences, output_format, table_columns=titles)
    say("The next `pillars refresh` attaches the IDs, and lists the differences in official_differences.")
