"""`pillars prices`."""

import click

from pillars.cli.output import format_option, print_rows, say
from pillars.questions.prices.question import prices


@click.command("prices")
@click.argument("file", type=click.Path())
@format_option
def command(file: str, output_format: str) -> None:
    """How a price list is read: each chip's price by the hour, and its row.

    These are the prices that --prices gives. The CSV has the chips' ids, so it
    joins to any table.

    \b
    pillars prices prices.csv --format csv > rents.csv
    """
    answer = prices(file, warn=say)
    print_rows(answer.rows, output_format, answer.columns)
