"""The share of each peak that a chip sustains, from published measurements put on one footing.

A measurement is the chip's share, times what its method and its measurer add. Gaussian-process regression separates
them, so a chip that nobody measured gets the share of its relatives, and a wider spread.
"""

import math
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from pillars.base.catalog.accelerators import accelerators, traits
from pillars.base.catalog.precisions import BASE_PRECISION
from pillars.base.catalog.rules import load_rows
from pillars.base.database import Row

PILLAR_OF_MEASURE = {
    **dict.fromkeys(("matrix", "attention_forward", "attention_training"), "compute"),
    "memory": "memory",
    **dict.fromkeys(("all_reduce", "all_to_all"), "interconnect"),
}
_MEASURED_AS = {"fp16": BASE_PRECISION, "int8": "fp8", "fp6": "fp8"}


class Rate(msgspec.Struct, frozen=True, kw_only=True):
    accelerator: str
    measure: str
    precision: str | None
    accelerator_count: int
    reach: str | None
    method: str
    value: float
    unit: str
    share_of_peak: float | None
    measured_by: str
    measured_on: str | None
    is_vendor: bool
    conditions: str | None
    source_url: str


class Share(NamedTuple):
    value: float
    spread: float  # of its logarithm
    is_measured: bool  # on this very chip


class _Place(NamedTuple):
    """What two measurements may have in common."""

    pillar: str
    rate: str
    vendor: str
    family: str
    form: str
    chip: str
    method: str = ""
    measurer: str = ""


# Spreads of a share's logarithm, by what two measurements must have in common for it to be alike.
_SPREADS = {
    ("pillar",): 0.5,
    ("rate",): 0.2,
    ("pillar", "vendor"): 0.08,
    ("rate", "vendor"): 0.04,
    ("pillar", "family"): 0.08,
    ("rate", "family"): 0.04,
    ("pillar", "family", "form"): 0.08,
    ("pillar", "chip"): 0.04,
    ("rate", "chip"): 0.03,
    ("pillar", "method"): 0.1,
    ("pillar", "measurer"): 0.04,
    ("rate", "measurer", "family"): 0.04,
}
_SCATTER = 0.02
# The footing: the test that was run on the most vendors' chips. What it measured is taken as it stands.
_USUAL_METHODS, _USUAL_MEASURER, _SCATTER_OF_THE_USUAL = (
    ("best_shape", "measured"),
    "Stas Bekman and contributors",
    1e-4,
)


@cache
def rates() -> list[Rate]:
    return msgspec.convert(load_rows("sustained_rates.csv"), list[Rate], strict=False)


def share(accelerator: Row, measure: str, precision: str | None = None) -> Share:
    return _share(_place(accelerator, measure, precision))


def _place(accelerator: Row, measure: str, precision: str | None) -> _Place:
    name = accelerator["accelerator"]
    architecture: str = accelerator["architecture"] or name
    return _Place(
        PILLAR_OF_MEASURE[measure],
        f"{measure} {_MEASURED_AS.get(precision or '', precision)}",
        accelerator["vendor"] or name,
        traits().refreshes.get(architecture, architecture),
        "card" if accelerator["scale_up_topology"] == "pcie" else "module",
        name,
    )


def _groups(place: _Place) -> list[int]:
    """For each of the spreads, a number that places with those things in common share. 0 stands for none."""
    traits_of = ([getattr(place, name) for name in names] for names in _SPREADS)
    return [hash(tuple(shared)) if all(shared) else 0 for shared in traits_of]


def _covariance(one: NDArray[np.int64], other: NDArray[np.int64]) -> NDArray[np.float64]:
    total: NDArray[np.float64] = ((one[:, None] == other) & (other != 0)) @ np.square([*_SPREADS.values()])
    return total


@cache
def _regression() -> tuple[set[tuple[str, str]], NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """The chips and rates that were measured; and by measurement, its groups, the inverse covariance and its pull."""
    used = [r for r in rates() if r.share_of_peak and r.reach != "scale_out" and r.accelerator in accelerators()]
    places = [
        _place(accelerators()[rate.accelerator], rate.measure, rate.precision)._replace(
            method="" if rate.method in _USUAL_METHODS else rate.method,
            measurer="" if rate.measured_by == _USUAL_MEASURER else rate.measured_by,
        )
        for rate in used
    ]
    groups = np.array([*map(_groups, places)])
    scatter = [_SCATTER_OF_THE_USUAL if rate.measured_by == _USUAL_MEASURER else _SCATTER for rate in used]
    inverse = np.linalg.inv(_covariance(groups, groups) + np.diag(np.square(scatter)))
    pulls = inverse @ np.log([rate.share_of_peak or 1 for rate in used])
    return {(place.chip, place.rate) for place in places}, groups, inverse, pulls


@cache
def _share(place: _Place) -> Share:
    measured, groups, inverse, pulls = _regression()
    own = np.array([_groups(place)])
    [shared] = _covariance(own, groups)
    variance = _covariance(own, own).item() - shared @ inverse @ shared
    # Rounded, since the last digits vary with the threads that do the algebra, and builds are to be reproducible.
    value, spread = min(1, math.exp(shared @ pulls)), math.sqrt(max(0, variance))
    return Share(round(value, 6), round(spread, 4), (place.chip, place.rate) in measured)
