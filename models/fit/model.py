"""A fitted model: the throughput of any setting, and from it the time to train before results are consulted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import UNKNOWN_LAYOUT, Array, Measurement, Setting
from pillars.models.equation.costs import Parameters, log_costs, log_seconds
from pillars.models.equation.effects import general_weights_of
from pillars.models.equation.layouts import fastest, fastest_loads, fewest_chips_with_room
from pillars.models.equation.loads import IN_PART, Figures, loads
from pillars.models.fit.accuracy import NORMAL_80
from pillars.models.fit.correction import Correction, Places
from pillars.models.fit.smoothing import RUN_LENGTH, Batches, Smoother, batches_by_series, by_series
from pillars.models.workloads.shapes import Job

# Where only the reference says how long a run is: what evaluation adds, and the spread of the logarithm.
_EVALUATION, _SPREAD_OF_A_REFERENCE_RUN = 1.05, 0.15
_SETTINGS_KEPT = 4096


class Times(NamedTuple):
    """By count."""

    log_minutes: Array  # by draw first
    variance: Array  # of the run's length and of the correction
    loads: Array  # by load last


class Model:
    def __init__(
        self,
        parameters: Parameters,
        evidence: Sequence[Measurement],
        interval_width: float = NORMAL_80,
        plan_interval_width: float = NORMAL_80,
    ) -> None:
        self.parameters, self.evidence = parameters, evidence
        # Standard errors on either side of an 80% interval, for a benchmark's time and for a plan's throughput.
        self.interval_width, self.plan_interval_width = interval_width, plan_interval_width
        self.results = by_series([measurement for measurement in evidence if measurement.minutes])
        self._measured_chips = {measurement.setting.chip.name for measurement in evidence}
        self._batches = batches_by_series(evidence)
        self.costs, self._run_length = lru_cache(_SETTINGS_KEPT)(self._find_costs), cache(self._find_run_length)

    def __reduce__(self) -> tuple[object, ...]:
        """Without its caches, for a worker process."""
        return Model, (self.parameters, self.evidence, self.interval_width, self.plan_interval_width)

    def knows(self, series: str) -> bool:
        return series in self.results

    @cached_property
    def correction(self) -> Correction:
        batches = np.array([self._batches[measured.setting.series].of(measured) for measured in self.evidence])
        return Correction(self.evidence, batches, self._seconds_if_tuned)

    def as_run(self, measurement: Measurement) -> Figures:
        """With the fastest layout that agrees with all that is stated."""
        setting = measurement.setting
        figures = self._batches[setting.series].as_run(measurement)
        if setting.job is None:
            return figures
        return fastest(setting.job, figures, np.exp(self.costs(setting)[0]), measurement.layout)[0]

    def seconds_per_sample(self, measurement: Measurement) -> float:
        """By the equation alone."""
        setting = measurement.setting
        return float(loads(setting.job, self.as_run(measurement)) @ np.exp(self.costs(setting)[0]))

    def shares(self, setting: Setting, work: Array) -> Array:
        """Of the time, by pillar and then the overhead, for any number of loads."""
        parts = (work * np.exp(self.costs(setting)[0])) @ IN_PART
        shares: Array = parts / parts.sum(axis=-1, keepdims=True)
        return shares

    def doubt_of_rates(self, setting: Setting, work: Array) -> Array:
        """By pillar last: the spread of the time's logarithm that comes from not knowing what the chip sustains."""
        chip = setting.chip
        spreads = [
            chip.matrix_share(setting.precision).spread,
            chip.sustained.memory.spread,
            chip.sustained.link.spread,
        ]
        return self.shares(setting, work)[..., :-1] * spreads

    def corrected(self, setting: Setting, places: Places, work: Array) -> tuple[Array, Array]:
        """The correction by place, and its variance. Until a chip has run something, its rates are in doubt too."""
        corrections, variance = self.correction.at(setting, places)
        if setting.chip.name not in self._measured_chips:
            variance = variance + np.square(self.doubt_of_rates(setting, work)).sum(axis=-1)
        return corrections, variance

    def places(self, setting: Setting, counts: Array) -> Places:
        """At the batch that the series' submitters choose."""
        return Places.of([setting], counts, self._usual_batches(setting, counts))

    def times(self, setting: Setting, counts: Array) -> Times:
        if not self.knows(setting.series):
            assert setting.job and setting.job.convergence, "a benchmark has results or a reference"
            return self._reference_times(setting, setting.job, counts)
        costs, batches = self.costs(setting), self._usual_batches(setting, counts)
        figures = self._batches[setting.series].figures(setting, counts, batches)
        work = fastest_loads(setting.job, figures, np.exp(costs[0])) if setting.job else loads(None, figures)
        corrections, doubt = self.corrected(setting, Places.of([setting], counts, batches), work)
        lengths, variance = self._run_length(setting.series).at(counts, setting.round.year)
        return Times(log_seconds(costs[None], work) + corrections + lengths - np.log(counts), variance + doubt, work)

    def _find_costs(self, setting: Setting) -> Array:
        return log_costs(self.parameters, general_weights_of(setting))

    def _seconds_if_tuned(self, measured: Measurement) -> float | None:
        """With the fastest layout. None for a run that saved memory in ways that the equation does not know."""
        setting = measured.setting
        if setting.job and measured.count < fewest_chips_with_room(setting.job, setting.chip, setting.precision):
            return None
        return self.seconds_per_sample(replace(measured, layout=UNKNOWN_LAYOUT))

    def _usual_batches(self, setting: Setting, counts: Array) -> Array:
        return self._batches[setting.series].usual(counts, setting.round.year)

    def _find_run_length(self, series: str) -> Smoother:
        """From seconds for each sample to minutes: samples, evaluation and the scaling factor together."""
        results = self.results[series]
        counts, minutes, seconds = np.array([(r.count, r.minutes, r.seconds_per_sample) for r in results], float).T
        return Smoother(RUN_LENGTH, results, np.log(minutes * counts / seconds))

    def _reference_times(self, setting: Setting, job: Job, counts: Array) -> Times:
        """At whichever of the reference's batches finishes first."""
        costs = self.costs(setting)
        fitted = np.exp(costs[0])

        def whole_run(count: float, batch: int, samples: int) -> tuple[int, Array]:
            return batch, samples * fastest(job, Batches([]).figures(setting, count, batch), fitted)[1]

        runs = ([whole_run(count, *point) for point in job.convergence] for count in counts.tolist())
        quickest = (min(options, key=lambda option: float(option[1] @ fitted)) for options in runs)
        batches, work = map(np.array, zip(*quickest, strict=True))
        corrections, doubt = self.corrected(setting, Places.of([setting], counts, batches), work)
        log_minutes = log_seconds(costs[None], work) + corrections + np.log(_EVALUATION / (60 * counts))
        return Times(log_minutes, doubt + _SPREAD_OF_A_REFERENCE_RUN**2, work)
