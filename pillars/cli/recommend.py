"""`pillars recommend`."""

import textwrap
from typing import Any

import click

from pillars.base.citation import MODELLED_NOTE
from pillars.base.database import Row
from pillars.base.text import terminal_safe
from pillars.cli.output import format_option, print_rows, say
from pillars.models.workloads.kinds import workloads
from pillars.questions.recommend.question import USUAL_TOP, recommend

_TIME_TITLES = {
    "precision": "precision",
    "time_to_train_minutes": "minutes",
    "low_minutes": "low",
    "high_minutes": "high",
}
_PRICE_TITLES = {"price_per_hour": "per hour", "cost_to_train": "cost"}
_CHIP_TITLES = {"tdp_w": "TDP W", "round_count": "rounds", "submitter_count": "submitters"}
_WIDTH = 120


@click.command("recommend")
@click.option("--workload", required=True, help=f"One of {', '.join(workloads())}.")
@click.option("--benchmark", help="Rank on another of the workload's benchmarks.")
@click.option("--count", type=int, help="Chips to train on. By default, a count that many ran.")
@click.option("--prices", type=click.Path(), help="A price list, such as accelerator,price_per_hour.")
@click.option("--by-cost", is_flag=True, help="Rank by cost to train; needs --prices.")
@click.option("--measured-only", is_flag=True, help="Leave out predicted times.")
@click.option("--top", type=int, help=f"Only this many chips. By default {USUAL_TOP}.")
@click.option("--all", "all_chips", is_flag=True, help="List every chip, also those never submitted.")
@format_option
def command(output_format: str, **options: Any) -> None:
    """Rank accelerators for a kind of work.

    By measured or predicted time where MLPerf Training has a benchmark for
    the work, and otherwise by specs. Rounds and submitters so far show how
    mature a chip's software is.

    \b
    pillars recommend --workload fine-tuning --top 10
    pillars recommend --workload llm-pretraining --prices prices.csv --by-cost
    """
    answer = recommend(**options, warn=say)
    titles = {name: name for name in ("rank", "accelerator", "basis", *answer.specs)}
    titles |= ({} if answer.specs else _TIME_TITLES) | (_PRICE_TITLES if options["prices"] else {}) | _CHIP_TITLES
    titles |= {"price_source": "price from"} if options["prices"] else {}
    say(answer.method)
    print_rows(answer.rows, output_format, answer.columns, titles)
    if output_format == "table":
        for line in filter(None, map(_footnote, answer.rows)):
            click.echo(textwrap.fill(terminal_safe(line), _WIDTH, subsequent_indent="  "))
    if answer.left_out and not options["all_chips"]:
        say(f"{answer.left_out} more chips are not listed; --all includes those never submitted.")
    say("TDP is a limit, not energy used.")
    if not answer.specs:
        say(MODELLED_NOTE)


def _footnote(row: Row) -> str | None:
    return f"{row['accelerator']}: {row['caveats']}" if row["caveats"] else None
