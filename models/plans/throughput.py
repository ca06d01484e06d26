"""The steady throughput of any run, with today's software."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array, Measurement, Round, Setting
from pillars.models.equation.costs import log_seconds
from pillars.models.equation.loads import OVERHEAD, PILLARS
from pillars.models.fit.correction import Places, pinned
from pillars.models.fit.model import Model
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER
from pillars.models.plans.runs import Recipe, Run
from pillars.models.plans.search import Found, search
from pillars.models.workloads.shapes import Job

_RECIPES_KEPT = 2048
_OWN = "own"  # the user's run, as a source
# Assumed spreads of the logarithm. Held-out sources then set the width of the intervals as a whole.
_BETWEEN_TUNED, _BETWEEN_TYPICAL, _WITH_EXPERTS = 0.07, 0.2, 0.22
_UNMEASURED_CHIP, _UNMEASURED_ARCHITECTURE, _EACH_DOUBLING_PAST_MEASURED = 0.12, 0.25, 0.03


class Throughput(NamedTuple):
    tokens_per_second: float  # for each chip of the fleet
    standard_error: float  # of its logarithm
    shares: dict[str, float]  # of the time, for each pillar and the overhead


class Throughputs:
    def __init__(self, model: Model, year: float) -> None:
        self._model, self._today = model, Round("today", year)
        self._pins = lru_cache(_RECIPES_KEPT)(self._find_pins)
        counted = sorted((measured for measured in model.evidence if measured.setting.job), key=attrgetter("count"))
        self._most_chips = {measured.setting.chip.name: measured.count for measured in counted}
        self._architectures = {measured.setting.chip.architecture for measured in counted}

    def layout(self, run: Run) -> Found:
        return search(run, np.exp(self._model.costs(self._setting(run.recipe))[0]))

    def at(self, run: Run, loads: Array) -> Throughput:
        log_time, variance = self._unpinned(run, loads)
        # Results are tuned, so they pin no other stack.
        if not run.recipe.is_typical_software and (pins := self._pins(run.recipe.chip.name, run.recipe.precision)):
            log_time += pinned(self._places([run]), *pins).item()
        return Throughput(
            run.recipe.job.sequence / math.exp(log_time),
            math.sqrt(variance + self._assumed_variance(run)),
            dict(zip((*PILLARS, OVERHEAD), self._model.shares(self._setting(run.recipe), loads).tolist(), strict=True)),
        )

    def nearest(self, run: Run) -> list[Measurement]:
        return self._model.correction.nearest(self._places([run]))

    def _unpinned(self, run: Run, loads: Array) -> tuple[float, float]:
        """The logarithm of the seconds for each sequence, and its variance."""
        setting = self._setting(run.recipe)
        fitted, *draws = log_seconds(self._model.costs(setting)[None], loads[None])[:, 0].tolist()
        correction, variance = self._model.corrected(setting, self._places([run]), loads)
        return fitted + correction.item(), float(np.mean(np.subtract(draws, fitted) ** 2)) + variance.item()

    def _find_pins(self, chip: str, precision: str) -> tuple[Places, Array] | None:
        """Where the chip's best results lie, and what is missed on each."""
        best: dict[tuple[Job | None, int], Measurement] = {}
        for result in sorted(chain(*self._model.results.values()), key=attrgetter("minutes")):
            is_alike = (result.setting.chip.name, result.setting.precision) == (chip, precision)
            if is_alike and result.setting.job and result.batch and not result.other_precision:
                best.setdefault((result.setting.job, result.count), result)
        misses = {
            run: math.log(result.seconds_per_sample) - self._unpinned(run, loads)[0]
            for result in best.values()
            if (loads := self.layout(run := Run.of(result)).loads) is not None
        }
        return (self._places([*misses]), np.array([*misses.values()])) if misses else None

    def _setting(self, recipe: Recipe) -> Setting:
        job, chip, precision, is_typical = recipe
        return Setting(chip, _OWN, (self._today,), precision, job, is_published=True, is_typical_software=is_typical)

    def _places(self, runs: Sequence[Run]) -> Places:
        counts, batches = np.array([(run.count, run.batch) for run in runs], float).T
        return Places.of([self._setting(run.recipe) for run in runs], counts, batches)

    def _assumed_variance(self, run: Run) -> float:
        """What the fit cannot show: how stacks differ, and how a chip does where nobody measured it."""
        job, chip, _, is_typical = run.recipe
        spreads = [_BETWEEN_TYPICAL if is_typical else _BETWEEN_TUNED, _WITH_EXPERTS * bool(job.shape.experts)]
        if chip.name not in self._most_chips:
            spreads.append(_UNMEASURED_CHIP if chip.architecture in self._architectures else _UNMEASURED_ARCHITECTURE)
        past = math.log2(run.count / self._most_chips.get(chip.name, CHIPS_IN_A_SERVER))
        return math.hypot(*spreads, _EACH_DOUBLING_PAST_MEASURED * max(0, past)) ** 2


def newest_year(evidence: Sequence[Measurement]) -> float:
    """Software is taken as it was at the last measurement, since nothing shows what it gained since."""
    return max(measured.setting.round.year for measured in evidence)
