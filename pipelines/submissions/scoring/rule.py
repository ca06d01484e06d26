"""The scoring rule: which runs count, and the time that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from pillars.base.catalog.rules import Benchmark
from pillars.pipelines.submissions.parsers.facts import Run

Status = Literal["scored", "invalid", "incomplete"]

# The longest real run took nine days; past this, a timestamp is damaged.
MAX_RUN_MINUTES = 90 * 24 * 60
_NO_TIMESTAMPS = "its lines have no timestamps (time_ms)"


@dataclass
class Attempt:
    """A run, or the place of one whose log cannot be read."""

    path: str
    number: int  # its position in the file
    run: Run | None
    reason: str | None = None  # why it does not count
    minutes: float | None = None
    converged: bool | None = None
    counted: bool = False


@dataclass(frozen=True)
class Score:
    status: Status
    reason: str | None = None
    minutes: float | None = None  # before the scaling factor
    provisional_minutes: float | None = None


def attempt_of(path: str, number: int, run: Run, init_limit_minutes: float | None) -> Attempt:
    minutes = None if run.start_ms is None or run.stop_ms is None else (run.stop_ms - run.start_ms) / 60_000
    reason = None
    if minutes is None and run.is_untimed:
        reason = _NO_TIMESTAMPS
    elif run.start_ms is None:
        reason = "it has no run_start" + (f", and {_garbled(run)}" if run.garbled_lines else "")
    elif minutes is None:
        reason = "it has no run_stop: the run died or the log is cut off"
    elif not 1e-5 < minutes <= MAX_RUN_MINUTES:
        minutes, reason = None, "its run_stop is before its run_start, or months after it"
    elif run.status != "success":
        reason = f"it did not converge (status {run.status or 'not given'})"
    elif run.garbled_lines:
        reason = f"it has {_garbled(run)}"
    elif init_limit_minutes and (run.init_minutes or 0) >= init_limit_minutes:
        reason = f"its initialisation took {run.init_minutes:.1f} minutes; the limit is {init_limit_minutes:g}"
    return Attempt(path, number, run, reason, minutes, converged=reason is None)


def _garbled(run: Run) -> str:
    return f"{run.garbled_lines} garbled :::MLLOG line(s)"


def score(attempts: Sequence[Attempt], rule: Benchmark) -> Score:
    """Mark the attempts that count, give the others their reason, and average."""
    if lacking := [attempt for attempt in attempts if attempt.run is None]:
        reason = f"{len(lacking)} of {len(attempts)} logs are missing or unreadable"
        return unscored(attempts, "incomplete", f"{reason} ({lacking[0].path.rpartition('/')[2]}: {lacking[0].reason})")
    if untimed := sum(attempt.reason == _NO_TIMESTAMPS for attempt in attempts):
        return unscored(attempts, "incomplete", f"{untimed} of {len(attempts)} logs have no timestamps (time_ms)")
    converged = [attempt for attempt in attempts if attempt.converged]
    failed = len(attempts) - len(converged)
    if len(attempts) < rule.runs_required:
        reason = f"it has {len(attempts)} of the {rule.runs_required} runs required"
        times = [attempt.minutes or 0 for attempt in provisional_runs(attempts, rule)]
        return unscored(attempts, "incomplete", reason, fmean(times) if times else None)
    if wanted := rule.first_converged_runs:
        if len(converged) < wanted:
            return unscored(attempts, "invalid", f"{len(converged)} runs converged, and {wanted} are required")
        for attempt in converged[wanted:]:
            attempt.reason = f"only the first {wanted} converged runs count"
        converged, failed = converged[:wanted], 0
    if failed > rule.runs_dropped:
        reason = f"{failed} runs failed, and at most {rule.runs_dropped} may"
        return unscored(attempts, "invalid", reason)

    ranked = sorted(converged, key=lambda attempt: attempt.minutes or 0)
    first_slow = len(ranked) - (rule.runs_dropped - failed)
    for rank, attempt in enumerate(ranked):
        attempt.counted = rule.runs_dropped <= rank < first_slow
        if not attempt.counted:
            attempt.reason = f"dropped as {'fastest' if rank < rule.runs_dropped else 'slowest'}"
    return Score("scored", minutes=fmean(attempt.minutes or 0 for attempt in ranked if attempt.counted))


def provisional_runs(attempts: Sequence[Attempt], rule: Benchmark) -> list[Attempt]:
    """As near the rule as so few runs allow. There are none once no further runs could make the result valid."""
    ranked = sorted((attempt for attempt in attempts if attempt.converged), key=lambda attempt: attempt.minutes or 0)
    failed = len(attempts) - len(ranked)
    if failed > rule.runs_dropped and not rule.first_converged_runs:
        return []
    dropped = min(rule.runs_dropped, (len(attempts) - 1) // 2)
    return ranked[dropped : len(ranked) - max(0, dropped - failed)] or ranked


def unscored(attempts: Sequence[Attempt], status: Status, reason: str, provisional: float | None = None) -> Score:
    for attempt in attempts:
        attempt.reason = attempt.reason or f"the result is {status}"
    return Score(status, reason, provisional_minutes=provisional)
