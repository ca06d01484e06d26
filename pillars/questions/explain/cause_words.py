"""The main causes of an uplift, in sentences."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from statistics import geometric_mean

from pillars.base.catalog.rules import load
from pillars.base.database import Row
from pillars.models.explaining.pairs import AS_BEST

_WORTH_NAMING, _MOST_NAMED = math.log(1.03), 3


@cache
def cause_words() -> dict[str, dict[str, str]]:
    """Each cause's name and meaning."""
    return load("causes.toml", dict[str, dict[str, str]])


def as_best(row: Row) -> Row:
    """A row of `explain` with the figures of best against best in place of those like for like."""
    columns = AS_BEST | {"uplift": "best_uplift", "overall_uplift": "overall_best_uplift"}
    return row | {own: row.get(best) for own, best in (columns | {"overall_factor": "overall_best_factor"}).items()}


def overall_factors(of_pairs: Iterable[Row], column: str = "factor") -> dict[str, float]:
    """By cause, over the quotable pairs. They multiply to the overall uplift."""
    factors: dict[str, list[float]] = defaultdict(list)
    for row in of_pairs:
        factors[row["cause"]] += [row[column]] if row["is_headline"] and row[column] else []
    return {cause: geometric_mean(found) for cause, found in factors.items() if found}


def main_causes(factors: list[Row]) -> list[str]:
    *causes, unexplained = factors
    causes = sorted(causes, key=lambda row: -abs(math.log(row["factor"])))[:_MOST_NAMED]
    named = [row for row in causes if abs(math.log(row["factor"])) > _WORTH_NAMING]
    sentences = []
    for verb, is_gain in (("gains", True), ("loses", False)):
        parts = [
            f"{cause_words()[r['cause']]['name'].lower()} ({r['factor']:.2f}x)"
            for r in named
            if (r["factor"] > 1) == is_gain
        ]
        if parts:
            sentences.append(f"It {verb} by {' and '.join(filter(None, [', '.join(parts[:-1]), parts[-1]]))}.")
    rest = abs(math.log(unexplained["factor"]))
    if rest > _WORTH_NAMING:
        is_largest = rest > abs(math.log(causes[0]["factor"]))
        sentences.append(
            f"{'The largest factor' if is_largest else 'Another'}, {unexplained['factor']:.2f}x, is unexplained."
        )
    return sentences
