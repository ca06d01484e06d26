"""What a series' results say beside throughput: the batch that is usual at a count, and how long a run is.

Both are smoothed over counts and rounds by Gaussian-process regression, so nearer results count for more.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array, Measurement, Setting
from pillars.models.equation.loads import Figures, Values
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER


class Spreads(NamedTuple):
    """Of a logarithm, by what two results must share for it to be alike."""

    trend: float  # for each doubling of the count
    size: float  # the count
    round: float
    count_and_round: float
    scatter: float


BATCH = Spreads(trend=0.2, size=0.5, round=0.15, count_and_round=0.2, scatter=0.3)
RUN_LENGTH = Spreads(trend=0.06, size=0.15, round=0.06, count_and_round=0.06, scatter=0.06)
_BATCH_GROWTH = 0.5  # the power of the count, until results say otherwise
_BATCH_GROWS_PAST_RESULTS = 4  # times the largest count; no result shows that a still larger batch converges
_DOUBLINGS_ALIKE, _YEARS_ALIKE = 3, 1.5
_OUTLIER = 2  # standard deviations from what the other results suggest


class Regression:
    """Gaussian-process regression around zero, in which a value that surprises counts for less."""

    def __init__(self, covariance: Array, scatter: Array, values: Sequence[float] | Array) -> None:
        inverse = np.linalg.inv(covariance + np.diag(scatter**2))
        surprise = abs(inverse @ values) / np.sqrt(inverse.diagonal())
        self._inverse = np.linalg.inv(covariance + np.diag(scatter**2 * np.maximum(1, surprise / _OUTLIER) ** 4))
        self._pulls = self._inverse @ values

    def at(self, shared: Array, alone: Array) -> tuple[Array, Array]:
        """Values and variances, from the covariance by known and new point, and the new points' own variances."""
        return self._pulls @ shared, alone - (shared * (self._inverse @ shared)).sum(axis=0)


class Smoother:
    """A figure that a series' results share whatever their chip, by count and round."""

    def __init__(self, spreads: Spreads, results: Sequence[Measurement], values: Array) -> None:
        self._spreads, self._centre = spreads, values.mean()
        self._doublings = np.log2([result.count for result in results])
        self._years = np.array([result.setting.round.year for result in results])
        scatter = np.full(len(values), spreads.scatter)
        self._regression = Regression(self._covariance(self._doublings, self._years), scatter, values - self._centre)

    def at(self, counts: Array, year: float) -> tuple[Array, Array]:
        """The values, and the variance of a new result at each count."""
        trend, *others = self._spreads
        alone = 1 + (trend * np.log2(counts)) ** 2 + np.square(others).sum()
        values, variance = self._regression.at(self._covariance(np.log2(counts), year), alone)
        return self._centre + values, variance

    def _covariance(self, doublings: Array, years: Array | float) -> Array:
        spreads, apart = self._spreads, abs(self._doublings[:, None] - doublings) / _DOUBLINGS_ALIKE
        by_count, by_round = (1 + apart) * np.exp(-apart), np.exp(-abs(self._years[:, None] - years) / _YEARS_ALIKE)
        near = np.exp(-2 * apart) * by_round
        shared = spreads.size**2 * by_count + spreads.round**2 * by_round + spreads.count_and_round**2 * near
        covariance: Array = 1 + spreads.trend**2 * self._doublings[:, None] * doublings + shared
        return covariance


class Batches:
    """The global batch that a series' submitters choose."""

    def __init__(self, results: Sequence[Measurement]) -> None:
        stated = [result for result in results if result.batch]
        self._stated, self.unit = stated, 1.0
        self._most_chips = _BATCH_GROWS_PAST_RESULTS * max((result.count for result in results), default=np.inf)
        if stated:
            counts, batches = np.array([(result.count, result.batch) for result in stated], float).T
            self.unit = float(np.median((batches / counts)[counts <= max(CHIPS_IN_A_SERVER, counts.min())]))

    @cached_property
    def _smoother(self) -> Smoother | None:
        if not self._stated:
            return None
        counts, batches = np.array([(result.count, result.batch) for result in self._stated], float).T
        return Smoother(BATCH, self._stated, np.log(batches / _usual_growth(counts)))

    def of(self, measurement: Measurement) -> float:
        return measurement.batch or float(self.usual(np.array([measurement.count]), measurement.setting.round.year)[0])

    def as_run(self, measurement: Measurement) -> Figures:
        return self.figures(measurement.setting, measurement.count, self.of(measurement))

    def figures(self, setting: Setting, count: Values, batch: Values) -> Figures:
        figures = Figures.of(setting.chip, setting.precision)
        return figures._replace(chips=count, batch=batch if setting.job else batch / self.unit)

    def usual(self, counts: Array, year: float) -> Array:
        counts = np.minimum(counts, self._most_chips)
        offsets = self._smoother.at(counts, year)[0] if self._smoother else 0
        batches: Array = _usual_growth(counts) * np.exp(offsets)
        return batches


def batches_by_series(measurements: Sequence[Measurement]) -> dict[str, Batches]:
    return {series: Batches(found) for series, found in by_series(measurements).items()}


def by_series(measurements: Sequence[Measurement]) -> dict[str, list[Measurement]]:
    found: dict[str, list[Measurement]] = {}
    for measurement in measurements:
        found.setdefault(measurement.setting.series, []).append(measurement)
    return found


def _usual_growth(counts: Array) -> Array:
    growth: Array = np.minimum(counts, CHIPS_IN_A_SERVER * (counts / CHIPS_IN_A_SERVER) ** _BATCH_GROWTH)
    return growth
