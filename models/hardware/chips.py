"""A row of `accelerators` as the model's chip."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pillars.base.catalog.accelerators import traits
from pillars.base.catalog.precisions import BASE_PRECISION, FORMAT_BITS, LEAST_GAIN
from pillars.base.database import Row, literal
from pillars.models.hardware.sustained import Share, share

CHIPS_IN_A_SERVER = 8
NEEDED_FIGURES = ("bf16_tflops", "memory_gb", "memory_bandwidth_gb_s")
NARROW_PEAKS = {"fp4": "fp4_tflops", "fp6": "fp6_tflops", "fp8": "fp8_tflops", "int8": "int8_tops"}

# A user's chip joins the vendor and architecture of the catalog's, in whatever letter case it names them.
_REFRESHES = " ".join(f"WHEN {literal(new.lower())} THEN {literal(old)}" for new, old in traits().refreshes.items())
ACCELERATORS = f"""
SELECT
    * REPLACE (first(vendor) OVER same_vendor AS vendor, first(architecture) OVER same_architecture AS architecture),
    lower(CASE lower(architecture) {_REFRESHES} ELSE coalesce(architecture, accelerator) END) AS family,
    first(release_year) OVER same_family AS launch_year,
    max(tdp_w) FILTER (scale_up_topology IS NOT NULL AND tdp_w * bf16_tflops > 0 AND NOT is_user_defined)
        OVER (PARTITION BY lower(coalesce(architecture, accelerator))) AS highest_tdp_w
FROM accelerators
WINDOW
    same_family AS (
        PARTITION BY family
        ORDER BY is_user_defined, release_year NULLS LAST
    ),
    same_vendor AS (PARTITION BY lower(vendor) ORDER BY is_user_defined, accelerator),
    same_architecture AS (
        PARTITION BY lower(coalesce(architecture, accelerator))
        ORDER BY is_user_defined, release_year NULLS LAST, accelerator
    )
ORDER BY accelerator
"""

# Where no source gives a chip's ports: a module's usual Gb/s by its architecture's year, and the cards that share one.
_USUAL_PORT_SINCE, _CARDS_ON_A_PORT = {2026: 800, 2022: 400, 2020: 200, 0: 50}, 4


class Sustained(NamedTuple):
    """Shares of the peaks."""

    matrix: tuple[tuple[str, Share], ...]  # by format
    attention: Share
    memory: Share
    link: Share


@dataclass(frozen=True)
class Chip:
    name: str
    vendor: str
    architecture: str
    family: str  # the architecture, or the one that an Ultra refreshes
    launch_year: float | None  # of the family; None for one that is new in whichever round is asked
    bf16_tflops: float
    narrow_peaks: tuple[tuple[str, float], ...]  # TFLOPS by format
    softmax_tera_s: float
    power_share: float  # its power limit over that of its architecture's largest part
    memory_gb: float
    memory_bandwidth_gb_s: float
    link_gb_s: float | None  # None where chips meet only over the network
    domain: int
    is_point_to_point: bool
    network_gbit_s: float  # each way
    is_network_assumed: bool
    sustained: Sustained

    def gain(self, precision: str) -> float | None:
        """Its peak in a format over that at 16 bits; None if it lacks the format."""
        peak = self.bf16_tflops if precision == BASE_PRECISION else dict(self.narrow_peaks).get(precision)
        return max(1, peak / self.bf16_tflops) if peak else None

    def peak(self, precision: str) -> float:
        """TFLOPS in a format, or at 16 bits if it lacks the format."""
        return self.bf16_tflops * (self.gain(precision) or 1)

    def matrix_share(self, precision: str) -> Share:
        return dict(self.sustained.matrix)[precision if self.has_format(precision) else BASE_PRECISION]

    def matrix_tflops(self, precision: str) -> float:
        """What it sustains in matrix products. No narrow format is slower than 16 bits."""
        return max(self.peak(name) * self.matrix_share(name).value for name in (precision, BASE_PRECISION))

    def has_format(self, precision: str) -> bool:
        return precision == BASE_PRECISION or (self.gain(precision) or 0) > LEAST_GAIN


def why_not_modelled(accelerator: Row) -> str | None:
    name = accelerator["accelerator"]
    if accelerator["is_memory_on_chip"]:
        return f"{name} keeps its memory on the die, which the model's memory pillar does not describe"
    if lacking := [figure for figure in NEEDED_FIGURES if not accelerator[figure]]:
        return f"{name} has no known {', '.join(lacking)}"
    return None


def power_share(accelerator: Row) -> float:
    watts, highest = accelerator["tdp_w"], accelerator["highest_tdp_w"]
    is_throttled = watts and highest and accelerator["accelerator"] not in traits().never_throttled
    return float(min(1, watts / highest)) if is_throttled else 1


def stand_in(accelerator: str, accelerators: Mapping[str, Row]) -> Chip | None:
    """Unless the user has given the chip's own figures."""
    if (known := traits().stand_ins.get(accelerator)) and why_not_modelled(accelerators[accelerator]):
        figures = accelerators[known.like] | known.figures
        return None if why_not_modelled(figures) else chip_of(figures)
    return None


def chip_of(accelerator: Row) -> Chip:
    name, year = accelerator["accelerator"], accelerator["launch_year"]
    domain = None if accelerator["is_bridge_optional"] else accelerator["scale_up_domain"]
    usual_port: float = next(speed for since, speed in _USUAL_PORT_SINCE.items() if not year or year >= since)
    usual_port /= _CARDS_ON_A_PORT if accelerator["scale_up_topology"] == "pcie" else 1
    exponentials, at_peak = traits().softmax.get(accelerator["architecture"]) or next(iter(traits().softmax.values()))
    return Chip(
        name=name,
        vendor=accelerator["vendor"] or name,
        architecture=accelerator["architecture"] or name,
        family=accelerator["family"],
        launch_year=year,
        bf16_tflops=accelerator["bf16_tflops"],
        narrow_peaks=tuple((key, accelerator[field]) for key, field in NARROW_PEAKS.items() if accelerator.get(field)),
        softmax_tera_s=exponentials / at_peak * accelerator["bf16_tflops"],
        power_share=power_share(accelerator),
        memory_gb=accelerator["memory_gb"],
        memory_bandwidth_gb_s=accelerator["memory_bandwidth_gb_s"],
        link_gb_s=accelerator["server_bandwidth_gb_s"],
        domain=int(domain or CHIPS_IN_A_SERVER),
        is_point_to_point=accelerator["scale_up_topology"] == "point_to_point",
        network_gbit_s=accelerator["network_gbit_s"] or usual_port,
        is_network_assumed=not accelerator["network_gbit_s"],
        sustained=Sustained(
            tuple((precision, share(accelerator, "matrix", precision)) for precision in FORMAT_BITS),
            share(accelerator, "attention_training", BASE_PRECISION),
            share(accelerator, "memory"),
            share(accelerator, "all_reduce"),
        ),
    )
