"""The steady throughput of any run, with today's software."""

import math
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array, Measurement, Round, Setting
from pillars.models.equation.costs import Parameters, log_costs, log_seconds
from pillars.models.equation.effects import weights_of
from pillars.models.equation.loads import IN_PART, OVERHEAD, PILLARS
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER
from pillars.models.plans.neighbours import Neighbours
from pillars.models.plans.runs import Recipe, Run
from pillars.models.plans.search import Found, search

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
    def __init__(self, parameters: Parameters, evidence: Sequence[Measurement], year: float) -> None:
        self._parameters, self._today = parameters, Round("today", year)
        self._costs = lru_cache(_RECIPES_KEPT)(self._find_costs)
        self.neighbours = Neighbours(evidence, year, self._modelled_seconds)
        counted = sorted((measured for measured in evidence if measured.setting.job), key=attrgetter("count"))
        self._most_chips = {measured.setting.chip.name: measured.count for measured in counted}
        self._architectures = {measured.setting.chip.architecture for measured in counted}

    def layout(self, run: Run) -> Found:
        return search(run, np.exp(self._costs(run.recipe)[0]))

    def at(self, run: Run, loads: Array) -> Throughput:
        costs, correction = self._costs(run.recipe), self.neighbours.correction(run)
        fitted, *draws = log_seconds(costs[None], loads[None])[:, 0].tolist()
        parts = (loads * np.exp(costs[0])) @ IN_PART
        return Throughput(
            run.recipe.job.sequence / math.exp(fitted + correction.log_factor),
            math.sqrt(np.mean(np.subtract(draws, fitted) ** 2) + correction.variance + self._assumed_variance(run)),
            dict(zip((*PILLARS, OVERHEAD), (parts / parts.sum()).tolist(), strict=True)),
        )

    def _assumed_variance(self, run: Run) -> float:
        """What the fit cannot show: how stacks differ, and how a chip does where nobody measured it."""
        job, chip, _, is_typical = run.recipe
        spreads = [_BETWEEN_TYPICAL if is_typical else _BETWEEN_TUNED, _WITH_EXPERTS * bool(job.shape.experts)]
        if chip.name not in self._most_chips:
            spreads.append(_UNMEASURED_CHIP if chip.architecture in self._architectures else _UNMEASURED_ARCHITECTURE)
        past = math.log2(run.count / self._most_chips.get(chip.name, CHIPS_IN_A_SERVER))
        return math.hypot(*spreads, _EACH_DOUBLING_PAST_MEASURED * max(0, past)) ** 2

    def _find_costs(self, recipe: Recipe) -> Array:
        """Without the effects of any one source."""
        job, chip, precision, is_typical = recipe
        setting = Setting(chip, _OWN, (self._today,), precision, job, is_published=True, is_typical_software=is_typical)
        weights = {key: weight for key, weight in weights_of(setting).items() if key[2].partition("/")[0] != _OWN}
        return log_costs(self._parameters, weights)

    def _modelled_seconds(self, run: Run) -> float | None:
        loads = self.layout(run).loads
        return None if loads is None else float(loads @ np.exp(self._costs(run.recipe)[0]))


def newest_year(evidence: Sequence[Measurement]) -> float:
    """Software is taken as it was at the last measurement, since nothing shows what it gained since."""
    return max(measured.setting.round.year for measured in evidence)
