"""Corrections to single submissions, and precisions that a cited source gives."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Annotated

import msgspec

from pillars.base.catalog.rules import load


class Corrected(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    accelerator: str | None = None
    accelerator_count: int | None = None
    node_count: int | None = None


class Correction(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    match: str
    reason: str
    set: Corrected = Corrected()
    described_as: str | None = None  # another system of the same submitter, whose file describes this one
    scaling_factor: Annotated[float, msgspec.Meta(gt=0)] | None = None  # for a folder with no scaling.json
    failed_run: str | None = None  # a file that stands for a failed run
    published_minutes: float | None = None  # a published time that differs from ours for this reason


class CitedPrecision(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    match: list[str]
    precision: str
    source: str


def matches(result_id: str, pattern: str) -> bool:
    return fnmatchcase(result_id.casefold(), pattern.casefold())


@cache
def corrections(round_name: str | None) -> list[Correction]:
    everything = load("corrections.toml", dict[str, list[Correction]])["correction"]
    return [correction for correction in everything if correction.match.startswith(f"{round_name}/")]


def corrections_of(result_id: str) -> list[Correction]:
    return [fix for fix in corrections(result_id.partition("/")[0]) if matches(result_id, fix.match)]


def corrected_scaling_factor(result_id: str) -> float:
    return next((fix.scaling_factor for fix in corrections_of(result_id) if fix.scaling_factor), 1.0)


def reason_for_difference(result_id: str, published_minutes: float | None) -> str | None:
    """A reason holds for one published time, to the two decimals of the coarsest table."""
    for fix in corrections_of(result_id):
        if fix.published_minutes and published_minutes and abs(fix.published_minutes - published_minutes) <= 0.005:
            return fix.reason
    return None


@cache
def cited_precisions() -> list[CitedPrecision]:
    return load("cited_precisions.toml", dict[str, list[CitedPrecision]])["cited"]


def cited_precision(result_id: str) -> CitedPrecision | None:
    matching = (cited for cited in cited_precisions() if any(matches(result_id, m) for m in cited.match))
    return next(matching, None)
