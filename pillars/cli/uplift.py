"""`pillars uplift`."""

from collections.abc import Callable
from typing import Any

import click

from pillars.base.citation import DERIVED_NOTE
from pillars.cli.output import format_option, print_rows, say
from pillars.cli.uplift_tables import introduce, print_bests, print_growth, print_overall, print_pairs, print_results
from pillars.questions.uplift.question import uplift


def pair_options(command: Callable[..., None]) -> Callable[..., None]:
    """The arguments of `uplift` and `explain`."""
    options = (
        click.argument("subject"),
        click.argument("baseline"),
        click.option("--round", help="Only pairs of this round. By default, each benchmark's best evidence."),
        click.option("--submitter", help="Compare only this organization's results."),
        click.option("--benchmark", help="Only this benchmark."),
        click.option("--count", type=int, help="Only pairs with this many chips."),
        click.option("--precision", help="Only pairs in which both used it: bf16, fp8 or fp4."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command("uplift")
@pair_options
@format_option
def command(output_format: str, **pair: Any) -> None:
    """How much faster one chip or architecture is than another.

    Two figures for each benchmark, per accelerator. Like for like compares
    closed-division results of one round, count and precision where there are
    such. Best against best compares each chip's best so far.

    \b
    pillars uplift blackwell hopper
    pillars uplift b200 h100 --round v4.1 --submitter NVIDIA
    """
    answer = uplift(**pair)
    introduce(answer)
    if output_format == "table":
        print_pairs(answer.rows)
        print_bests(answer)
        print_overall(answer)
        print_growth(answer.growth)
        print_results(answer.rows)
    else:
        print_rows(answer.rows, output_format)
    for line in (*answer.hints, DERIVED_NOTE):
        say(line)
