"""`pillars plan`."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import click

from pillars.base.citation import PLANNED_NOTE
from pillars.base.database import Row
from pillars.base.text import terminal_safe
from pillars.cli.output import format_option, print_rows, say
from pillars.cli.plan_costs import cost_options
from pillars.questions.plan.costs import CostOptions
from pillars.questions.plan.question import plan

_TIME_UNITS = ((" days", 1), (" hours", 24), (" minutes", 1440))
_SOFTWARE = {"tuned": "a vendor's tuned recipe", "typical": "a typical software stack"}
_TASKS = {"pretraining": "Pretraining", "sft": "Full fine-tuning of", "lora": "LoRA fine-tuning of"}


@click.command("plan")
@click.option("--model", help="A known name, such as llama-3.1-70b, or the path of a Hugging Face config.json.")
@click.option("--parameters", metavar="SIZE", help="In place of --model, a usual dense model of a size such as 70B.")
@click.option("--tokens", metavar="NUMBER", help="To train on, such as 2T or 500B.")
@click.option("--on", multiple=True, metavar="CHIP:COUNT", help="A fleet, such as b200:512; may be repeated.")
@click.option("--task", help="pretraining (the default), sft for full fine-tuning, or lora.")
@click.option("--precision", help="bf16, int8, fp8, fp6 or fp4. By default fp8, or bf16 on a chip without it.")
@click.option("--sequence-length", metavar="TOKENS", help="By default 8192.")
@click.option(
    "--global-batch-sequences", metavar="NUMBER", help="Sequences in a step. By default, usual for the fleet."
)
@click.option("--software", help="tuned, a vendor's recipe (the default), or typical, a common stack as labs run it.")
@click.option("--restart-allowance", metavar="SHARE", help="Time added for restarts and checkpoints. By default 10%.")
@click.option("--within", metavar="TIME", help="Find the smallest fleet that meets a deadline such as 30d or 6w.")
@click.option("--input", type=click.Path(), help="Rows of model,accelerator,count, and perhaps the terms above.")
@cost_options
@format_option
def command(
    model: str | None,
    parameters: str | None,
    on: tuple[str, ...],
    within: str | None,
    input: str | None,
    output_format: str,
    **terms: Any,
) -> None:
    """Time, cost and power of your own training run.

    \b
    pillars plan --model llama-3.1-70b --tokens 2T --on b200:512 --on gb200:512 --on mi355x:512 --on h100:1024
    pillars plan --parameters 30B --tokens 5T --on b200 --on gb300 --within 30d --prices prices.csv
    pillars plan --model config.json --task lora --tokens 2B --on h100:8 --sequence-length 32k
    pillars plan --input questions.csv --format csv
    """
    costs = CostOptions(**{field.name: terms.pop(field.name) for field in fields(CostOptions)})
    answer = plan(
        model=model, parameters=parameters, on=on, within=within, input=input, terms=terms, costs=costs, warn=say
    )
    if output_format != "table":
        print_rows(answer.rows, output_format, answer.columns)
    elif input:
        _print_table(
            [_terms(row) | _summary(row) | {"caveats": row["caveats"], "reason": row["reason"]} for row in answer.rows]
        )
    else:
        click.echo(terminal_safe(_heading(answer.rows[0])) + "\n")
        _print_table(list(map(_summary, answer.rows)))
        for row in answer.rows:
            click.echo("\n" + "\n  ".join(map(terminal_safe, _details(row))))
    if answer.unanswered:
        say(answer.unanswered)
    say(PLANNED_NOTE)


def _print_table(rows: Sequence[Row]) -> None:
    filled = [name for name in (rows[0] if rows else ()) if any(row[name] is not None for row in rows)]
    print_rows(rows, "table", filled)


def _rounded(value: float) -> str:
    """To three digits, which is more than a plan can know."""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def _size(number: float) -> str:
    unit, name = next(pair for pair in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1, "")) if number >= pair[0])
    return f"{number / unit:,.4g}{name}"


def _with_interval(row: Row, name: str, unit: str = "", scale: float = 1) -> str | None:
    if row[name] is None:
        return None
    value, low, high = (_rounded(scale * row[end + name]) for end in ("", "low_", "high_"))
    return f"{value}{unit} ({low} to {high})"


def _heading(row: Row) -> str:
    total, active = row["total_parameters"], row["active_parameters"]
    size = f"{_size(total)} parameters" + (f", {_size(active)} active" if active < total else "")
    heading = f"{_TASKS[row['task']]} {row['model']} ({size})" + (
        f" on {_size(row['tokens'])} tokens" if row["tokens"] else ""
    )
    heading += f", in sequences of {row['sequence_length']:,}, with {_SOFTWARE[row['software']]}."
    allowance = f" Times include {100 * row['restart_allowance']:g}% for restarts and checkpoints."
    return heading + (allowance if row["tokens"] else " Give --tokens for days and cost.")


def _terms(row: Row) -> Row:
    return {
        "model": row["model"],
        "task": row["task"],
        "tokens": row["tokens"] and _size(row["tokens"]),
        "sequence": row["sequence_length"],
        "batch": row["global_batch_sequences"],
        "software": row["software"],
    }


def _duration(row: Row) -> str | None:
    if row["days"] is None:
        return None
    unit, in_a_day = next(pair for pair in _TIME_UNITS if row["days"] * pair[1] >= 1 or pair == _TIME_UNITS[-1])
    return _with_interval(row, "days", unit, in_a_day)


def _summary(row: Row) -> Row:
    return {
        "accelerator": row["accelerator"],
        "count": row["count"],
        "precision": row["precision"],
        "fits": False if row["fits_in_memory"] is False else None,
        "in time": row["meets_deadline"],
        "time": _duration(row),
        "tokens/s per chip": _with_interval(row, "tokens_per_second_per_accelerator"),
        "of peak": row["share_of_peak"] and f"{row['share_of_peak']:.0%}",
        "chip-hours": row["accelerator_hours"] and _rounded(row["accelerator_hours"]),
        "cost": _with_interval(row, "cost", f" {row['cost_basis']}"),
        "kW": row["power_kw"] and "at most " * row["is_power_upper_bound"] + _rounded(row["power_kw"]),
        "limited by": row["limiting_pillar"],
        **_price_used(row),
    }


def _price_used(row: Row) -> Row:
    if row["cost_basis"] == "owned":
        return {"per chip-hour": row["owned_cost_per_hour"], "price from": "--purchase-price, with electricity"}
    return {"per chip-hour": row["price_per_hour"], "price from": row["price_source"]}


def _details(row: Row) -> Iterator[str]:
    yield f"{row['count']:,} {row['accelerator']}" if row["count"] else row["accelerator"]
    if row["reason"]:
        yield row["reason"][0].upper() + row["reason"][1:].removesuffix(".") + "."
    if row["low_count"] != row["high_count"]:
        surer = f"{row['high_count']:,} in nine of ten" if row["high_count"] else "no fleet in nine of ten"
        yield f"Deadline: {row['low_count']:,} chips would meet it in one case of ten, and {surer}."
    if not row["nearest_runs"]:
        return
    kinds = ("tensor", "pipeline", "context", "expert", "data")
    parts = [f"{kind} {degree:,}" for kind in kinds if (degree := row[f"{kind}_parallelism"]) > 1] or ["none"]
    parts += ["sharded weights"] * row["has_sharded_weights"] + ["recomputation"] * row["recomputes_activations"]
    yield (
        f"Parallelism: {', '.join(parts)}. A step has {row['global_batch_sequences']:,} sequences, "
        f"and a chip needs {row['memory_needed_gb']:,.0f} GB with its reserve."
    )
    parts = [f"{row[f'{part}_share']:.0%} {part}" for part in ("compute", "memory", "interconnect", "overhead")]
    yield f"Its time: {', '.join(parts)}."
    if row["owned_cost"] is not None:
        shares = f"{_rounded(row['hardware_cost'])} for hardware, {_rounded(row['electricity_cost'])} for electricity"
        yield f"Owned cost: {_rounded(row['owned_cost'])} ({shares})."
    yield from (f"Near: {run})" for run in row["nearest_runs"].removesuffix(")").split("); "))
    if row["caveats"]:
        yield f"Caveats: {row['caveats']}."
