"""Questions, through the command and through Python."""

import random
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pillars
from benchmarks.measuring import PILLARS, Cost, median_of, show
from pillars.models.workloads.shapes import shapes

# The command, and the same kind of question in Python about other chips, so that no answer is merely remembered.
_QUESTIONS: dict[str, Callable[..., object] | None] = {
    "--help": None,
    "status": None,
    "sql 'SELECT round, count(*) FROM results GROUP BY round'": None,
    "cite 3.0-2069": None,
    "uplift b200 h100": lambda chip, home: pillars.uplift(chip, "h100", home=home),
    "explain blackwell hopper": lambda chip, home: pillars.explain(chip, "h100", home=home),
    "digest": lambda chip, home: pillars.digest(home=home),
    "predict --accelerator h800 --benchmark gpt3 --count 2048": lambda chip, home: pillars.predict(
        accelerator=chip, benchmark="gpt3", count=2048, home=home
    ),
    "recommend --workload fine-tuning": lambda chip, home: pillars.recommend("fine-tuning", home=home),
    "plan --model llama-3.1-70b --tokens 2T --on b200:512": lambda chip, home: pillars.plan(
        model="llama-3.1-70b", tokens="2T", on=f"{chip}:512", home=home
    ),
    "plan --model deepseek-v3 --tokens 15T --on b200 --within 30d": lambda chip, home: pillars.plan(
        model="deepseek-v3", tokens="15T", on=chip, within="30d", home=home
    ),
    "export round v5.1 --output {scratch}/round.xlsx": None,
    "export superset --url postgresql://reader@localhost/analytics --output {scratch}/superset.zip": None,
}
_CHIPS = ("b200", "gb200", "h200", "gb300", "b300", "mi355x")


def time_questions(home: Path, scratch: Path) -> None:
    base = median_of(7, sys.executable, "-c", "import duckdb, polars")
    show("import duckdb, polars", base)
    for command, in_python in _QUESTIONS.items():
        cost = median_of(5, PILLARS, *shlex.split(command.format(scratch=scratch)), PILLARS_HOME=home)
        show(command[:56], cost, f"{cost.seconds / base.seconds:.1f} x the import")
        if in_python:
            _, *later = (_timed(in_python, chip, home) for chip in _CHIPS)
            typical = sorted(later)[len(later) // 2]
            show("  in Python, after the first", typical, f"{typical.seconds / cost.seconds:.2f} of the command")
    one, *many = (_time_plans(rows, home, scratch / "plans.csv") for rows in (1, 1000, 10_000))
    for rows, cost in zip((1000, 10_000), many, strict=True):
        show(f"plan --input, {rows:,} random rows", cost, f"{cost.seconds / one.seconds:.1f} x one row")


def _timed(ask: Callable[..., object], chip: str, home: Path) -> Cost:
    began = time.perf_counter()
    ask(chip, home)
    return Cost(time.perf_counter() - began, 0)


def _time_plans(rows: int, home: Path, path: Path) -> Cost:
    draw = random.Random(0).choice
    lines = (
        f"{draw([*shapes()])},{draw(_CHIPS)},{8 * draw(range(8, 512))},2T,{draw((2048, 8192, 32768))}\n"
        for _ in range(rows)
    )
    path.write_text("model,accelerator,count,tokens,sequence_length\n" + "".join(lines))
    return median_of(3 if rows == 1 else 1, PILLARS, "plan", "--input", path, "--format", "csv", PILLARS_HOME=home)
