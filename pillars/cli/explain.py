"""`pillars explain`."""

import textwrap
from itertools import groupby
from typing import Any

import click

from pillars.base.citation import MODELLED_NOTE
from pillars.base.database import Row
from pillars.base.text import terminal_safe
from pillars.cli.output import format_option, print_rows, say
from pillars.cli.uplift import pair_options
from pillars.cli.uplift_tables import introduce, paragraph, print_growth, print_overall, rounds_of
from pillars.models.explaining.pairs import SIDES, result_ids
from pillars.questions.explain.cause_words import main_causes
from pillars.questions.explain.question import explain

_TITLES = {
    "cause": "cause",
    "factor": "factor",
    "low_factor": "low",
    "high_factor": "high",
    "basis": "",
    "note": "note",
}
_SURE_ENOUGH = 0.8


@click.command("explain")
@pair_options
@format_option
def command(output_format: str, **chosen: Any) -> None:
    """Why one chip or architecture is faster than another.

    The uplifts of `pillars uplift`, each split into factors that multiply
    to it. Samples, evaluation and the scaling factor are measured. The model
    splits the throughput: compute, precision, memory, interconnect, scale,
    parallelism, power, software, maturity, and what is unexplained.

    \b
    pillars explain blackwell hopper
    pillars explain b200 h100 --round v4.1 --benchmark bert
    """
    answer = explain(**chosen)
    introduce(answer.uplifts)
    if output_format == "table" and answer.uplifts.architectures and len(answer.uplifts.rows) > 1:
        print_overall(answer.uplifts)
        _print_side_by_side(answer.rows)
        print_growth(answer.uplifts.growth)
        say("--benchmark shows one pair's setups, intervals and notes.")
    elif output_format == "table":
        for _, group in groupby(answer.rows, result_ids):
            factors = list(group)
            click.echo(terminal_safe(_heading(factors)))
            shown = [factor | {"basis": "measured" if factor["is_measured"] else None} for factor in factors]
            print_rows(shown, "table", table_columns=_TITLES)
    else:
        print_rows(answer.rows, output_format)
    say(MODELLED_NOTE)


def _print_side_by_side(factors: list[Row]) -> None:
    """A row per benchmark and a column per cause, with the overall factors last."""
    pairs = [list(group) for _, group in groupby(factors, result_ids)]
    lines = [
        {
            "benchmark": pair[0]["benchmark"] + ("" if pair[0]["is_headline"] else " (left out)"),
            "pair": f"{pair[0]['subject']}/{pair[0]['baseline']}, {rounds_of(pair[0])}",
            "uplift": f"{pair[0]['uplift']:.2f}",
            **{row["cause"]: _cell(row) for row in pair},
        }
        for pair in pairs
    ]
    if uplift := factors[0]["overall_uplift"]:
        overall = [{"cause": row["cause"], "factor": row["overall_factor"]} for row in pairs[0]]
        if words := main_causes(overall):
            paragraph(" ".join([*words, "Each overall factor is a geometric mean too."]))
        last = {"benchmark": "overall", "pair": None, "uplift": f"{uplift:.2f}"}
        lines.append(last | {row["cause"]: f"{row['factor']:.2f}" for row in overall})
    click.echo()
    # A cause that is 1 throughout would only widen the table.
    kept = [name for name in lines[0] if any(line[name] not in ("1.00", "-") for line in lines)]
    print_rows(lines, "table", table_columns={name: name for name in kept})
    if any(row["is_joint"] for row in factors):
        click.echo("* The results cannot tell these pillars apart. Quote their product.")
    if any(row["low_factor"] is None and row["cause"] in kept for row in factors):
        click.echo("- Neither measured nor modelled. It counts as 1, and its part is in unexplained.")
    for first, *_, unexplained in pairs:
        if unexplained["low_factor"] is None:
            click.echo(terminal_safe(f"{first['benchmark']}, not modelled: {unexplained['note']}"))
        if first["caveats"]:
            click.echo(terminal_safe(f"{first['benchmark']}, {_caveats(first)}"))


def _cell(row: Row) -> str:
    is_unknown = row["low_factor"] is None and row["factor"] == 1
    return "-" if is_unknown else f"{row['factor']:.2f}{'*' if row['is_joint'] else ''}"


def _caveats(row: Row) -> str:
    return f"{'Caveats' if row['is_headline'] else 'DO NOT QUOTE'}: {row['caveats']}"


def _in_words(factors: list[Row]) -> str:
    opening = "On {benchmark}, {subject} is {uplift:.2f}x as fast as {baseline}, chip for chip.".format(**factors[0])
    return textwrap.fill(" ".join([opening, *main_causes(factors)]), 120, break_on_hyphens=False)


def _heading(factors: list[Row]) -> str:
    row = factors[0]
    lines = ["", _in_words(factors)]
    lines += [f"{row[side]}: {row[f'{side}_setup']} ({row[f'{side}_result_id']})" for side in SIDES]
    for side in SIDES:
        if pillar := row[f"{side}_limiting_pillar"]:
            probability = row[f"{side}_limiting_pillar_probability"]
            doubt = "" if probability >= _SURE_ENOUGH else ", though not clearly"
            lines.append(f"{row[side]} is limited most by {pillar}{doubt} ({probability:.0%} of draws)")
    if row["caveats"]:
        lines.append(_caveats(row))
    return "\n".join(lines)
