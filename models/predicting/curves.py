"""The time to train at every count: the model's shape, pinned to what the chip was measured to do."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pillars.base.catalog.precisions import FORMAT_BITS
from pillars.models.equation.cases import Array, Interval, Measurement, Setting
from pillars.models.equation.effects import youth
from pillars.models.equation.loads import IN_PART, PILLARS
from pillars.models.fit.correction import VARIANCE_BETWEEN_CHIPS, pinned
from pillars.models.fit.model import Model
from pillars.models.hardware.chips import Chip

MATURE_AGE = 3  # years from an architecture's launch
NEAR_ENOUGH = 1.045  # a result this much slower than one on fewer chips is taken as its equal

_COUNTS = np.array(sorted([*(2.0**power for power in range(21)), 72]))
_DOUBLINGS = np.log2(_COUNTS)
# The draws take the equation for true. This share of an effect is assumed to cover its being wrong.
_DOUBT_OF_THE_EQUATION = 0.25
_CURVES_KEPT = 2048
_SPREAD_IF_PRECISION_IS_OPEN = 0.12


class Prediction(NamedTuple):
    minutes: float
    low_minutes: float
    high_minutes: float
    limiting_pillar: str
    limiting_pillar_probability: float
    compute_share: float
    memory_share: float
    interconnect_share: float
    overhead_share: float


@dataclass(frozen=True)
class Case:
    setting: Setting
    count: int
    like: Setting | None = None  # the measured chip that this one is a variation of


class Point(NamedTuple):
    log_minutes: float
    deviations: Array  # by draw
    variance: float  # beside that of the draws
    open_precision_variance: float

    @property
    def standard_error(self) -> float:
        return math.sqrt(np.mean(self.deviations**2) + self.variance + self.open_precision_variance)


class _Unpinned(NamedTuple):
    """At each of the grid's counts."""

    log_minutes: Array
    deviations: Array
    variance: Array
    loads: Array
    costs: Array  # by draw and load, at any count

    def at(self, doublings: Array) -> Array:
        return np.interp(doublings, _DOUBLINGS, self.log_minutes)


class _Curve(NamedTuple):
    doublings: Array
    log_minutes: Array
    unpinned: _Unpinned
    openness: Array  # how far each point rests on results whose precision is not known


def around(log_value: float, margin: float, keeps_sign: bool = False) -> Interval:
    """An effect whose direction is certain is uncertain in proportion to its size."""
    ends = [log_value - margin, log_value + margin]
    if keeps_sign:
        stretch = math.exp(min(1, math.hypot(margin / log_value, _DOUBT_OF_THE_EQUATION))) if log_value else 1
        ends = sorted([log_value / stretch, log_value * stretch])
    return Interval(math.exp(log_value), *map(math.exp, ends))


