"""The kinds of work that chips are ranked for, and what each benchmark needs at the least."""

from functools import cache

import msgspec

from pillars.base.catalog.precisions import FORMAT_BITS
from pillars.base.catalog.rules import load, squeeze
from pillars.base.errors import unknown_name
from pillars.models.workloads.shapes import Job, shapes


class Workload(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    spellings: list[str]
    benchmarks: dict[str, int] = {}
    specs: list[str] = []
    note: str = ""


class _Footprint(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    billion_parameters: float = 0
    bytes_each: float | None = None  # None where it follows the precision


class _Job(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    model: str
    sequence: int
    is_lora: bool = False
    convergence: tuple[tuple[int, int], ...] = ()


class _Catalog(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    uncounted_transformers: list[str]
    jobs: dict[str, _Job]
    footprints: dict[str, _Footprint]
    workloads: dict[str, Workload]


@cache
def _catalog() -> _Catalog:
    return load("workloads.toml", _Catalog)


def workloads() -> dict[str, Workload]:
    return _catalog().workloads


def typed_workload(text: str) -> str:
    for name, workload in workloads().items():
        if squeeze(text) in map(squeeze, (name, *workload.spellings)):
            return name
    raise unknown_name("workload", text, workloads())


@cache
def job_of(benchmark: str) -> Job | None:
    """None unless the benchmark trains a transformer whose work can be counted."""
    job = _catalog().jobs.get(benchmark)
    return Job(shapes()[job.model], job.sequence, job.is_lora, job.convergence) if job else None


def is_transformer(benchmark: str) -> bool:
    return benchmark in _catalog().uncounted_transformers


def least_memory_gb(benchmark: str, precision: str) -> float:
    """Over all chips together; 0 where the model is small or its size unknown."""
    footprint = _catalog().footprints.get(benchmark, _Footprint())
    return footprint.billion_parameters * (footprint.bytes_each or FORMAT_BITS[precision] / 8)
