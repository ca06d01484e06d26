"""Samples trained, in one unit per benchmark whatever a round's logs count."""

from collections.abc import Iterator
from typing import NamedTuple

from pillars.base.catalog.rules import Benchmark, Samples
from pillars.pipelines.submissions.parsers.facts import Run


class _Unit(NamedTuple):
    """One way to read a counter as samples."""

    counter: str
    times: float = 1
    over: float = 1
    offset: float = 0

    def samples(self, counts: list[float | None]) -> list[float | None]:
        _, times, over, offset = self
        return [None if count is None else (count - offset) * times / over for count in counts]


def _units(run: Run, samples: Samples) -> Iterator[_Unit]:
    """`epoch_num` has held epochs, samples and tokens. They lie so far apart that only one reading is plausible."""
    yield _Unit("samples_count")
    if samples.plausible:
        if run.global_batch_size:
            yield _Unit("step_num", times=run.global_batch_size)
        if samples.per_epoch:
            yield _Unit("epoch_num", times=samples.per_epoch, offset=samples.epoch_offset)
        yield _Unit("epoch_num", over=samples.tokens_per_sample)


def _is_plausible(reading: float | None, samples: Samples) -> bool:
    least, most = samples.plausible or (1, 1e15)
    return reading is not None and least <= reading <= most


def samples_to_converge(run: Run, rule: Benchmark) -> float | None:
    if (samples := rule.samples) is None:
        return None
    for unit in _units(run, samples):
        if (count := run.progress.get(unit.counter)) and _is_plausible(reading := unit.samples([count])[0], samples):
            return reading
    return run.train_samples if samples.or_train_samples and _is_plausible(run.train_samples, samples) else None


def samples_along_curve(run: Run, rule: Benchmark) -> list[float | None]:
    """Early counts are too small to show their unit, so all are read as the largest is."""
    if run.curve is None:
        return []
    if samples := rule.samples:
        for unit in _units(run, samples):
            counts = run.curve.counters.get(unit.counter, [])
            if _is_plausible(unit.samples([max(filter(None, counts), default=None)])[0], samples):
                return unit.samples(counts)
    return [None] * len(run.curve.gaps_ms)


def missed_target(run: Run, rule: Benchmark) -> str | None:
    """Why a run's own evaluations do not bear out its success, if they do not."""
    if rule.target is None or run.quality_range is None:
        return None
    lowest, highest = run.quality_range
    if rule.target.at_least is not None and highest < rule.target.at_least:
        return f"its best evaluation is {highest:g}, and the target is at least {rule.target.at_least:g}"
    if rule.target.at_most is not None and lowest > rule.target.at_most:
        return f"its best evaluation is {lowest:g}, and the target is at most {rule.target.at_most:g}"
    return None
