"""Regenerate the bundled snapshot: python -m pillars.pipelines.submissions.snapshot [SOURCE] [--sheets FOLDER]."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from pillars.base.catalog.rules import round_order
from pillars.base.home import write_atomically
from pillars.pipelines.specs.figure_rows import write_bundle
from pillars.pipelines.submissions.fetch.local import list_round, round_folders
from pillars.pipelines.submissions.parsed_round import (
    SNAPSHOT,
    SNAPSHOT_FOLDER,
    SNAPSHOT_PARSERS,
    SUFFIX,
    read_parsed,
    rounds_in,
    snapshot_parser_versions,
    write_parsed,
)
from pillars.pipelines.submissions.round_update import parse_round
from pillars.pipelines.submissions.stored_rounds import SNAPSHOT_INDEX, state_of

MAX_BYTES = 8_000_000
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _write_json(name: str, content: object) -> None:
    write_atomically(SNAPSHOT_FOLDER / name, msgspec.json.format(msgspec.json.encode(content)) + b"\n")


@click.command()
@click.argument("source", type=_FOLDER, required=False)
@click.option("--sheets", type=_FOLDER, help="Also parse the spec sheets in this folder.")
def regenerate(source: Path | None, sheets: Path | None) -> None:
    """Parse the git repositories in SOURCE afresh. Rounds that it lacks stay as they are."""
    for name, folder in round_folders(source).items() if source else ():
        with TemporaryDirectory() as scratch:
            listing = list_round(name, folder, Path(scratch))
        if listing.commit is None:
            raise click.ClickException(f"{folder} is no git repository, and the snapshot must name its commits.")
        record = parse_round(listing, {})
        parsed_by = {name: record.parser_version}
        record.origin, record.version, record.parser_version = SNAPSHOT, listing.commit, ""
        # An unchanged round keeps its bytes, and adds nothing to the repository's history.
        if (old := read_parsed(SNAPSHOT_FOLDER, name)) and old.commit == record.commit:
            record.retrieved_on = old.retrieved_on
        write_parsed(SNAPSHOT_FOLDER, record, compression=9)
        _write_json(SNAPSHOT_PARSERS, snapshot_parser_versions() | parsed_by)
    records = (read_parsed(SNAPSHOT_FOLDER, name) for name in sorted(rounds_in(SNAPSHOT_FOLDER), key=round_order))
    _write_json(SNAPSHOT_INDEX, [state_of(record) for record in records if record])
    if sheets:
        write_bundle(sheets)
    if (size := sum(path.stat().st_size for path in SNAPSHOT_FOLDER.glob(f"*{SUFFIX}"))) > MAX_BYTES:
        raise click.ClickException(f"The snapshot takes {size:,} bytes, and the limit is {MAX_BYTES:,}.")
    click.echo(f"The snapshot takes {size:,} bytes.", err=True)


if __name__ == "__main__":
    regenerate()
