"""Partial pooling: each coefficient of the equation is a sum of effects, each with a normal prior."""

import math
import tomllib
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pillars.models.equation.cases import Setting
from pillars.models.equation.loads import Loads

Key = tuple[str, str, str]  # coefficient, scope, level
Levels = list[tuple[str, float]]  # those of a scope that apply, and the weight of each

COEFFICIENTS = (*Loads._fields, "throttling", "level")
_REFERENCE_YEAR = 2026
_YEARS_TO_MATURE = 2
_OF_A_CHIP_IN_A_SERIES, _OF_A_SOURCE = (
    ("series_vendor", "series_architecture", "series_chip"),
    ("source", "source_model"),
)


def youth(setting: Setting) -> float:
    return math.exp(-setting.chip_age / _YEARS_TO_MATURE)


def _only(applies: object, level: str = "all", weight: float = 1) -> Levels:
    return [(level, weight)] if applies and weight else []


_SCOPES: dict[str, Callable[[Setting], Levels]] = {
    "counted": lambda s: _only(s.job),
    "fitted": lambda s: _only(not s.job),
    "fitted_transformer": lambda s: _only(not s.job and s.is_transformer),
    "counted_series": lambda s: _only(s.job and not s.is_published, s.series),
    "fitted_series": lambda s: _only(not s.job, s.series),
    "source": lambda s: _only(s.job, s.series if s.is_published else "MLPerf"),
    "source_model": lambda s: _only(s.is_published, f"{s.series}/{s.job and s.job.shape.model}"),
    "typical_software": lambda s: _only(s.is_typical_software),
    "typical_software_youth": lambda s: _only(s.is_typical_software, weight=youth(s)),
    "calendar": lambda s: _only(s.job, weight=s.round.year - _REFERENCE_YEAR),
    # A random walk: every round adds a step that later rounds keep.
    "series_round": lambda s: [
        (f"{s.series}/{now.name}", math.sqrt(now.year - before.year)) for before, now in pairwise(s.rounds)
    ],
    "series_age": lambda s: _only(True, weight=math.log1p(s.round.year - s.rounds[0].year)),
    "chip_youth": lambda s: _only(True, weight=youth(s)),
    "power": lambda s: _only(True, weight=-math.log(s.chip.power_share)),
    "vendor": lambda s: _only(True, s.chip.vendor),
    "series_vendor": lambda s: _only(True, f"{s.series}/{s.chip.vendor}"),
    "architecture": lambda s: _only(True, s.chip.architecture),
    "series_architecture": lambda s: _only(True, f"{s.series}/{s.chip.architecture}"),
    "chip": lambda s: _only(True, s.chip.name),
    "series_chip": lambda s: _only(True, f"{s.series}/{s.chip.name}"),
}


class Effect(NamedTuple):
    spread: float
    mean: float = 0.0
    cause: str | None = None  # where an uplift's explanation puts it; None if both sides share it


_PRIORS = tomllib.loads(Path(__file__).with_name("priors.toml").read_text(encoding="utf-8"))
MEANINGS: dict[str, str] = {name: entry["meaning"] for name, entry in _PRIORS.items()}
EFFECTS = {(name, scope): Effect(**prior) for name, entry in _PRIORS.items() for scope, prior in entry["by"].items()}


@lru_cache(maxsize=8192)
def weights_of(setting: Setting) -> dict[Key, float]:
    """The parameters that apply to a setting, and the weight of each in its coefficient."""
    levels = {scope: find(setting) for scope, find in _SCOPES.items()}
    return {(name, scope, level): weight for name, scope in EFFECTS for level, weight in levels[scope]}


def general_weights_of(setting: Setting) -> dict[Key, float]:
    """Counted work goes without the quirks of one source, or of a chip in one series: the correction has them."""
    quirks = (*_OF_A_CHIP_IN_A_SERIES, *(_OF_A_SOURCE if setting.is_published else ())) if setting.job else ()
    return {key: weight for key, weight in weights_of(setting).items() if key[1] not in quirks}
