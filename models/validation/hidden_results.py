"""Held-out error, on folds derived from the measurements. It calibrates the intervals."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np

from pillars.base.workers import parallel_map
from pillars.models.equation.cases import Measurement, Setting
from pillars.models.fit.accuracy import METHOD, Score, interval_width, relative_error
from pillars.models.fit.fitting import fit
from pillars.models.fit.model import Model
from pillars.models.predicting.curves import Case, Curves
from pillars.models.validation.hidden_sources import validate_plans

# Capped, so that the work grows with the results and not with their square.
_MAX_FOLDS = {"hidden_architecture": 10, "hidden_chips": 3, "next_round": 3}
_FEWEST_TIMES_IN_A_FOLD = 3

Rows = set[int]


class Fold(NamedTuple):
    kind: str
    name: str
    fitted: list[int]
    held_out: list[int]
    pairs: list[tuple[int, int]]  # subject and baseline


class _Errors(NamedTuple):
    """Predicted over measured, in logarithms, for one method on one fold."""

    fold: Fold
    uplifts: list[float]
    times: Sequence[float] = ()
    standard_errors_off: Sequence[float] = ()


def learn(evidence: Sequence[Measurement]) -> tuple[Model, list[Score]]:
    """The model, with intervals as wide as its held-out errors call for, and every method's scores."""
    errors: dict[str, list[_Errors]] = {}
    for of_fold in parallel_map(partial(_held_out_errors, evidence), folds(evidence)):
        for method, found in of_fold.items():
            errors.setdefault(method, []).append(found)
    scores = [score for method, found in errors.items() for score in _scores(method, found, evidence)]
    plan_width, plan_scores = validate_plans(evidence)
    return Model(fit(evidence), evidence, _interval_width(errors.get(METHOD, [])), plan_width), scores + plan_scores


def folds(evidence: Sequence[Measurement]) -> list[Fold]:
    results = {row: measurement.setting for row, measurement in enumerate(evidence) if measurement.minutes}
    pairs = _pairs(evidence)
    found: dict[str, list[Fold]] = {kind: [] for kind in _MAX_FOLDS}
    for kind, name, fitted, hidden in _splits([measurement.setting for measurement in evidence]):
        known = {results[row].series for row in fitted & results.keys()}
        held_out = {row for row in hidden & results.keys() if results[row].series in known}
        if len(held_out) < _FEWEST_TIMES_IN_A_FOLD:
            continue
        if kind == "next_round":  # both results of a pair are held out
            wanted = [(one, other) for one, other in pairs if one < other and {one, other} <= held_out]
        else:
            wanted = [(subject, baseline) for subject, baseline in pairs if subject in held_out and baseline in fitted]
        found[kind].append(Fold(kind, name, sorted(fitted), sorted(held_out), wanted))
    found["hidden_architecture"].sort(key=lambda fold: -len(fold.pairs))
    return [fold for kind, limit in _MAX_FOLDS.items() for fold in found[kind][:limit]]


def _splits(settings: Sequence[Setting]) -> Iterator[tuple[str, str, Rows, Rows]]:
    """A hidden chip's published throughputs are hidden with it, and a forecast sees only earlier ones."""

    def hiding(names: Sequence[str]) -> tuple[Rows, Rows]:
        hidden = {row for row, setting in enumerate(settings) if setting.chip.name in names}
        return set(range(len(settings))) - hidden, hidden

    submitted = {setting.chip.name for setting in settings if not setting.is_published}
    with_siblings = []
    for architecture in sorted({setting.chip.architecture for setting in settings}):
        members = sorted({setting.chip.name for setting in settings if setting.chip.architecture == architecture})
        yield "hidden_architecture", architecture, *hiding(members)
        if len(siblings := [name for name in members if name in submitted]) > 1:
            with_siblings += siblings
    # Dealt out like cards, so that every hidden chip leaves a sibling behind.
    groups = _MAX_FOLDS["hidden_chips"]
    for group in range(groups):
        yield "hidden_chips", f"group {group + 1}", *hiding(with_siblings[group::groups])
    for name, year in sorted({s.round for s in settings if not s.is_published}, key=lambda one: -one.year):
        earlier = {row for row, setting in enumerate(settings) if setting.round.year < year}
        yield "next_round", name, earlier, {row for row, setting in enumerate(settings) if setting.round.name == name}


