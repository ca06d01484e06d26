"""Rounds and benchmarks, and the rules that depend on them."""

import csv
import re
import unicodedata
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pillars.base.errors import UsageError, unknown_name

T = TypeVar("T")
FOLDER = Path(__file__).parent
ROUND_NAME = r"v\d{1,3}\.\d{1,2}"


class Round(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    published_on: date | None = None
    init_limit_minutes: dict[str, float] = {}


class Target(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    at_least: float | None = None
    at_most: float | None = None


class Samples(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    unit: str
    per_epoch: int | None = None
    epoch_offset: int = 0  # what the log counts before any training
    tokens_per_sample: int = 1
    or_train_samples: bool = False
    plausible: tuple[float, float] | None = None


class Benchmark(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str | None = None
    workload: str | None = None
    runs_required: int = 3  # the fewest from which a fastest and a slowest can be dropped
    runs_dropped: int = 1
    first_converged_runs: int | None = None
    series: list[tuple[str, str]] = []
    rule_changes: dict[str, str] = {}
    folders: list[str] = []
    spellings: list[str] = []
    target: Target | None = None
    samples: Samples | None = None
    flops_per_sample: float | None = None
    is_trained_in_full: bool = True


GENERAL_RULE = Benchmark()


def load(file_name: str, shape: type[T]) -> T:
    return msgspec.toml.decode((FOLDER / file_name).read_bytes(), type=shape)


def load_rows(file_name: str) -> list[dict[str, Any]]:
    with (FOLDER / file_name).open(encoding="utf-8", newline="") as file:
        return [{column: cell or None for column, cell in row.items()} for row in csv.DictReader(file)]


@cache
def rounds() -> dict[str, Round]:
    return load("rounds.toml", dict[str, Round])


@cache
def benchmarks() -> dict[str, Benchmark]:
    return load("benchmarks.toml", dict[str, Benchmark])


def round_order(name: str) -> int:
    major, minor = name.removeprefix("v").split(".")
    return 100 * int(major) + int(minor)


def round_rules(name: str | None) -> Round:
    known = rounds()
    if name in known:
        return known[name]
    return Round(init_limit_minutes=known[max(known, key=round_order)].init_limit_minutes)


def series_span(benchmark: str, round_name: str) -> tuple[str, str] | None:
    spans = benchmarks().get(benchmark, GENERAL_RULE).series
    position = round_order(round_name)
    return next((span for span in spans if round_order(span[0]) <= position <= round_order(span[1])), None)


def series_of(benchmark: str, round_name: str) -> str:
    """Outside the known spans a round stands alone, since the benchmark may have changed."""
    span = series_span(benchmark, round_name)
    return f"{benchmark}@{span[0] if span else round_name}"


def squeeze(text: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


@cache
def benchmark_named(text: str, round_name: str | None) -> str | None:
    """The benchmark that a folder, a log or a person means. With no round, the newest of that name."""
    meant = [
        key
        for key, rule in benchmarks().items()
        if squeeze(text) in map(squeeze, (key, rule.name or key, *rule.folders, *rule.spellings))
    ]
    in_round = [key for key in meant if round_name and series_span(key, round_name)]
    return max(in_round or meant, key=lambda key: round_order(benchmarks()[key].series[-1][1]), default=None)


def typed_benchmark(text: str, available: list[str], round_name: str | None = None) -> str:
    """The benchmark that a user typed, among those of the catalog and those `available`."""
    if text in available and round_name is None:
        return text
    if found := benchmark_named(text, round_name) or (text.lower() if text.lower() in available else None):
        return found
    raise unknown_name("benchmark", text, {*available, *benchmarks()})


def typed_round(text: str) -> str:
    """`4.1`, `V4.1`, `v4.1.0` and `5` are all rounds."""
    if not (match := re.fullmatch(r"v?(\d{1,3})(?:[.,](\d{1,2})(?:\.0)?)?", text.strip().lower())):
        raise UsageError(f"{text!r} is not a round. Rounds are written like {list(rounds())[-1]}.")
    return f"v{int(match[1])}.{int(match[2] or 0)}"
