"""The gap between two times on the same hardware, as factors that multiply to it."""

from collections.abc import Mapping, Sequence
from math import prod
from statistics import fmean
from typing import Any, NamedTuple

# What a factor above 1 means, and one below.
_CAUSES = {
    "throughput": ("lower training throughput", "higher training throughput"),
    "evaluation": ("a larger share of time outside training", "a smaller share of time outside training"),
    "samples": ("needing more samples", "needing fewer samples"),
    "scaling": ("a higher scaling factor", "a lower scaling factor"),
}
CAUSES = tuple(_CAUSES)
AGAINST = ("best", "median")
GAP_KEYS = tuple(key for name in AGAINST for key in (f"gap_to_{name}", *(f"{name}_{cause}_factor" for cause in CAUSES)))
_LEVEL_WITHIN = 0.0005  # what rounds to 0.0%


class Timing(NamedTuple):
    """minutes = scaling x samples x training minutes per sample x unscaled minutes per training minute."""

    minutes: float
    unscaled_minutes: float
    training_minutes: float | None
    samples: float | None
    has_throughput: bool  # whether the samples are those of the training minutes

    @classmethod
    def of(cls, result: Mapping[str, Any]) -> "Timing":
        minutes, training = result["time_to_train_minutes"], result["training_minutes"]
        has_throughput = result["training_samples_per_second_per_accelerator"] is not None
        return cls(minutes, minutes / result["scaling_factor"], training, result["samples_to_converge"], has_throughput)

    def terms(self) -> dict[str, float | None]:
        training, samples = self.training_minutes, self.samples
        return {
            "throughput": training / samples if training and samples and self.has_throughput else None,
            "evaluation": self.unscaled_minutes / training if training else None,
            "samples": samples,
            "scaling": self.minutes / self.unscaled_minutes,
        }


def median_timing(ranked: Sequence[Timing]) -> Timing:
    """The middle result, or the mean of the middle two."""
    one, other = ranked[(len(ranked) - 1) // 2], ranked[len(ranked) // 2]

    def mean(first: float | None, second: float | None) -> float | None:
        return fmean((first, second)) if first and second else None

    return Timing(
        fmean((one.minutes, other.minutes)),
        fmean((one.unscaled_minutes, other.unscaled_minutes)),
        mean(one.training_minutes, other.training_minutes),
        mean(one.samples, other.samples),
        one.has_throughput and other.has_throughput,
    )


def gap_factors(own: Timing, other: Timing) -> dict[str, float | None]:
    """By cause, how many times as long it makes `own`. None where either side does not show it."""
    theirs = other.terms()
    return {cause: term / their if term and (their := theirs[cause]) else None for cause, term in own.terms().items()}


def gap_sentence(own: Timing, other: Timing, name: str) -> str:
    gap, factors = own.minutes / other.minutes, gap_factors(own, other)
    known = {cause: factor for cause, factor in factors.items() if factor}
    change = f"{abs(gap - 1):.1%} {'more' if gap > 1 else 'less'} time than" if _differs(gap) else "as long as"
    largest_first = sorted(known, key=lambda cause: -max(known[cause], 1 / known[cause]))
    causes = [
        f"{_CAUSES[cause][factor < 1]} {'adds' if factor > 1 else 'saves'} {abs(factor - 1):.1%}"
        for cause in largest_first
        if _differs(factor := known[cause])
    ]
    sentence = f"Your runs take {change} the {name}" + (f": {'; '.join(causes)}." if causes else ".")
    if len(known) == len(factors):
        return sentence
    return f"{sentence} A factor of {gap / prod(known.values()):.3f} is not split, since {_lack(own, other)}."


def _differs(factor: float) -> bool:
    return abs(factor - 1) >= _LEVEL_WITHIN


def _lack(own: Timing, other: Timing) -> str:
    if not own.training_minutes:
        return "your logs do not show each evaluation's eval_start, eval_accuracy and eval_stop"
    if not other.training_minutes:
        return "this release has no phases for it"
    return f"{'its' if own.has_throughput else 'your'} logs do not count the samples trained"
