"""What a series' results say beside throughput: the batch that is usual at a count, and how long a run is.

Both are smoothed over counts and rounds by Gaussian-process regression, so nearer results count for more.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillars.models.equation.cases import Array, Measurement, Setting
from pillars.models.equation.loads import Figures, Values
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER


class Spreads(NamedTuple):
    """Of a logarithm, by what two results must share for it to be alike."""

    trend: float  # for each doubling of the count
    size: float  # the count
    round: float
    count_and_round: float
    architecture: float
    chip: float
    scatter: float


BATCH = Spreads(trend=0.2, size=0.5, round=0.15, count_and_round=0.2, architecture=0, chip=0, scatter=0.3)
RUN_LENGTH = Spreads(
    trend=0.06, size=0.15, round=0.06, count_and_round=0.06, architecture=0.05, chip=0.04, scatter=0.04
)
_BATCH_GROWTH = 0.5  # the power of the count, until results say otherwise
_BATCH_GROWS_PAST_RESULTS = 4  # times the largest count; no result shows that a still larger batch converges
_DOUBLINGS_ALIKE, _YEARS_ALIKE = 3, 1.5
_OUTLIER = 2  # standard deviations from what the other results suggest


class Points(NamedTuple):
    doublings: Array
    years: Array
    architectures: NDArray[np.str_]
    chips: NDArray[np.str_]

    @classmethod
    def of(cls, settings: Sequence[Setting], counts: Sequence[float] | Array) -> "Points":
        names = np.array([(s.chip.architecture, s.chip.name) for s in settings]).reshape(-1, 2).T
        return cls(np.log2(counts), np.array([s.round.year for s in settings]), *names)


def _covariance(spreads: Spreads, one: Points, other: Points) -> Array:
    apart = abs(one.doublings[:, None] - other.doublings) / _DOUBLINGS_ALIKE
    by_count, by_round = (1 + apart) * np.exp(-apart), np.exp(-abs(one.years[:, None] - other.years) / _YEARS_ALIKE)
    near = np.exp(-2 * apart) * by_round
    of_chip = spreads.architecture**2 * (one.architectures[:, None] == other.architectures)
    of_chip = of_chip + spreads.chip**2 * (one.chips[:, None] == other.chips)
    shared = spreads.size**2 * by_count + spreads.round**2 * by_round + spreads.count_and_round**2 * near
    covariance: Array = (
        1 + spreads.trend**2 * one.doublings[:, None] * other.doublings + shared + of_chip * np.sqrt(near)
    )
    return covariance


class Smoother:
    def __init__(self, spreads: Spreads, points: Points, values: Array) -> None:
        """`values` is by draw and point; the first draw decides which points are outliers."""
        self._spreads, self._points, self._centre = spreads, points, values.mean(axis=1, keepdims=True)
        covariance, scatter = _covariance(spreads, points, points), np.full(values.shape[1], spreads.scatter**2)
        inverse = np.linalg.inv(covariance + np.diag(scatter))
        surprise = abs(inverse @ (values - self._centre)[0]) / np.sqrt(inverse.diagonal())
        self._inverse = np.linalg.inv(covariance + np.diag(scatter * np.maximum(1, surprise / _OUTLIER) ** 4))
        self._pulls = (values - self._centre) @ self._inverse

    def at(self, points: Points) -> Array:
        """By draw and point."""
        values: Array = self._centre + self._pulls @ _covariance(self._spreads, self._points, points)
        return values

    def with_variance(self, points: Points) -> tuple[Array, Array]:
        """The values, and the variance of a new result at each point."""
        shared = _covariance(self._spreads, self._points, points)
        trend, *others = self._spreads
        alone = 1 + (trend * points.doublings) ** 2 + np.square(others).sum()
        return self._centre + self._pulls @ shared, alone - (shared * (self._inverse @ shared)).sum(axis=0)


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
        points = Points.of([result.setting for result in self._stated], counts)
        return Smoother(BATCH, points, np.log(batches / _usual_growth(counts))[None])

    def as_run(self, measurement: Measurement) -> Figures:
        setting, count = measurement.setting, measurement.count
        batch = measurement.batch or float(self.usual([setting], np.array([count]))[0])
        return self.figures(setting, count, batch)

    def figures(self, setting: Setting, count: Values, batch: Values) -> Figures:
        figures = Figures.of(setting.chip, setting.precision)
        return figures._replace(chips=count, batch=batch if setting.job else batch / self.unit)

    def usual(self, settings: Sequence[Setting], counts: Array) -> Array:
        counts = np.minimum(counts, self._most_chips)
        offsets = self._smoother.at(Points.of(settings, counts))[0] if self._smoother else 0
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
