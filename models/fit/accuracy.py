"""A row of model_validation, and the summaries of held-out errors that fill it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

METHOD = "sum"  # the model's name among the methods: its loads' times add
NORMAL_80 = 1.2816  # standard deviations on either side that hold 80% of a normal distribution

_FEWEST_TO_JUDGE_BY = 30


class Score(NamedTuple):
    kind: str
    fold: str
    method: str
    hidden: str | None = None
    pair_count: int = 0
    median_uplift_error: float | None = None
    p90_uplift_error: float | None = None
    time_count: int | None = None
    median_time_error: float | None = None
    throughput_count: int | None = None
    median_throughput_error: float | None = None
    p90_throughput_error: float | None = None
    interval_coverage: float | None = None


def relative_error(log_errors: Sequence[float], quantile: float) -> float | None:
    """Of |predicted / measured - 1|."""
    return float(np.quantile(np.abs(np.expm1(log_errors)), quantile)) if len(log_errors) else None


def interval_width(standard_errors_off: Sequence[float]) -> float:
    """The standard errors on either side that would have held 80% of them."""
    is_enough = len(standard_errors_off) >= _FEWEST_TO_JUDGE_BY
    return float(np.quantile(standard_errors_off, 0.8)) if is_enough else NORMAL_80
