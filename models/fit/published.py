"""Throughputs that vendors and labs published outside MLPerf. They inform the fit, and are never compared."""

from collections.abc import Mapping
from functools import cache

import msgspec

from pillars.base.catalog.rules import load_rows
from pillars.models.equation.cases import Measurement, Round, Setting
from pillars.models.hardware.chips import Chip
from pillars.models.workloads.shapes import Job, parse_row, shapes

_USUAL_BATCH_FOR_A_CHIP = 8


class Published(msgspec.Struct, frozen=True, kw_only=True):
    source: str
    month: str
    framework: str | None = None
    software: str
    kind: str
    task: str
    model: str
    accelerator: str
    accelerator_count: int | None = None
    precision: str | None = None
    sequence_length: int | None = None
    global_batch_size: int | None = None
    tensor_parallelism: int | None = None
    pipeline_parallelism: int | None = None
    context_parallelism: int | None = None
    expert_parallelism: int | None = None
    tokens_per_second_per_accelerator: float
    source_url: str


@cache
def published() -> list[Published]:
    return [parse_row(row, Published) for row in load_rows("published_throughput.csv")]


def as_measurement(row: Published, chips: Mapping[str, Chip]) -> Measurement | None:
    """None for a whole run, whose time includes failures, and where the chip, shape or setup is not known."""
    chip = chips.get(row.accelerator)
    shape, count = shapes().get(row.model), row.accelerator_count
    if row.kind != "steady_state" or not (chip and shape and count and row.precision and row.sequence_length):
        return None
    year, month = map(int, row.month.split("-"))
    setting = Setting(
        chip,
        row.source,
        (Round(row.month, year + (month - 0.5) / 12),),
        row.precision,
        Job(shape, row.sequence_length, is_lora=row.task == "lora"),
        is_published=True,
        is_typical_software=row.software == "typical",
    )
    batch = row.global_batch_size or _USUAL_BATCH_FOR_A_CHIP * count
    seconds = row.sequence_length / row.tokens_per_second_per_accelerator
    return Measurement(setting, count, batch, seconds, name=f"{row.source} {row.month}")
