"""The options of `pillars plan` that give cost and power."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from pillars.questions.plan.costs import USUAL_PUE

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--prices", type=click.Path(), help="A list of rents, such as accelerator,price_per_hour."),
    click.option(
        "--purchase-price",
        multiple=True,
        metavar="CHIP=PRICE",
        help="Of one accelerator with its share of the server, as in b200=45k. Needs --years and --electricity-price.",
    ),
    click.option("--years", metavar="NUMBER", help="Years of use, over which the purchase price is spread."),
    click.option("--electricity-price", metavar="PRICE", help="Of a kWh, in the currency of the other prices."),
    click.option("--pue", metavar="NUMBER", help=f"The facility's power over the servers'. By default {USUAL_PUE}."),
    click.option(
        "--watts",
        multiple=True,
        metavar="CHIP=WATTS",
        help="The draw of one accelerator with its share of the server. By default the rated power, an upper bound.",
    ),
)


def cost_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