def _pairs(evidence: Sequence[Measurement]) -> list[tuple[int, int]]:
    """Both orders of every two chips' best results on one series, round and count."""
    bests: dict[tuple[str, str, int], dict[str, int]] = {}
    for _, row in sorted((result.minutes, row) for row, result in enumerate(evidence) if result.minutes):
        setting = evidence[row].setting
        bests.setdefault((setting.series, setting.round.name, evidence[row].count), {}).setdefault(
            setting.chip.name, row
        )
    return [(one, other) for chips in bests.values() for one, other in permutations(chips.values(), 2)]


def simple_ratios(subject: Setting, baseline: Setting) -> dict[str, float]:
    """The uplifts that spec figures suggest with no fit."""
    one, other = subject.chip, baseline.chip
    flops = one.peak(subject.precision) / other.peak(baseline.precision)
    bandwidth = one.memory_bandwidth_gb_s / other.memory_bandwidth_gb_s
    link = one.link_gb_s / other.link_gb_s if one.link_gb_s and other.link_gb_s else math.inf
    return {"flops_ratio": flops, "bandwidth_ratio": bandwidth, "smallest_pillar_ratio": min(flops, bandwidth, link)}


def _held_out_errors(evidence: Sequence[Measurement], fold: Fold) -> dict[str, _Errors]:
    known = [evidence[row] for row in fold.fitted]
    curves = Curves(Model(fit(known), known))
    asked = {*fold.held_out, *(row for pair in fold.pairs for row in pair)}
    points = {row: curves.point(Case(evidence[row].setting, evidence[row].count)) for row in asked}
    measured = {row: math.log(minutes) for row in asked if (minutes := evidence[row].minutes)}
    off = {row: points[row].log_minutes - measured[row] for row in asked}
    own = _Errors(
        fold,
        [off[baseline] - off[subject] for subject, baseline in fold.pairs],
        [off[row] for row in fold.held_out],
        [abs(off[row]) / points[row].standard_error for row in fold.held_out],
    )
    by_ratio: dict[str, list[float]] = {}
    for subject, baseline in fold.pairs:
        for method, ratio in simple_ratios(evidence[subject].setting, evidence[baseline].setting).items():
            by_ratio.setdefault(method, []).append(math.log(ratio) - measured[baseline] + measured[subject])
    return {METHOD: own} | {method: _Errors(fold, errors) for method, errors in by_ratio.items()}


def _interval_width(errors: Sequence[_Errors]) -> float:
    return interval_width([value for found in errors for value in found.standard_errors_off])


def _scores(method: str, errors: Sequence[_Errors], evidence: Sequence[Measurement]) -> Iterator[Score]:
    # A fold's intervals get their width from the other folds, or their coverage would be 80% by construction.
    widths = [_interval_width([other for other in errors if other is not found]) for found in errors]
    groups: dict[tuple[str, str], list[int]] = {}
    for index, found in enumerate(errors):
        for group in ((found.fold.kind, found.fold.name), (found.fold.kind, "all"), ("all", "all")):
            groups.setdefault(group, []).append(index)
    for (kind, name), members in groups.items():
        uplifts = [error for index in members for error in errors[index].uplifts]
        times = [error for index in members for error in errors[index].times]
        covered = [off <= widths[index] for index in members for off in errors[index].standard_errors_off]
        hidden = {evidence[row].setting.chip.name for row in errors[members[0]].fold.held_out}
        yield Score(
            kind,
            name,
            method,
            " ".join(sorted(hidden)) if name != "all" and kind != "next_round" else None,
            len(uplifts),
            relative_error(uplifts, 0.5),
            relative_error(uplifts, 0.9),
            len(times) or None,
            relative_error(times, 0.5),
            interval_coverage=float(np.mean(covered)) if covered else None,
        )
