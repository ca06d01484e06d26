"""What the model is asked about: a chip and its software on some work, at a count and a batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pillars.base.catalog.precisions import BASE_PRECISION
from pillars.models.hardware.chips import Chip
from pillars.models.workloads.shapes import Job

Array = NDArray[np.float64]
Indices = NDArray[np.intp]


class Round(NamedTuple):
    name: str
    year: float


@dataclass(frozen=True)
class Setting:
    """All that the fitted coefficients depend on."""

    chip: Chip
    series: str  # for a published throughput, its source
    rounds: tuple[Round, ...]  # the series' rounds, from its first to the one whose software runs
    precision: str = BASE_PRECISION
    job: Job | None = None  # None where the loads are fitted
    is_transformer: bool = False  # though its loads are fitted
    is_published: bool = False
    is_typical_software: bool = False

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def chip_age(self) -> float:
        return max(0, self.round.year - (self.chip.launch_year or self.round.year))


class Layout(NamedTuple):
    """How a transformer is spread over chips. None stands for what is not known."""

    tensor: int | None = None
    pipeline: int | None = None
    context: int | None = None
    expert: int | None = None
    micro_batch: int | None = None


UNKNOWN_LAYOUT = Layout()


@dataclass(frozen=True)
class Measurement:
    """A result, or a published throughput, which has no time to train."""

    setting: Setting
    count: int
    batch: float | None
    seconds_per_sample: float  # of one chip, while training
    minutes: float | None = None
    layout: Layout = UNKNOWN_LAYOUT
    other_precision: str | None = None  # one that it may have used in place of the one assumed
    name: str = ""  # the result's id, or the source and month

    @property
    def tokens_per_second(self) -> float:
        assert self.setting.job, "only a transformer's samples are counted in tokens"
        return self.setting.job.sequence / self.seconds_per_sample


class Interval(NamedTuple):
    value: float
    low: float
    high: float
