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
from pillars.cli.uplift_tables import introduce, paragraph, print_growth, print_overall
from pillars.models.explaining.pairs import SIDES, result_ids
from pillars.questions.explain.cause_words import as_best, main_causes
from pillars.questions.explain.question import explain

_TITLES = {
    "cause": "cause",
    "factor": "like for like",
    "basis": "",
    "best_factor": "best against best",
    "best_basis": "",
}
_WRAPPING: dict[str, Any] = {"subsequent_indent": "    ", "break_on_hyphens": False, "break_long_words": False}
_SURE_ENOUGH = 0.8


@click.command("explain")
@pair_options
@format_option
def command(output_format: str, **chosen: Any) -> None:
    """Why one chip or architecture is faster than another.

    Both uplifts of `pillars uplift`, each as factors that multiply to it.
    It starts where the two chips met like for like. Each chip's later
    software, precision and scale are measured steps. The model splits the
    step from chip to chip into compute, memory, interconnect and the rest.

    \b
    pillars explain blackwell hopper
    pillars explain b200 h100 --round v4.1 --benchmark bert
    """
    answer = explain(**chosen)
    introduce(answer.uplifts)
    if output_format == "table" and answer.uplifts.architectures and len(answer.uplifts.rows) > 1:
        print_overall(answer.uplifts)
        _print_side_by_side("Like for like", answer.rows)
        _print_side_by_side("Best against best", [as_best(row) for row in answer.rows if row["best_uplift"]])
        for pair in answer.uplifts.rows:
            if pair["caveats"]:
                click.echo(terminal_safe(f"{pair['benchmark']}, {_caveats(pair)}"))
        print_growth(answer.uplifts.growth)
        say("--benchmark shows one pair's setups, intervals and notes.")
    elif output_format == "table":
        for _, group in groupby(answer.rows, result_ids):
            factors = list(group)
            click.echo(terminal_safe(_heading(factors)))
            _print_factors(factors)
    else:
        print_rows(answer.rows, output_format)
    say(MODELLED_NOTE)


def _print_factors(factors: list[Row]) -> None:
    bests = [as_best(row) for row in factors if row["best_uplift"]]
    shown = [row | {"basis": _basis(row), "best_basis": _basis(as_best(row))} for row in factors]
    print_rows(
        shown, "table", table_columns={key: title for key, title in _TITLES.items() if bests or "best" not in key}
    )
    notes = dict.fromkeys((row["cause"], row["note"]) for row in factors if row["note"])
    of_bests = [
        (row["cause"], row["note"]) for row in bests if row["note"] and (row["cause"], row["note"]) not in notes
    ]
    met = "Notes, on the steps and on {met_subject_result_id} against {met_baseline_result_id}, where they met:"
    opening = textwrap.fill(met.format(**factors[0]), 120, **_WRAPPING) if factors[0]["path"] else "Notes:"
    for heading, found in ((opening, notes), ("Where best against best differs:", of_bests)):
        lines = [textwrap.fill(f"  {cause}: {note}", 120, **_WRAPPING) for cause, note in found]
        if lines:
            click.echo(terminal_safe("\n".join([heading, *lines])))


def _basis(row: Row) -> str | None:
    if row["is_measured"]:
        return "measured"
    if row["low_factor"] is None:
        return "not known" if row["factor"] == 1 else None
    return None if row["low_factor"] == row["high_factor"] else "{low_factor:.2f} to {high_factor:.2f}".format(**row)


def _print_side_by_side(title: str, factors: list[Row]) -> None:
    """A row per benchmark and a column per cause, with the overall factors last."""
    if not factors:
        return
    pairs = [list(group) for _, group in groupby(factors, result_ids)]
    lines = [
        {
            "benchmark": pair[0]["benchmark"] + ("" if pair[0]["is_headline"] else " (left out)"),
            "pair": f"{pair[0]['subject']}/{pair[0]['baseline']}, {pair[0]['subject_count']} chips",
            "uplift": f"{pair[0]['uplift']:.2f}",
            **{row["cause"]: _cell(row) for row in pair},
        }
        for pair in pairs
    ]
    words = []
    if uplift := factors[0]["overall_uplift"]:
        overall = [{"cause": row["cause"], "factor": row["overall_factor"]} for row in pairs[0]]
        words = main_causes(overall)
        last = {"benchmark": "overall", "pair": None, "uplift": f"{uplift:.2f}"}
        lines.append(last | {row["cause"]: f"{row['factor']:.2f}" for row in overall})
    paragraph(" ".join([f"{title}.", *words]))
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
    if row["path"]:
        lines.append("Like for like: {uplift:.2f} = {path}".format(**row))
    if row["best_uplift"]:
        path = f" = {row['best_path']}" if row["best_path"] else ""
        lines.append(f"Best against best: {row['best_uplift']:.2f} today{path}")
    lines += [f"{row[side]}: {row[f'{side}_setup']} ({row[f'{side}_result_id']})" for side in SIDES]
    for side in SIDES:
        if pillar := row[f"{side}_limiting_pillar"]:
            probability = row[f"{side}_limiting_pillar_probability"]
            doubt = "" if probability >= _SURE_ENOUGH else ", though not clearly"
            lines.append(f"{row[side]} is limited most by {pillar}{doubt} ({probability:.0%} of draws)")
    if row["caveats"]:
        lines.append(_caveats(row))
    return "\n".join(lines)
