"""The main causes of an uplift, in sentences."""

import math

from pillars.base.database import Row

_WORTH_NAMING, _MOST_NAMED = math.log(1.03), 3
_WORDS = {
    "samples": "the samples needed",
    "evaluation": "time spent evaluating",
    "scaling_factor": "the scaling factor set in review",
    "scale": "the chip count and batch",
    "parallelism": "how the model is split",
    "power": "the power limit",
    "software": "the round's software",
    "maturity": "the architectures' age",
}


def main_causes(factors: list[Row]) -> list[str]:
    *causes, unexplained = factors
    causes = sorted(causes, key=lambda row: -abs(math.log(row["factor"])))[:_MOST_NAMED]
    named = [row for row in causes if abs(math.log(row["factor"])) > _WORTH_NAMING]
    sentences = []
    for verb, is_gain in (("gains", True), ("loses", False)):
        parts = [
            f"{_WORDS.get(r['cause'], r['cause'])} ({r['factor']:.2f}x)" for r in named if (r["factor"] > 1) == is_gain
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
