"""The most probable parameters, by Gauss-Newton steps, and draws from the uncertainty around them."""

from collections.abc import Sequence

import numpy as np

from pillars.models.equation.cases import Array, Indices, Measurement
from pillars.models.equation.costs import ACTS_ON, DRAWS, POSITION
from pillars.models.equation.effects import EFFECTS, Key, weights_of
from pillars.models.equation.layouts import fastest
from pillars.models.equation.loads import Figures
from pillars.models.equation.loads import loads as loads_of
from pillars.models.fit.least_squares import GroupedSystem
from pillars.models.fit.smoothing import batches_by_series

# Residuals follow a Student's t, so that a poorly tuned result cannot drag the fit. These are its scales.
_SCATTER, _SCATTER_OF_PUBLISHED, _SCATTER_IF_PRECISION_IS_OPEN = 0.06, 0.08, 0.15
_DEGREES_OF_FREEDOM = 4
_LAYOUT_SEARCHES = 2
_MAX_STEPS = 30
_STEP_LENGTHS = (1, 0.5, 0.2, 0.05)
_SETTLED = 0.5  # a gain in deviance that is not worth another step


def fit(measurements: Sequence[Measurement]) -> dict[Key, Array]:
    """Where a layout is not stated, the fastest depends on the costs. So the two are found in turn."""
    if not measurements:
        return {}
    problem, batches = _Problem(measurements), batches_by_series(measurements)
    figures = [batches[measurement.setting.series].as_run(measurement) for measurement in measurements]
    loads, values = loads_of(None, Figures.stacked(figures)), problem.priors()
    for _ in range(_LAYOUT_SEARCHES):
        for row, (measurement, costs) in enumerate(zip(measurements, problem.costs(values), strict=True)):
            if job := measurement.setting.job:
                loads[row] = fastest(job, figures[row], costs, measurement.layout)[1]
        values = problem.solve(loads, problem.centred(loads, values))
    return problem.with_draws(loads, values)


def _scatter(measurement: Measurement) -> float:
    if measurement.other_precision:
        return _SCATTER_IF_PRECISION_IS_OPEN
    return _SCATTER_OF_PUBLISHED if measurement.setting.is_published else _SCATTER


class _Problem:
    """Measured throughputs, and the parameters that apply to each."""

    def __init__(self, measurements: Sequence[Measurement]) -> None:
        weights = [weights_of(measurement.setting) for measurement in measurements]
        column_of: dict[Key, int] = {}
        self._columns = np.array([column_of.setdefault(key, len(column_of)) for row in weights for key in row], np.intp)
        self._rows = np.repeat(np.arange(len(weights)), list(map(len, weights)))
        self._weights = np.array([weight for row in weights for weight in row.values()])
        self.keys = list(column_of)
        self._cells = self._rows * len(POSITION) + np.array([POSITION[key[0]] for key in self.keys])[self._columns]
        self._mean = np.array([EFFECTS[key[:2]].mean for key in self.keys])
        self._spread = np.array([EFFECTS[key[:2]].spread for key in self.keys])
        self._observed = np.log([measurement.seconds_per_sample for measurement in measurements])
        self._scatter = np.array(list(map(_scatter, measurements)))
        series: Indices = np.unique([m.setting.series for m in measurements], return_inverse=True)[1]
        self._system = GroupedSystem(self._rows, self._columns, series)

    def costs(self, values: Array) -> Array:
        """By measurement and load."""
        size = len(self._observed) * len(POSITION)
        sums = np.bincount(self._cells, self._weights * values[self._columns], minlength=size)
        costs: Array = np.exp(sums.reshape(-1, len(POSITION)) @ ACTS_ON)
        return costs

    def priors(self) -> Array:
        return self._mean.copy()

    def centred(self, loads: Array, values: Array) -> Array:
        """With each series whose loads are fitted moved to the middle of its results."""
        residuals, values = self._residuals(loads, values), values.copy()
        for column, key in enumerate(self.keys):
            if key[:2] == ("level", "fitted_series"):
                values[column] += np.median(residuals[self._rows[self._columns == column]])
        return values

    def solve(self, loads: Array, values: Array) -> Array:
        deviance = self._deviance(loads, values)
        for _ in range(_MAX_STEPS):
            slopes, residuals = self._linearise(loads, values)
            step = self._system.solve(slopes, residuals[:, None], (self._mean - values)[:, None], self._spread)[:, 0]
            gain = 0.0
            for length in _STEP_LENGTHS:
                if (tried := self._deviance(loads, values + length * step)) < deviance:
                    values, gain, deviance = values + length * step, deviance - tried, tried
                    break
            if gain < _SETTLED:
                break
        return values

    def with_draws(self, loads: Array, values: Array) -> dict[Key, Array]:
        """Shaking the data and the priors moves the fit by its uncertainty."""
        slopes, residuals = self._linearise(loads, values)
        noise = np.random.default_rng(0).standard_normal((len(residuals) + len(values), DRAWS))
        moves = self._system.solve(
            slopes, noise[: len(residuals)], noise[len(residuals) :] * self._spread[:, None], self._spread
        )
        return dict(zip(self.keys, np.column_stack([values, values[:, None] + moves]), strict=True))

    def _residuals(self, loads: Array, values: Array) -> Array:
        residuals: Array = self._observed - np.log((self.costs(values) * loads).sum(axis=1))
        return residuals

    def _deviance(self, loads: Array, values: Array) -> float:
        with np.errstate(all="ignore"):  # a step too far overflows, and is then refused
            residuals = self._residuals(loads, values) / self._scatter
            misfit = (_DEGREES_OF_FREEDOM + 1) * np.log1p(residuals**2 / _DEGREES_OF_FREEDOM).sum()
        return float(misfit + (((values - self._mean) / self._spread) ** 2).sum())

    def _linearise(self, loads: Array, values: Array) -> tuple[Array, Array]:
        """The Jacobian's entries and the residuals, both weighted by how far each result is trusted."""
        times = self.costs(values) * loads
        total = times.sum(axis=1)
        residuals = self._observed - np.log(total)
        trust = np.sqrt((_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM * self._scatter**2 + residuals**2))
        slopes = (times @ ACTS_ON.T) * (trust / total)[:, None]
        return slopes.ravel()[self._cells] * self._weights, residuals * trust
