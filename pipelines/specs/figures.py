"""A chip's figure, and the fields that figures fill."""

from typing import Literal, NamedTuple

import msgspec

Dimension = Literal["throughput", "capacity", "bandwidth", "power", "count"]


class Field(NamedTuple):
    dimension: Dimension
    unit: str
    # Wide enough for any chip, narrow enough to catch the neighbouring unit.
    lowest: float
    highest: float

    def admits(self, value: float) -> bool:
        return self.lowest <= value <= self.highest


FIELDS = {
    "fp64_tflops": Field("throughput", "TFLOPS", 0.1, 2_000),
    "tf32_tflops": Field("throughput", "TFLOPS", 10, 30_000),
    "bf16_tflops": Field("throughput", "TFLOPS", 15, 60_000),
    "fp8_tflops": Field("throughput", "TFLOPS", 50, 150_000),
    "int8_tops": Field("throughput", "TOPS", 30, 150_000),
    "fp6_tflops": Field("throughput", "TFLOPS", 50, 300_000),
    "fp4_tflops": Field("throughput", "TFLOPS", 150, 300_000),
    "memory_gb": Field("capacity", "GB", 0.5, 4_000),
    "memory_bandwidth_gb_s": Field("bandwidth", "GB/s", 100, 200_000),
    "scale_up_bandwidth_gb_s": Field("bandwidth", "GB/s", 15, 30_000),
    "pcie_bandwidth_gb_s": Field("bandwidth", "GB/s", 15, 1_024),
    "network_gbit_s": Field("bandwidth", "Gb/s", 1, 12_800),
    "scale_up_domain": Field("count", "accelerators", 1, 100_000),
    "tdp_w": Field("power", "W", 20, 10_000),
    "system_power_w": Field("power", "W", 20, 10_000),
}


class Figure(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    accelerator: str
    field: str
    value: float  # dense, per chip, in the field's unit
    page: int | None = None
    label: str | None = None
    printed: str | None = None
    conversion: str | None = None
    note: str | None = None
    is_cross_check: bool = False  # compared with the others, never chosen
    sha256: str | None = None  # set where the figure is kept from an earlier edition of its sheet


class Unreadable(Exception):
    """A sheet or a cell cannot be read with certainty. The message completes "... because"."""
