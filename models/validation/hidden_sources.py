"""How well plans foretell a source's published throughputs, from a fit that has not seen that source."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from pillars.base.workers import parallel_map
from pillars.models.equation.cases import Measurement
from pillars.models.fit.accuracy import METHOD, Score, interval_width, relative_error
from pillars.models.fit.fitting import fit
from pillars.models.fit.model import Model
from pillars.models.plans.runs import Run
from pillars.models.plans.throughput import Throughputs, newest_year

KIND = "hidden_source"

# The rules of thumb: this many operations for each token, at one share of the peak.
_RULES: dict[str, Callable[[Run], float]] = {
    "six_operations": lambda run: 2 * run.recipe.job.passes * run.recipe.job.shape.active_parameters,
    "six_operations_and_attention": lambda run: run.operations_per_token,
}
_UNANSWERED = math.log(2)  # a run that is said not to fit counts as 100% off, and outside its interval


class _Miss(NamedTuple):
    measured: Measurement
    log_errors: dict[str, float]  # predicted over measured, by method
    standard_errors_off: float


def validate_plans(evidence: Sequence[Measurement]) -> tuple[float, list[Score]]:
    """The width that plans' intervals need, and the scores by source and by kind of run."""
    published = [measured for measured in evidence if measured.setting.is_published]
    sources = [*dict.fromkeys(measured.setting.series for measured in published)]
    sources = sources if len(sources) > 1 else []
    by_source = dict(zip(sources, parallel_map(partial(_misses, evidence), sources), strict=True))
    misses = [miss for found in by_source.values() for miss in found]
    # A source's intervals get their width from the other sources, or their coverage would be 80% by construction.
    widths = {source: _width([m for m in misses if m.measured.setting.series != source]) for source in by_source}
    folds = by_source | {
        "all": misses,
        "dense models": [miss for miss in misses if not Run.of(miss.measured).recipe.job.shape.experts],
        "models with experts": [miss for miss in misses if Run.of(miss.measured).recipe.job.shape.experts],
        "tuned software": [miss for miss in misses if not miss.measured.setting.is_typical_software],
        "typical software": [miss for miss in misses if miss.measured.setting.is_typical_software],
    }
    scores = [
        _score(name, method, found, widths) for name, found in folds.items() if found for method in (METHOD, *_RULES)
    ]
    return _width(misses), scores


def _misses(evidence: Sequence[Measurement], source: str) -> list[_Miss]:
    """The plan is told neither the layout nor the date."""
    known = [measured for measured in evidence if measured.setting.series != source]
    throughputs = Throughputs(Model(fit(known), known), newest_year(evidence))
    others = [measured for measured in known if measured.setting.is_published]
    shares = {rule: median(_log_share_of_peak(measured, rule) for measured in others) for rule in _RULES}
    found = []
    for measured in (measured for measured in evidence if measured.setting.series == source):
        run, error, off = Run.of(measured), _UNANSWERED, math.inf
        if (loads := throughputs.layout(run).loads) is not None:
            planned = throughputs.at(run, loads)
            error = math.log(planned.tokens_per_second / measured.tokens_per_second)
            off = abs(error) / planned.standard_error
        by_rule = {rule: share - _log_share_of_peak(measured, rule) for rule, share in shares.items()}
        found.append(_Miss(measured, {METHOD: error} | by_rule, off))
    return found


def _log_share_of_peak(measured: Measurement, rule: str) -> float:
    run = Run.of(measured)
    return math.log(_RULES[rule](run) * measured.tokens_per_second / run.peak_operations_per_second)


def _width(misses: Sequence[_Miss]) -> float:
    return interval_width([miss.standard_errors_off for miss in misses if math.isfinite(miss.standard_errors_off)])


def _score(fold: str, method: str, misses: Sequence[_Miss], widths: dict[str, float]) -> Score:
    errors = [miss.log_errors[method] for miss in misses]
    covered = sum(miss.standard_errors_off <= widths[miss.measured.setting.series] for miss in misses)
    return Score(
        KIND,
        fold,
        method,
        throughput_count=len(misses),
        median_throughput_error=relative_error(errors, 0.5),
        p90_throughput_error=relative_error(errors, 0.9),
        interval_coverage=covered / len(misses) if method == METHOD else None,
    )