class Curves:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._of_chip: dict[tuple[str, str], list[Measurement]] = {}
        self._last_year: dict[tuple[str, str | None], float] = {}  # of a series, and of each architecture in it
        self._kin: dict[tuple[str, str], dict[Chip, None]] = {}
        for series, results in model.results.items():
            for result in sorted(results, key=lambda result: result.setting.round.year):
                self._of_chip.setdefault((series, result.setting.chip.name), []).append(result)
                self._kin.setdefault((series, result.setting.chip.family), {})[result.setting.chip] = None
                for architecture in (None, result.setting.chip.architecture):
                    self._last_year[series, architecture] = result.setting.round.year
        kept = lru_cache(_CURVES_KEPT)
        self._curve, self._unpinned = kept(self._find_curve), kept(self._find_unpinned)

    def point(self, case: Case) -> Point:
        curve, doublings = self._curve(case.setting, case.like), math.log2(case.count)
        return Point(
            float(np.interp(doublings, curve.doublings, curve.log_minutes)),
            curve.unpinned.deviations[:, _nearest_on_grid(case.count)],
            float(np.interp(doublings, _DOUBLINGS, curve.unpinned.variance)),
            float(np.interp(doublings, curve.doublings, curve.openness)) * _SPREAD_IF_PRECISION_IS_OPEN**2,
        )

    def predict(self, case: Case) -> Prediction:
        point = self.point(case)
        unpinned = self._curve(case.setting, case.like).unpinned
        parts = (unpinned.loads[_nearest_on_grid(case.count)] * unpinned.costs) @ IN_PART
        slowest = parts[:, : len(PILLARS)].argmax(axis=1)
        return Prediction(
            *around(point.log_minutes, self._model.interval_width * point.standard_error),
            PILLARS[slowest[0]],
            float(np.mean(slowest[1:] == slowest[0])),
            *(parts[0] / parts[0].sum()).tolist(),
        )

    def speedup(self, subject: Case, baseline: Case) -> Interval:
        """The baseline's time over the subject's. What both share cancels."""
        one, other = self.point(subject), self.point(baseline)
        variance = float(np.mean((one.deviations - other.deviations) ** 2))
        is_one_chip = subject.setting.chip.name == baseline.setting.chip.name
        if not is_one_chip:
            variance += sum(min(p.variance, VARIANCE_BETWEEN_CHIPS) + p.open_precision_variance for p in (one, other))
        margin = self._model.interval_width * math.sqrt(variance)
        if is_one_chip and subject.count != baseline.count:
            effect = self.point(replace(baseline, count=subject.count)).log_minutes - one.log_minutes
            margin = math.hypot(margin, _DOUBT_OF_THE_EQUATION * effect)
        return around(other.log_minutes - one.log_minutes, margin, is_one_chip and subject.count == baseline.count)

    def _find_unpinned(self, setting: Setting) -> _Unpinned:
        setting = self._with_shown_software(setting)
        times = self._model.times(setting, _COUNTS)
        fitted, costs = times.log_minutes[0], np.exp(self._model.costs(setting))
        return _Unpinned(fitted, times.log_minutes[1:] - fitted, times.variance, times.loads, costs)

    def _with_shown_software(self, setting: Setting) -> Setting:
        """A mature chip stays with the software of the last round that its architecture ran, or was young in."""
        shown = self._last_year.get((setting.series, setting.chip.architecture), 0)
        while len(setting.rounds) > 1 and setting.chip_age >= MATURE_AGE and setting.round.year > shown:
            setting = replace(setting, rounds=setting.rounds[:-1])
        return setting

    def _find_curve(self, setting: Setting, like: Setting | None) -> _Curve:
        return self._variation(setting, like) if like else self._pinned(setting)

    def _variation(self, setting: Setting, like: Setting) -> _Curve:
        """The measured chip's curve, moved by what the model says of their difference."""
        unpinned, known = self._unpinned(setting), self._curve(like, None)
        shifted = known.log_minutes + unpinned.at(known.doublings) - known.unpinned.at(known.doublings)
        return _Curve(known.doublings, np.minimum.accumulate(shifted), unpinned, known.openness)

    def _of_nearest_relative(self, setting: Setting, kin: Sequence[Chip]) -> _Curve:
        """A chip with no result is a what-if of its nearest relative, so it gains no more than its figures bring."""
        relative = max(kin, key=lambda chip: _strengths(chip, setting.precision))
        renamed = replace(setting.chip, name=relative.name, architecture=relative.architecture)
        return self._curve(replace(setting, chip=renamed), replace(setting, chip=relative))

    def _pinned(self, setting: Setting) -> _Curve:
        unpinned = self._unpinned(setting)
        pins = {name: found for name in FORMAT_BITS if (found := self._pins(replace(setting, precision=name)))}
        kin = self._weaker_kin(setting)
        others = [self._curve(replace(setting, chip=chip), None) for chip in kin]
        doublings = np.union1d(_DOUBLINGS, _doublings([pin for found in pins.values() for pin in found]))
        doublings = np.unique(np.concatenate([doublings, *(curve.doublings for curve in others)]))
        shape = unpinned.at(doublings)

        # Results at a wider format, and those of a weaker relative, show what this chip can do at the least.
        guides = [name for name in pins if FORMAT_BITS[name] >= FORMAT_BITS[setting.precision]] or [*pins][-1:]
        bounds = [shape + self._offsets(setting, name, pins, doublings) for name in guides]
        if kin and not pins:
            others.append(self._of_nearest_relative(setting, kin))
        bounds += [np.interp(doublings, curve.doublings, curve.log_minutes) for curve in others]
        log_minutes = _at_most_linear(np.min(bounds or [shape], axis=0), shape, doublings)
        for pin in pins.get(setting.precision, []):
            is_before = doublings <= math.log2(pin.count) + 1e-9
            log_minutes[is_before] = np.maximum(log_minutes[is_before], _log_minutes(pin))
        nearest = pins.get(setting.precision, pins[guides[0]]) if guides else []
        return _Curve(doublings, np.minimum.accumulate(log_minutes), unpinned, _openness(nearest, doublings))

    def _weaker_kin(self, setting: Setting) -> list[Chip]:
        """Chips of its architecture with results in the series, and nowhere a higher figure."""
        own = _strengths(setting.chip, setting.precision)
        return [
            chip
            for chip in self._kin.get((setting.series, setting.chip.family), {})
            if chip.has_format(setting.precision)
            and self._of_chip[setting.series, chip.name][0].setting.round.year <= setting.round.year
            and (theirs := _strengths(chip, setting.precision)) != own
            and all(map(operator.le, theirs, own))
        ]

    def _offsets(
        self, setting: Setting, precision: str, pins: Mapping[str, list[Measurement]], doublings: Array
    ) -> Array:
        """A format with few results follows the one that shows most of how the chip scales, and then its own."""
        fullest, offsets = max(pins, key=lambda name: (len(pins[name]), name == precision)), 0 * doublings
        for name in dict.fromkeys((fullest, precision)):
            at_pins, shown = _doublings(pins[name]), replace(setting, precision=name)
            so_far = self._unpinned(shown).at(at_pins) + np.interp(at_pins, doublings, offsets)
            asked, known = (self._model.places(shown, 2**where) for where in (doublings, at_pins))
            offsets = offsets + pinned(asked, known, np.array(list(map(_log_minutes, pins[name]))) - so_far)
        return offsets

    def _pins(self, setting: Setting) -> list[Measurement]:
        """The chip's best so far at each count, but for those that it beat on fewer chips."""
        results = self._of_chip.get((setting.series, setting.chip.name), [])
        results = [result for result in results if result.setting.precision == setting.precision]
        so_far = [
            (r.count, self._matured(r, setting), r) for r in results if r.setting.round.year <= setting.round.year
        ]
        pins: list[Measurement] = []
        best = math.inf
        for count, minutes, result in sorted(so_far, key=lambda one: one[:2]):
            if minutes <= NEAR_ENOUGH * best and not (pins and pins[-1].count == count):
                best = min(best, minutes)
                pins.append(replace(result, minutes=best))
        return pins

    def _matured(self, result: Measurement, asked: Setting) -> float:
        """In a round that has no results yet, a young chip is expected to gain what young chips did."""
        minutes = math.exp(_log_minutes(result))
        if asked.round.year <= self._last_year[asked.series, None] or asked.chip_age >= MATURE_AGE:
            return minutes
        effect = max(0, self._model.parameters["level", "chip_youth", "all"][0])
        return minutes * math.exp(effect * (youth(asked) - youth(result.setting)))


