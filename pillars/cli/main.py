"""The entry point. A subcommand's module is imported only when it is used, to start quickly."""

import gc
import os
import sys
from importlib import import_module

import click

from pillars.base.errors import PillarsError, UsageError, unknown_name

_COMMANDS = (
    "refresh",
    "sql",
    "uplift",
    "explain",
    "digest",
    "plan",
    "prices",
    "predict",
    "recommend",
    "score",
    "import-official",
    "cite",
    "export",
    "status",
    "rollback",
    "serve",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            raise unknown_name("command", cmd_name, _COMMANDS)
        command: click.Command = import_module(f"pillars.cli.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pillars-warehouse")
def pillars() -> None:
    """A warehouse of MLPerf Training results.

    Start with `pillars refresh --offline`. Everything is written under
    $PILLARS_HOME (default ./pillars-data).
    """


def main() -> None:
    # The model's matrices are small, and starting a thread pool costs more than it saves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and rows make millions of objects that live on; collecting after every 700 only walks them again.
    gc.set_threshold(100_000)
    try:
        pillars(prog_name="pillars")
    except (PillarsError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
