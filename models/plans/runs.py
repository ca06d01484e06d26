"""A training run on one fleet, and what is usual where the user does not say."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pillars.base.catalog.precisions import BASE_PRECISION, USUAL_PRECISION
from pillars.models.equation.cases import Measurement
from pillars.models.hardware.chips import Chip
from pillars.models.workloads.shapes import Job

USUAL_SEQUENCE = 8192
FEWEST_MEASURED_TOKENS_FOR_A_CHIP = 1024  # in a step

_TOKENS_FOR_A_CHIP, _FEWEST_STEPS = 2**15, 128
# The fewest and most tokens in a step. The most are those of Llama 3.1 405B and of DeepSeek-V3.
_DENSE_BATCH, _EXPERTS_BATCH, _FINE_TUNING_BATCH = (2**22, 2**24), (2**22, 2**26), (2**18, 2**22)


class Recipe(NamedTuple):
    """All of a run but its size."""

    job: Job
    chip: Chip
    precision: str
    is_typical_software: bool


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    count: int
    batch: int
    is_batch_free: bool = False  # it may grow to what divides among the replicas

    @classmethod
    def of(cls, measured: Measurement) -> "Run":
        """Without its layout."""
        setting = measured.setting
        assert setting.job and measured.batch, "only counted work at a known batch is a run"
        recipe = Recipe(setting.job, setting.chip, setting.precision, setting.is_typical_software)
        return cls(recipe, measured.count, round(measured.batch))

    @property
    def tokens_for_a_chip(self) -> float:
        """In a step."""
        return self.batch * self.recipe.job.sequence / self.count

    @property
    def operations_per_token(self) -> float:
        """Those that the model needs: none that is repeated, and none that a causal mask spares."""
        job, shape = self.recipe.job, self.recipe.job.shape
        attention = 6 * shape.keys_seen(job.sequence) * shape.query_and_value_width
        return 2 * job.passes * (shape.layer_parameters + shape.head_parameters) + attention

    @property
    def peak_operations_per_second(self) -> float:
        return 1e12 * self.recipe.chip.peak(self.recipe.precision)


def usual_precision(chip: Chip) -> str:
    return USUAL_PRECISION if chip.has_format(USUAL_PRECISION) else BASE_PRECISION


def largest_known_batch(job: Job, task: str) -> int:
    """In tokens."""
    return _batch_range(job, task)[1]


def usual_batch(job: Job, task: str, count: int, tokens: int | None) -> int:
    """In sequences. It grows with the fleet, within what such runs use, unless that would starve the chips."""
    fewest, most = _batch_range(job, task)
    usual = min(max(fewest, count * _TOKENS_FOR_A_CHIP), most, (tokens or math.inf) / _FEWEST_STEPS)
    return math.ceil(max(usual, count * FEWEST_MEASURED_TOKENS_FOR_A_CHIP) / job.sequence)


def _batch_range(job: Job, task: str) -> tuple[int, int]:
    return _FINE_TUNING_BATCH if task != "pretraining" else _EXPERTS_BATCH if job.shape.experts else _DENSE_BATCH
