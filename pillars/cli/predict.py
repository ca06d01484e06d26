"""`pillars predict`."""

from typing import Any

import click

from pillars.base.citation import MODELLED_NOTE
from pillars.cli.output import format_option, print_rows, say
from pillars.questions.predict.question import SETTABLE, predict

_TITLES = {
    **{name: name for name in ("accelerator", "benchmark", "count", "low_count", "high_count", "round", "precision")},
    "time_to_train_minutes": "minutes",
    "low_minutes": "low",
    "high_minutes": "high",
    "measured_minutes": "measured",
    "against": "against",
    "speedup": "speedup",
    "low_speedup": "low",
    "high_speedup": "high",
    "limiting_pillar": "limited by",
    "caveats": "caveats",
}


@click.command("predict")
@click.option("--accelerator", multiple=True, help="Any chip, submitted or not; may be repeated.")
@click.option("--benchmark", multiple=True, help="May be repeated.")
@click.option("--count", type=int, multiple=True, help="Chips; may be repeated.")
@click.option("--round", help="Whose software to assume. By default, the benchmark's newest round.")
@click.option("--precision", help="bf16, int8, fp8, fp6 or fp4. By default, the lowest that the chip or its like used.")
@click.option("--set", "settings", multiple=True, metavar="FIGURE=VALUE", help=f"Change {', '.join(SETTABLE)}.")
@click.option("--against", metavar="CHIP", help="Add the speedup over as many of this chip.")
@click.option("--match", metavar="CHIP:COUNT", help="In place of --count, find the count that is as fast as these.")
@click.option("--within", type=float, metavar="MINUTES", help="In place of --count, find the count that is this fast.")
@click.option("--input", type=click.Path(), help="Rows of accelerator,benchmark,count,round.")
@format_option
def command(settings: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Expected time to train, for any chip and count.

    The time of a well-tuned system, with an 80% interval.

    \b
    pillars predict --accelerator h800 --against h100 --benchmark llama31_405b --count 512 --count 2048
    pillars predict --accelerator h100 --benchmark lora --count 8 --set memory_bandwidth_gb_s=6000
    pillars predict --accelerator h800 --benchmark gpt3 --match h100:512
    pillars predict --input questions.csv --format csv
    """
    changes = {figure: value for figure, _, value in (setting.partition("=") for setting in settings)}
    answer = predict(**options, set=changes, warn=say)
    rows, columns = answer.rows, answer.columns
    if output_format == "table":
        rows = [row | {"caveats": row["reason"] or row["caveats"]} for row in rows]
    print_rows(rows, output_format, columns, {name: title for name, title in _TITLES.items() if name in columns})
    if answer.unanswered:
        say(answer.unanswered)
    say(MODELLED_NOTE)
