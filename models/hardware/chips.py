"""A row of `accelerators` as the model's chip."""

from dataclasses import dataclass

from pillars.base.catalog.precisions import BASE_PRECISION, LEAST_GAIN
from pillars.base.database import Row

CHIPS_IN_A_SERVER = 8
NEEDED_FIGURES = ("bf16_tflops", "memory_gb", "memory_bandwidth_gb_s")
NARROW_PEAKS = {"fp4": "fp4_tflops", "fp6": "fp6_tflops", "fp8": "fp8_tflops", "int8": "int8_tops"}

# A user's chip joins the vendor and architecture of the catalog's, in whatever letter case it names them.
# An Ultra runs the software of the architecture that it refreshes, and so is as mature.
ACCELERATORS = """
SELECT
    * REPLACE (first(vendor) OVER same_vendor AS vendor, first(architecture) OVER same_architecture AS architecture),
    replace(lower(coalesce(architecture, accelerator)), ' ultra', '') AS family,
    first(release_year) OVER same_family AS launch_year,
    max({'tdp_w': tdp_w, 'bf16_tflops': bf16_tflops})
        FILTER (scale_up_topology IS NOT NULL AND tdp_w * bf16_tflops > 0 AND NOT is_user_defined)
        OVER (PARTITION BY lower(coalesce(architecture, accelerator))) AS largest_part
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

# Exponentials for each 16-bit operation at peak, from the rates in NVIDIA's "Inside NVIDIA Blackwell Ultra"
# (developer.nvidia.com/blog). No other vendor states one, so their chips are given Hopper's.
SOFTMAX_RATES = {"Hopper": 4.5 / 990, "Blackwell": 5 / 2500, "Blackwell Ultra": 10.7 / 2500}
# A chip's network port is as fast as its PCIe link allows: 400 Gb/s each way on the 128 GB/s of PCIe 5.
_PORT_SHARE_OF_PCIE = 100 / 128
_PCIE_GB_S_SINCE = {2026: 256, 2022: 128, 2020: 64, 0: 32}
_AMPLE_POWER = 3  # times the largest part's watts for each TFLOPS: a cut-down chip such as the H20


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
    network_gb_s: float

    def gain(self, precision: str) -> float | None:
        """Its peak in a format over that at 16 bits; None if it lacks the format."""
        peak = self.bf16_tflops if precision == BASE_PRECISION else dict(self.narrow_peaks).get(precision)
        return max(1, peak / self.bf16_tflops) if peak else None

    def peak(self, precision: str) -> float:
        """TFLOPS in a format, or at 16 bits if it lacks the format."""
        return self.bf16_tflops * (self.gain(precision) or 1)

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
    watts, largest = accelerator["tdp_w"], accelerator["largest_part"]
    if not (watts and largest and accelerator["bf16_tflops"]):
        return 1
    share: float = watts / largest["tdp_w"]
    return 1 if share > _AMPLE_POWER * accelerator["bf16_tflops"] / largest["bf16_tflops"] else min(1, share)


def chip_of(accelerator: Row) -> Chip:
    name, year = accelerator["accelerator"], accelerator["launch_year"]
    domain = None if accelerator["is_bridge_optional"] else accelerator["scale_up_domain"]
    usual_pcie = next(speed for since, speed in _PCIE_GB_S_SINCE.items() if not year or year >= since)
    softmax_rate = SOFTMAX_RATES.get(accelerator["architecture"], SOFTMAX_RATES["Hopper"])
    return Chip(
        name=name,
        vendor=accelerator["vendor"] or name,
        architecture=accelerator["architecture"] or name,
        family=accelerator["family"],
        launch_year=year,
        bf16_tflops=accelerator["bf16_tflops"],
        narrow_peaks=tuple((key, accelerator[field]) for key, field in NARROW_PEAKS.items() if accelerator.get(field)),
        softmax_tera_s=softmax_rate * accelerator["bf16_tflops"],
        power_share=power_share(accelerator),
        memory_gb=accelerator["memory_gb"],
        memory_bandwidth_gb_s=accelerator["memory_bandwidth_gb_s"],
        link_gb_s=accelerator["server_bandwidth_gb_s"],
        domain=int(domain or CHIPS_IN_A_SERVER),
        is_point_to_point=accelerator["scale_up_topology"] == "point_to_point",
        network_gb_s=_PORT_SHARE_OF_PCIE * (accelerator["pcie_bandwidth_gb_s"] or usual_pcie),
    )
