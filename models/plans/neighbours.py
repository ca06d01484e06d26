"""The measured runs that are most like a planned one, and how far they move the equation's answer.

What the equation misses on a run, it is likely to miss on a similar one. A Gaussian process carries that over.
At a benchmark's own settings, the answer is then pinned to the chip's best result, as a prediction is.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from pillars.base.catalog.precisions import FORMAT_BITS
from pillars.models.equation.cases import Array, Indices, Measurement
from pillars.models.plans.runs import Recipe, Run

_NEIGHBOURS, _NAMED = 32, 3
# Spreads of the logarithm of a dense model's miss, by what two runs on similar work must share for it to be alike.
_ANY_CHIP, _ARCHITECTURE, _CHIP, _SOURCE, _SCATTER = 0.04, 0.04, 0.1, 0.04, 0.03
_WITH_EXPERTS = 2  # times those spreads
_YEARS_ALIKE = 4
_PIN_SHARPNESS = 3  # a pin fades this many times as fast as likeness does
_APART_IF_OTHER = {"architecture": 2.5, "chip": 1.5, "is_typical": 1, "bits": 0.7}
_RECIPES_KEPT = 2048


class Correction(NamedTuple):
    log_factor: float  # on the seconds
    variance: float


class _Traits(NamedTuple):
    """By run. Each distance is scaled so that runs 1 apart are 1/e alike."""

    work: Array
    size: Array
    year: Array
    bits: Array
    spread: Array
    architecture: Array
    chip: Array
    is_typical: Array

    @classmethod
    def of(cls, runs: Sequence[Run], years: Sequence[float]) -> "_Traits":
        rows = [
            (
                _work(run.recipe),
                (math.log2(run.count) / 6, math.log2(run.tokens_for_a_chip) / 6),
                year / _YEARS_ALIKE,
                FORMAT_BITS[run.recipe.precision],
                _WITH_EXPERTS if run.recipe.job.shape.experts else 1,
                run.recipe.chip.architecture,
                run.recipe.chip.name,
                run.recipe.is_typical_software,
            )
            for run, year in zip(runs, years, strict=True)
        ]
        return cls(*map(np.array, zip(*rows, strict=True)))

    def chosen(self, rows: Indices) -> "_Traits":
        return _Traits(*(trait[rows] for trait in self))


def _work(recipe: Recipe) -> tuple[float, ...]:
    job, shape = recipe.job, recipe.job.shape
    sizes = (shape.active_parameters, shape.total_parameters, shape.hidden_size, job.sequence)
    return (*(math.log2(size) / 3 for size in sizes), 3 * bool(shape.experts), 1.5 * job.is_lora, shape.is_hybrid)


def _work_apart(one: _Traits, other: _Traits) -> Array:
    apart: Array = abs(one.work[:, None] - other.work).sum(axis=-1) + abs(one.year[:, None] - other.year)
    return apart


def _covariance(one: _Traits, other: _Traits, with_size: bool = True) -> Array:
    def same(trait: str) -> Array:
        found: Array = getattr(one, trait)[:, None] == getattr(other, trait)
        return found

    by_size = np.exp(-abs(one.size[:, None] - other.size).sum(axis=-1)) if with_size else 1
    on_chip = _CHIP**2 * same("chip") * (1 + same("bits")) / 2 * by_size
    shared = _ANY_CHIP**2 + same("is_typical") * (_ARCHITECTURE**2 * same("architecture") + on_chip)
    covariance: Array = np.exp(-_work_apart(one, other)) * shared * one.spread[:, None] * other.spread
    return covariance


def _reach(one: _Traits, pins: _Traits) -> Array:
    apart = abs(one.work[:, None] - pins.work).sum(axis=-1) + abs(one.size[:, None] - pins.size).sum(axis=-1)
    reach: Array = np.exp(-_PIN_SHARPNESS * apart)
    return reach


class _Neighbourhood(NamedTuple):
    traits: _Traits
    inverse: Array
    pulls: Array
    pins: _Traits
    pin_pulls: Array


class Neighbours:
    def __init__(self, evidence: Sequence[Measurement], year: float, modelled: Callable[[Run], float | None]) -> None:
        """`modelled` gives the equation's seconds for each sequence of a run, in that year."""
        self._measured, self._year, self._modelled = _best_of_each(evidence), year, modelled
        self._runs = list(map(Run.of, self._measured))
        self._traits = _Traits.of(self._runs, [measured.setting.round.year for measured in self._measured])
        self._miss = cache(self._find_miss)
        self._neighbourhood = lru_cache(_RECIPES_KEPT)(self._find_neighbourhood)

    def correction(self, run: Run) -> Correction:
        near, own = self._neighbourhood(run.recipe), _Traits.of([run], [self._year])
        shared = _covariance(own, near.traits)[0]
        alone = _covariance(own, own).item() + (_SCATTER**2 + _SOURCE**2) * own.spread.item() ** 2
        log_factor = shared @ near.pulls + _reach(own, near.pins)[0] @ near.pin_pulls
        return Correction(float(log_factor), float(alone - shared @ near.inverse @ shared))

    def nearest(self, run: Run) -> list[Measurement]:
        """Those on the same chip come early, since the fit learns the chip from them, whatever their model."""
        own, known = _Traits.of([run], [self._year]), self._traits
        apart = _work_apart(own, known)[0] + abs(known.size - own.size).sum(axis=-1) / 2
        apart += sum(far * (getattr(known, trait) != getattr(own, trait)) for trait, far in _APART_IF_OTHER.items())
        return [self._measured[row] for row in np.argsort(apart, kind="stable")[:_NAMED]]

    def _find_miss(self, row: int) -> float | None:
        """None for a run that saved memory in ways that no plan does."""
        seconds = self._modelled(self._runs[row])
        return seconds and math.log(self._measured[row].seconds_per_sample / seconds)

    def _find_neighbourhood(self, recipe: Recipe) -> _Neighbourhood:
        """The same at every count, so that the answer has no steps."""
        own = _Traits.of([Run(recipe, 1, 1)], [self._year])
        closest = np.argsort(-_covariance(own, self._traits, with_size=False)[0], kind="stable")[:_NEIGHBOURS]
        misses = {row: miss for row in closest.tolist() if (miss := self._miss(row)) is not None}
        measured, traits = [self._measured[row] for row in misses], self._traits.chosen(np.array([*misses], np.intp))
        sources = np.array([_source(one) for one in measured])
        noise = _SOURCE**2 * (sources[:, None] == sources) + _SCATTER**2 * np.eye(len(measured))
        inverse = np.linalg.inv(_covariance(traits, traits) + noise * traits.spread[:, None] * traits.spread)
        pulls = inverse @ list(misses.values())
        pinned = [row for row in misses if _pins(self._measured[row], recipe)]
        pins = self._traits.chosen(np.array(pinned, np.intp))._replace(year=own.year.repeat(len(pinned)))
        left = [misses[row] for row in pinned] - _covariance(pins, traits) @ pulls
        # The small ridge lets two results at one place, from two series, share it.
        pin_pulls = np.linalg.solve(_reach(pins, pins) + 1e-6 * np.eye(len(pinned)), left)
        return _Neighbourhood(traits, inverse, pulls, pins, pin_pulls)


def _pins(measured: Measurement, recipe: Recipe) -> bool:
    setting = measured.setting
    is_alike = (setting.chip.name, setting.precision) == (recipe.chip.name, recipe.precision)
    return is_alike and not (setting.is_published or recipe.is_typical_software)


def _source(measured: Measurement) -> str:
    return measured.setting.series if measured.setting.is_published else "MLPerf"


def _best_of_each(evidence: Sequence[Measurement]) -> list[Measurement]:
    """A source's fastest run of each recipe and count: the others show older software."""
    best: dict[tuple[str, Recipe, int], Measurement] = {}
    for measured in sorted(evidence, key=lambda one: one.minutes or one.seconds_per_sample):
        if measured.setting.job and measured.batch and not measured.other_precision:
            best.setdefault((_source(measured), Run.of(measured).recipe, measured.count), measured)
    return list(best.values())
