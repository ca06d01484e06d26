"""Where a result's time went, and its runs' learning curves, in the units of its benchmark."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from pillars.base.catalog.rules import Benchmark
from pillars.pipelines.submissions.parsers.facts import Run
from pillars.pipelines.submissions.scoring.convergence import samples_along_curve, samples_to_converge

# Two events of one checkpoint may count a batch apart.
_SAME_SAMPLES_WITHIN = 0.005

Column = list[float | None]


class Phases(NamedTuple):
    training_minutes: float
    evaluation_minutes: float
    other_minutes: float
    training_samples_per_second: float | None


class Evaluations(NamedTuple):
    """Columns, since the rounds hold half a million evaluations."""

    minutes: Column
    samples: Column
    quality: Column


def mean_phases(runs: Sequence[Run], rule: Benchmark) -> Phases | None:
    """The means of converged runs, if each shows its phases.

    The throughput is mean samples over mean training time, not the mean of the runs' throughputs, so that
    mean time = mean samples / throughput + evaluation + other, exactly.
    """
    spans = []
    for run in runs:
        if run.split is None or run.start_ms is None or run.stop_ms is None:
            return None
        training, evaluation = run.split.training_ms, run.split.evaluation_ms
        if (other := run.stop_ms - run.start_ms - training - evaluation) < 0:
            return None  # another rank logged the split, by a clock of its own
        spans.append((training, evaluation, other))
    if not spans:
        return None
    training_minutes, evaluation_minutes, other_minutes = (fmean(phase) / 60_000 for phase in zip(*spans, strict=True))
    samples = [_samples_trained(run, rule) for run in runs]
    throughput = fmean(filter(None, samples)) / (60 * training_minutes) if all(samples) else None
    return Phases(training_minutes, evaluation_minutes, other_minutes, throughput)


def _samples_trained(run: Run, rule: Benchmark) -> float | None:
    """Training is timed up to the deciding evaluation, so a run_stop that counts on past it gives no throughput."""
    samples = samples_to_converge(run, rule)
    if not samples or run.curve is None or run.curve.is_off_the_clock:
        return samples
    evaluated = samples_along_curve(run, rule)[-1]
    return samples if evaluated is None or _is_same(evaluated, samples) else None


def _is_same(samples: float, other: float) -> bool:
    return abs(samples - other) <= _SAME_SAMPLES_WITHIN * other


def learning_curve(run: Run, rule: Benchmark) -> Evaluations:
    if run.curve is None or run.start_ms is None:
        return Evaluations([], [], [])
    samples, qualities = samples_along_curve(run, rule), _as_fractions(run.curve.quality, rule)
    if run.curve.is_off_the_clock and run.stop_ms is not None:
        return _off_the_clock(samples, qualities, (run.stop_ms - run.start_ms) / 60_000, samples_to_converge(run, rule))
    return Evaluations([at / 60_000 for at in accumulate(run.curve.gaps_ms)], samples, qualities)


def _off_the_clock(samples: Column, qualities: Column, minutes: float, converged_at: float | None) -> Evaluations:
    """Checkpoints are evaluated afterwards, in any order. Only the one that stopped the clock has a known time."""
    curve = Evaluations([], [], [])
    for count, quality in sorted(zip(samples, qualities, strict=True), key=lambda point: point[0] or 0):
        is_last = count and converged_at and _is_same(count, converged_at)
        if not is_last and count and converged_at and count > converged_at:
            break
        curve.minutes.append(minutes if is_last else None)
        curve.samples.append(count)
        curve.quality.append(quality)
        if is_last:
            break
    return curve


def _as_fractions(qualities: Column, rule: Benchmark) -> Column:
    """An accuracy is at most 1, so one above that is a percentage."""
    is_accuracy = rule.target is not None and rule.target.at_least is not None and rule.target.at_least <= 1
    if is_accuracy and max(filter(None, qualities), default=0) > 1:
        return [quality and quality / 100 for quality in qualities]
    return qualities
