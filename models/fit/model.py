"""A fitted model: the throughput of any setting, and from it the time to train before results are consulted."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array, Measurement, Round, Setting
from pillars.models.equation.costs import Parameters, log_costs, log_seconds
from pillars.models.equation.effects import weights_of
from pillars.models.equation.layouts import fastest, fastest_loads
from pillars.models.equation.loads import Figures, loads
from pillars.models.fit.accuracy import NORMAL_80
from pillars.models.fit.smoothing import RUN_LENGTH, Batches, Points, Smoother, batches_by_series, by_series
from pillars.models.workloads.shapes import Job

# Where only the reference says how long a run is: what evaluation adds, and the spread of the logarithm.
_EVALUATION, _SPREAD_OF_A_REFERENCE_RUN = 1.05, 0.15
_BATCH_STEPS_IN_A_DOUBLING = 4  # so that nearby batches share one search for a layout


class Times(NamedTuple):
    """By count."""

    log_minutes: Array  # by draw first
    variance: Array  # of the run's length
    loads: Array  # by load last


class Model:
    def __init__(
        self,
        parameters: Parameters,
        evidence: Sequence[Measurement],
        interval_width: float = NORMAL_80,
        plan_interval_width: float = NORMAL_80,
    ) -> None:
        self.parameters, self._evidence = parameters, evidence
        # Standard errors on either side of an 80% interval, for a benchmark's time and for a plan's throughput.
        self.interval_width, self.plan_interval_width = interval_width, plan_interval_width
        self.results = by_series([measurement for measurement in evidence if measurement.minutes])
        self._batches = batches_by_series(evidence)
        self._sizes: dict[tuple[str, Round, bytes], Array] = {}
        self.costs, self._run_length = cache(self._find_costs), cache(self._find_run_length)

    def __reduce__(self) -> tuple[object, ...]:
        """Without its caches, for a worker process."""
        return Model, (self.parameters, self._evidence, self.interval_width, self.plan_interval_width)

    def knows(self, series: str) -> bool:
        return series in self.results

    def as_run(self, measurement: Measurement) -> Figures:
        """With the fastest layout that agrees with all that is stated."""
        setting = measurement.setting
        figures = self._batches[setting.series].as_run(measurement)
        if setting.job is None:
            return figures
        return fastest(setting.job, figures, np.exp(self.costs(setting)[0]), measurement.layout)[0]

    def seconds_per_sample(self, measurement: Measurement) -> float:
        setting = measurement.setting
        return float(loads(setting.job, self.as_run(measurement)) @ np.exp(self.costs(setting)[0]))

    def times(self, setting: Setting, counts: Array) -> Times:
        if not self.knows(setting.series):
            assert setting.job and setting.job.convergence, "a benchmark has results or a reference"
            return self._reference_times(setting, setting.job, counts)
        settings, run_length = [setting] * len(counts), self._run_length(setting.series)
        points, work = Points.of(settings, counts), self._loads_by_count(setting, counts)
        per_sample = log_seconds(self.costs(setting)[None], work) - np.log(counts)
        lengths, variance = run_length.with_variance(points)
        return Times(per_sample + lengths, variance, work)

    def _find_costs(self, setting: Setting) -> Array:
        return log_costs(self.parameters, weights_of(setting))

    def _usual_batches(self, settings: Sequence[Setting], counts: Array) -> Array:
        sizes = self._batches[settings[0].series].usual(settings, counts)
        if settings[0].job:
            sizes = 2 ** (np.round(np.log2(sizes) * _BATCH_STEPS_IN_A_DOUBLING) / _BATCH_STEPS_IN_A_DOUBLING)
        return sizes

    def _loads_by_count(self, setting: Setting, counts: Array) -> Array:
        """At the batch that the series' submitters choose, and the fastest layout."""
        if (same_for_all_chips := (setting.series, setting.round, counts.tobytes())) not in self._sizes:
            self._sizes[same_for_all_chips] = self._usual_batches([setting] * len(counts), counts)
        figures = self._batches[setting.series].figures(setting, counts, self._sizes[same_for_all_chips])
        if setting.job is None:
            return loads(None, figures)
        return fastest_loads(setting.job, figures, np.exp(self.costs(setting)[0]))

    def _loads_of_results(self, settings: Sequence[Setting], counts: Array) -> Array:
        """The same for one series' results. Their searches are kept, since every fold repeats them."""
        batches, job = self._batches[settings[0].series], settings[0].job
        figures = list(map(batches.figures, settings, counts.tolist(), self._usual_batches(settings, counts).tolist()))
        if job is None:
            return loads(None, Figures.stacked(figures))
        costs = (np.exp(self.costs(setting)[0]) for setting in settings)
        return np.array([fastest(job, one, cost)[1] for one, cost in zip(figures, costs, strict=True)])

    def _find_run_length(self, series: str) -> Smoother:
        """From seconds for each sample to minutes: samples, evaluation and the scaling factor together."""
        results = self.results[series]
        settings = [result.setting for result in results]
        counts, minutes = np.array([(result.count, result.minutes) for result in results], float).T
        per_sample = log_seconds(np.array(list(map(self.costs, settings))), self._loads_of_results(settings, counts))
        return Smoother(RUN_LENGTH, Points.of(settings, counts), np.log(minutes * counts) - per_sample)

    def _reference_times(self, setting: Setting, job: Job, counts: Array) -> Times:
        """At whichever of the reference's batches finishes first."""
        costs = self.costs(setting)
        fitted = np.exp(costs[0])

        def whole_run(count: float, batch: int, samples: int) -> Array:
            return samples * fastest(job, Batches([]).figures(setting, count, batch), fitted)[1]

        runs = ([whole_run(count, *point) for point in job.convergence] for count in counts.tolist())
        work = np.array([min(options, key=lambda option: float(option @ fitted)) for options in runs])
        log_minutes = log_seconds(costs[None], work) + np.log(_EVALUATION / (60 * counts))
        return Times(log_minutes, np.full(len(counts), _SPREAD_OF_A_REFERENCE_RUN**2), work)