def _nearest_on_grid(count: int) -> int:
    return int(abs(_DOUBLINGS - math.log2(count)).argmin())


def _strengths(chip: Chip, precision: str) -> tuple[float, ...]:
    peaks = (chip.bf16_tflops, chip.peak(precision), chip.power_share)
    return (*peaks, chip.memory_gb, chip.memory_bandwidth_gb_s, chip.link_gb_s or 0, chip.domain)


def _at_most_linear(log_minutes: Array, shape: Array, doublings: Array) -> Array:
    """Fewer chips need no more chip-minutes than more of them, unless the model says that memory runs short."""
    steepest = np.cumsum([0, *np.minimum(np.diff(shape), -math.log(2) * np.diff(doublings))])
    bounded: Array = steepest + np.minimum.accumulate((log_minutes - steepest)[::-1])[::-1]
    return bounded


def _openness(pins: Sequence[Measurement], doublings: Array) -> Array:
    if not pins:
        return 0 * doublings
    between: Array = np.interp(doublings, _doublings(pins), [bool(pin.other_precision) for pin in pins])
    return between


def _doublings(pins: Sequence[Measurement]) -> Array:
    doublings: Array = np.log2([pin.count for pin in pins])
    return doublings


def _log_minutes(result: Measurement) -> float:
    assert result.minutes, "only results are pinned to"
    return math.log(result.minutes)
