"""The one correction from the equation towards measured runs, for predictions and plans alike.

What the equation misses on a run, it is likely to miss on a similar one, and a Gaussian process carries that over.
Where the chip itself has results on the same work, the answer is then pinned to them.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from pillars.base.catalog.precisions import FORMAT_BITS
from pillars.models.equation.cases import Array, Indices, Measurement, Setting
from pillars.models.fit.smoothing import Regression

_NEIGHBOURS, _NAMED = 48, 3
# Spreads of the logarithm of a miss, by what two runs on similar work must share for it to be alike.
_ANY_CHIP, _ANY_CHIP_AT_A_SIZE, _ARCHITECTURE, _CHIP, _SOURCE, _SCATTER = 0.04, 0.05, 0.04, 0.1, 0.04, 0.03
_SCATTER_IF_PRECISION_IS_OPEN = 0.12
_WITH_EXPERTS = 2  # times those spreads
_YEARS_ALIKE, _DOUBLINGS_ALIKE = 4, 6
_PIN_SHARPNESS = 3  # on other work, a pin fades this many times as fast as likeness does
_APART_IF_OTHER = {"architecture": 2.5, "chip": 1.5, "is_typical": 1, "bits": 0.7}
_SETTINGS_KEPT = 2048

VARIANCE_BETWEEN_CHIPS = _ARCHITECTURE**2 + _CHIP**2


class Places(NamedTuple):
    """By run. Each distance is scaled so that runs 1 apart are 1/e alike."""

    size: Array
    work: Array
    year: Array
    bits: Array
    spread: Array
    fitted_series: Array  # empty for counted work, which is alike across series
    source: Array
    architecture: Array
    chip: Array
    is_typical: Array

    @classmethod
    def of(cls, settings: Sequence[Setting], counts: Array, batches: Array) -> "Places":
        """One setting may stand for all."""
        lengths = np.array([setting.job.sequence if setting.job else 1 for setting in settings])
        size = np.log2([counts, batches * lengths / counts]).T / _DOUBLINGS_ALIKE
        traits = map(np.array, zip(*map(_traits, settings), strict=True))
        return cls(size, *(trait.repeat(len(counts) // len(settings), axis=0) for trait in traits))

    def chosen(self, rows: Indices) -> "Places":
        return Places(*(trait[rows] for trait in self))


def _traits(setting: Setting) -> tuple[object, ...]:
    job, chip, work = setting.job, setting.chip, [0.0] * 7
    if job:
        shape = job.shape
        sizes = (shape.active_parameters, shape.total_parameters, shape.hidden_size, job.sequence)
        work = [*(math.log2(size) / 3 for size in sizes), 3 * bool(shape.experts), 1.5 * job.is_lora, shape.is_hybrid]
    return (
        work,
        setting.round.year / _YEARS_ALIKE,
        FORMAT_BITS[setting.precision],
        _WITH_EXPERTS if job and job.shape.experts else 1,
        "" if job else setting.series,
        setting.series,
        chip.architecture,
        chip.name,
        setting.is_typical_software,
    )


def _apart(one: Places, other: Places, trait: str) -> Array:
    gaps = abs(getattr(one, trait)[:, None] - getattr(other, trait))
    apart: Array = gaps.sum(axis=-1) if gaps.ndim > 2 else gaps
    return apart


def _covariance(one: Places, other: Places, with_size: bool = True) -> Array:
    def same(trait: str) -> Array:
        found: Array = getattr(one, trait)[:, None] == getattr(other, trait)
        return found

    by_size = np.exp(-_apart(one, other, "size")) if with_size else 1
    at_size = _ANY_CHIP_AT_A_SIZE**2 + _CHIP**2 * same("chip") * (1 + same("bits")) / 2
    shared = _ANY_CHIP**2 + same("is_typical") * (_ARCHITECTURE**2 * same("architecture") + at_size * by_size)
    alike = same("fitted_series") * np.exp(-_apart(one, other, "work") - _apart(one, other, "year"))
    covariance: Array = alike * shared * one.spread[:, None] * other.spread
    return covariance


def pinned(asked: Places, pins: Places, misses: Array) -> Array:
    """What to add at each place, so that an answer with these misses passes through the chip's own results."""

    def reach(one: Places) -> Array:
        found: Array = np.exp(-_PIN_SHARPNESS * _apart(one, pins, "work") - _apart(one, pins, "size"))
        return found

    # The small ridge lets two results at one place, from two series, share it.
    offsets: Array = reach(asked) @ np.linalg.solve(reach(pins) + 1e-9 * np.eye(len(misses)), misses)
    return offsets


class Correction:
    def __init__(
        self, runs: Sequence[Measurement], batches: Array, modelled: Callable[[Measurement], float | None]
    ) -> None:
        """`modelled` gives the equation's seconds for each sample, or None for a run that it cannot describe."""
        self._runs, self._modelled = runs, modelled
        self._places = Places.of([run.setting for run in runs], np.array([run.count for run in runs]), batches)
        self._miss, self._near = cache(self._find_miss), lru_cache(_SETTINGS_KEPT)(self._find_near)

    def at(self, setting: Setting, places: Places) -> tuple[Array, Array]:
        """By place: the logarithm of the factor on the seconds, and the variance of a new run's."""
        known, regression = self._near(setting)
        alone = _covariance(places, places).diagonal() + (_SCATTER**2 + _SOURCE**2) * places.spread**2
        return regression.at(_covariance(known, places), alone)

    def nearest(self, own: Places) -> list[Measurement]:
        """Those on the same chip come early, since the fit learns the chip from them, whatever their model."""
        known = self._places
        apart = (_apart(own, known, "work") + _apart(own, known, "year") + _apart(own, known, "size") / 2)[0]
        apart += sum(far * (getattr(known, trait) != getattr(own, trait)) for trait, far in _APART_IF_OTHER.items())
        apart[known.fitted_series != own.fitted_series] = np.inf
        return [self._runs[row] for row in np.argsort(apart, kind="stable")[:_NAMED]]

    def _find_miss(self, row: int) -> float | None:
        seconds = self._modelled(self._runs[row])
        return seconds and math.log(self._runs[row].seconds_per_sample / seconds)

    def _find_near(self, setting: Setting) -> tuple[Places, Regression]:
        """The same runs at every count, so that the answer has no steps."""
        [likeness] = _covariance(Places.of([setting], np.ones(1), np.ones(1)), self._places, with_size=False)
        closest = [row for row in np.argsort(-likeness, kind="stable")[:_NEIGHBOURS].tolist() if likeness[row]]
        misses = {row: miss for row in closest if (miss := self._miss(row)) is not None}
        known = self._places.chosen(np.array([*misses], np.intp))
        of_source = _SOURCE**2 * (known.source[:, None] == known.source) * known.spread[:, None] * known.spread
        scatter = [_SCATTER_IF_PRECISION_IS_OPEN if self._runs[row].other_precision else _SCATTER for row in misses]
        return known, Regression(_covariance(known, known) + of_source, scatter * known.spread, [*misses.values()])
