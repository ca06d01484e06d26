"""`pillars score`."""

from typing import Any

import click

from pillars.base.citation import PLACED_NOTE
from pillars.cli.output import format_option, print_rows, say
from pillars.pipelines.own_runs.question import RUN_KEYS, score
from pillars.pipelines.submissions.layout import NAMELESS
from pillars.pipelines.submissions.scoring.results import Row

_RESULT_TITLES = {
    "submitter": "submitter",
    "system": "system",
    "benchmark_folder": "folder",
    "benchmark": "benchmark",
    "score_status": "status",
    "time_to_train_minutes": "minutes",
    "provisional_minutes": "PROVISIONAL minutes",
    "scaling_factor": "scaling",
    "energy_kj": "kJ",
    "score_reason": "reason",
}
_PEER_TITLES = {
    "rank": "rank",
    "result_id": "result_id",
    "precision": "precision",
    "global_batch_size": "batch",
    "time_to_train_minutes": "minutes",
}


@click.command("score")
@click.argument("path", type=click.Path())
@click.option("--round", help="Whose rules apply. By default the round in PATH's name, else the newest.")
@click.option("--runs", is_flag=True, help="Print a row per run in place of a row per result.")
@click.option("--accelerator", help="With --count: place the time among this chip's results, and split the gap.")
@click.option("--count", type=int, help="How many chips ran.")
@click.option("--precision", help="Place it among results of this precision, or any. By default that of the logs.")
@format_option
def command(output_format: str, **options: Any) -> None:
    """Score your logs; no warehouse is needed.

    PATH is a log, or any folder with logs in or below it, up to a whole round.
    For one result the working is shown run by run. Too few runs give
    a provisional time. Compliance and convergence rules are not fully checked.

    \b
    pillars score my-runs/llama2_70b_lora --accelerator b200 --count 8
    """
    answer = score(**options, warn=say)
    shown, runs, placings = answer.rows, answer.runs, answer.placings
    if options["runs"]:
        print_rows(runs, output_format, answer.columns)
        return
    if output_format == "table" and len(shown) == 1:
        print_rows(runs, "table", table_columns=_filled(runs, {key: key for key in RUN_KEYS}, unless=1))
        click.echo()
    titles = _filled(shown, _RESULT_TITLES, unless=NAMELESS)
    if len({(row["submitter"], row["system"], row["benchmark"]) for row in shown}) == len(shown):
        titles.pop("benchmark_folder", None)
    print_rows(shown, output_format, table_columns=titles)
    for row, peers in placings if output_format == "table" else ():
        _print_placing(row, peers)
    if placings:
        say(PLACED_NOTE)


def _print_placing(row: Row, peers: list[Row]) -> None:
    from pillars.pipelines.own_runs.gaps import CAUSES

    click.echo(f"\n{row['placing']}")
    if peers:
        print_rows(peers, "table", table_columns=_filled(peers, _PEER_TITLES, unless=None))
    if row["gap_explanation"]:
        gaps = [
            {"against": name, "gap": row[f"gap_to_{name}"]} | {cause: row[f"{name}_{cause}_factor"] for cause in CAUSES}
            for name in ("best", "median")[: row["public_result_count"]]
        ]
        titles = {key: key for key in gaps[0] if key != "scaling" or any(gap[key] != 1 for gap in gaps)}
        click.echo(f"\n{row['gap_explanation']}")
        print_rows(gaps, "table", table_columns=_filled(gaps, titles, unless=None))


def _filled(rows: list[Row], titles: dict[str, str], unless: object) -> dict[str, str]:
    """The columns that have something to say."""
    return {
        key: title
        for key, title in titles.items()
        if any(row[key] is True or row[key] not in (None, unless) for row in rows)
    }
