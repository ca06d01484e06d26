"""Uplifts as a person reads them."""

import textwrap

import click

from pillars.base.database import Row
from pillars.base.text import terminal_safe
from pillars.cli.output import print_rows, say
from pillars.models.explaining.pairs import SIDES
from pillars.questions.uplift.architectures import as_typed
from pillars.questions.uplift.question import Uplifts

_CHIPS = {"subject": "chip", "baseline": "vs chip"}


def paragraph(text: str) -> None:
    click.echo(terminal_safe("\n" + textwrap.fill(text, 120, break_on_hyphens=False)))


def rounds_of(pair: Row) -> str:
    return "{subject_round} vs {baseline_round}".format(**pair) if pair["is_cross_round"] else str(pair["round"])


def introduce(answer: Uplifts) -> None:
    rounds = set(map(rounds_of, answer.rows))
    is_one_round = len(rounds) == 1 and not answer.rows[0]["is_cross_round"]
    when = (
        f" in {rounds.pop()}, closed division:"
        if is_one_round
        else ", closed division, the best evidence of any round:"
    )
    if not (both := answer.architectures):
        say("{subject} against {baseline}".format(**answer.rows[0]) + when)
        return
    for name, chips in both.chips.items():
        fastest = ", whichever was faster in the round and at the count" if len(chips) > 1 else ""
        say(f"{name} is {' or '.join(chips)}{fastest}.")
    for name in both.kin:
        say(f"{name} is not counted; compare it as {as_typed(name)}.")
    say(f"{both.subject} against {both.baseline}{when}")


def _chip_columns(pairs: list[Row]) -> dict[str, str]:
    return _CHIPS if "overall_uplift" in pairs[0] else {}


def _caveats(pair: Row) -> str:
    marks = {"DO NOT QUOTE": not pair["is_headline"], "ACROSS ROUNDS": pair["is_cross_round"]}
    return ": ".join(filter(None, [*(mark for mark, applies in marks.items() if applies), pair["caveats"]]))


def print_pairs(pairs: list[Row]) -> None:
    click.echo("Like for like:")
    columns = {"benchmark": "benchmark", "uplift": "uplift", "round": "round", "shared_precision": "precision"}
    columns |= _chip_columns(pairs)
    columns |= {"subject_count": "chips", "subject_minutes": "minutes"}
    columns |= {"baseline_count": "vs chips", "baseline_minutes": "vs minutes", "caveats": "caveats"}
    shown = [pair | {"round": rounds_of(pair), "caveats": _caveats(pair)} for pair in pairs]
    print_rows(shown, "table", table_columns=columns)


def print_overall(answer: Uplifts) -> None:
    if not (both := answer.architectures):
        return
    if not (sound := [pair for pair in answer.rows if pair["is_headline"]]):
        paragraph("No pair is quotable, so there is no overall figure.")
        return
    groups = {"Overall": (sound, "overall")}
    if 0 < len(on_language := [pair for pair in sound if pair["workload"].startswith("llm")]) < len(sound):
        groups["On language models"] = (on_language, "language_model")
    for opening, (pairs, prefix) in groups.items():
        uplifts, best = [pair["uplift"] for pair in pairs], pairs[0][f"{prefix}_best_uplift"]
        text = f"{opening}, {both.subject} is {pairs[0][f'{prefix}_uplift']:.2f}x as fast as {both.baseline}"
        text += f", chip for chip and like for like{f', and {best:.2f}x best against best' if best else ''}."
        if len(pairs) > 1:
            text += f" Those are geometric means of {len(pairs)} quotable benchmarks,"
            text += f" which range from {min(uplifts):.2f}x to {max(uplifts):.2f}x like for like."
        else:
            text += f" That rests on {pairs[0]['benchmark']} alone."
        if mixed := sum(pair["subject_run_round"] != pair["baseline_run_round"] for pair in pairs):
            text += f" {mixed} pair(s) have runs of two rounds, so software gains are mixed in."
        paragraph(text)


def print_bests(answer: Uplifts) -> None:
    if not answer.bests:
        return
    paragraph("Best against best so far, with gains of precision and software:")
    columns = {"benchmark": "benchmark", "best_uplift": "uplift", **_chip_columns(answer.rows)}
    for side, prefix in zip(SIDES, ("", "vs "), strict=True):
        titles = {"count": "chips", "best_minutes": "minutes", "best_round": "round", "best_precision": "precision"}
        columns |= {f"{side}_{column}": prefix + title for column, title in titles.items()}
    print_rows(answer.bests, "table", table_columns=columns)


def print_growth(growth: list[Row]) -> None:
    """A row per series and a column per round."""
    if not any(row["growth"] for row in growth):
        return
    paragraph(
        "Round by round, each architecture's best so far at one count. "
        "Growth is the geometric mean of the change, over the benchmarks with an earlier figure:"
    )
    overall = {row["round"]: row["overall_growth"] for row in growth}
    lines: dict[str, Row] = {}
    for row in growth:
        blank = dict.fromkeys(overall) | {"series": row["comparable_series"], "chips": row["accelerator_count"]}
        lines.setdefault(row["comparable_series"], blank)[row["round"]] = row["best_uplift"]
    last = {name: value and f"{value - 1:+.1%}" for name, value in overall.items()} | {
        "series": "growth",
        "chips": None,
    }
    titles = {name: name for name in ("series", "chips", *overall)}
    print_rows([*(lines[series] for series in sorted(lines)), last], "table", table_columns=titles)


def print_results(pairs: list[Row]) -> None:
    click.echo()
    titles = {"benchmark": "benchmark", "subject_result_id": "result", "baseline_result_id": "vs result"}
    print_rows(pairs, "table", table_columns=titles)
