"""One results folder, from the facts of its files to its rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, TypeVar

from pillars.base.catalog.corrections import corrected_scaling_factor
from pillars.base.catalog.rules import (
    GENERAL_RULE,
    Benchmark,
    benchmark_named,
    benchmarks,
    round_rules,
    series_of,
    series_span,
    squeeze,
)
from pillars.pipelines.runtime.findings import Finding, Severity
from pillars.pipelines.submissions.layout import ResultFolder
from pillars.pipelines.submissions.parsers.facts import Facts, Run, RunLog, Scaling, Unreadable
from pillars.pipelines.submissions.scoring.attempts import RANK_IN_NAME, LoggedRun, distinct_runs, is_copy
from pillars.pipelines.submissions.scoring.convergence import missed_target, samples_to_converge
from pillars.pipelines.submissions.scoring.energy import energy_of
from pillars.pipelines.submissions.scoring.phases import Evaluations, Phases, learning_curve, mean_phases
from pillars.pipelines.submissions.scoring.rule import (
    Attempt,
    Score,
    Status,
    attempt_of,
    provisional_runs,
    score,
    unscored,
)
from pillars.pipelines.submissions.scoring.settings import LoggedSettings
from pillars.pipelines.submissions.scoring.systems import division_named
from pillars.pipelines.submissions.setups.resolver import RoundSetups
from pillars.pipelines.submissions.setups.ties import Result

T = TypeVar("T")
Row = dict[str, Any]

_HPC_BENCHMARKS = ("cosmoflow", "deepcam", "oc20", "openfold")


def why_unusable(facts: Facts | None) -> str:
    return facts.reason if isinstance(facts, Unreadable) else "it is listed, but this copy lacks its content"


def _agreed(values: Iterable[T | None]) -> T | None:
    stated = {value for value in values if value is not None}
    return stated.pop() if len(stated) == 1 else None


@dataclass
class ScoredFolder:
    """`trusts_folder_name` is false for a user's own folder, whose name may mean nothing."""

    round: str | None
    folder: ResultFolder
    facts: Mapping[str, Facts]
    division: str | None
    trusts_folder_name: bool = True
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.result_id = f"{self.round}/{self.folder.key}"
        logs = [self.facts.get(path) for path in self.folder.logs]
        self._runs = [run for log in logs if isinstance(log, RunLog) for run in log.runs]
        self._settle_division()
        self.benchmark = self._benchmark()
        self.rule: Benchmark = benchmarks().get(self.benchmark, GENERAL_RULE)
        self.attempts = self._attempts()
        self.scaling_factor = self._scaling_factor()
        self.score = self._score()
        self._counted = [attempt for attempt in self.attempts if attempt.counted]
        # The runs behind the time, or behind the provisional time.
        self._averaged = provisional_runs(self.attempts, self.rule) if self.score.provisional_minutes else self._counted
        self._telling_runs = [attempt.run for attempt in self._counted or self.attempts if attempt.run]

    def _note(self, kind: str, message: str, path: str = "", severity: Severity = "warning") -> None:
        self.findings.append(
            Finding(self.round or "", path or self.folder.path, kind, message, severity, self.result_id)
        )

    def _settle_division(self) -> None:
        logged = _agreed(division_named(run.division) for run in self._runs)
        if self.division and logged and logged != self.division:
            message = f"The logs say {logged} division; the description's {self.division} stands."
            self._note("division_conflict", message)
        self.division = self.division or logged

    def _benchmark(self) -> str:
        named = self.folder.benchmark_folder
        logged = _agreed(run.benchmark for run in self._runs)
        if logged and not self.trusts_folder_name:
            named = logged
        name = named or logged or "unknown"
        if not (known := benchmark_named(name, self.round)) and squeeze(name) not in _HPC_BENCHMARKS:
            self._note("unknown_benchmark", f"{name!r} is not in the catalog; it is scored by the general rule.")
        return known or name.lower()

    def _name(self, path: str) -> str:
        return path.removeprefix(f"{self.folder.path}/")

    def _attempts(self) -> list[Attempt]:
        attempts, logs = [], {}
        for path in self.folder.logs:
            if isinstance(log := self.facts.get(path), RunLog):
                logs[path] = log.runs
            else:
                attempts.append(Attempt(path, 1, None, why_unusable(log)))
                self._note("unreadable_log" if log else "missing_log", f"Not read: {why_unusable(log)}.", path)
        limit = round_rules(self.round).init_limit_minutes.get(self.division or "closed")
        has_newest_target = self._has_newest_target()
        first_seen: dict[tuple[float | None, float | None], Attempt] = {}
        for path, number, run in self._distinct_runs(logs):
            attempts.append(attempt := attempt_of(path, number, run, limit))
            if not attempt.converged:
                self._note("failed_run", f"The run ranks slowest: {attempt.reason}.", path, "info")
            elif (twin := first_seen.setdefault((run.start_ms, run.stop_ms), attempt)) is not attempt:
                # A submission is scored as MLCommons scored it.
                if self.folder.is_submission:
                    self._note("repeated_run", f"It is the same run as {self._name(twin.path)}; both are ranked.", path)
            elif has_newest_target and (missed := missed_target(run, self.rule)):
                self._note("target_not_shown", f"The run reports success, but {missed}.", path)
        order = {path: position for position, path in enumerate(self.folder.logs)}
        return sorted(attempts, key=lambda attempt: (order[attempt.path], attempt.number))

    def _distinct_runs(self, logs: Mapping[str, list[Run]]) -> list[LoggedRun]:
        found = distinct_runs(logs, self.rule.runs_required, self.folder.is_submission)
        for dead in found.relaunched:
            message = f"Attempt {dead.number} in it died and was relaunched; that attempt is set aside."
            self._note("relaunched_run", message, dead.path, "info")
        for path, count in Counter(entry.path for entry in found.runs).items():
            if count > 1:
                self._note("appended_runs", f"It holds {count} runs; each is scored.", path, "info")
        for repeat, first in found.repeats:
            if is_copy(repeat.run, first.run) and not RANK_IN_NAME.search(repeat.path):
                self._note(
                    "repeated_run", f"It is the same run as {self._name(first.path)}; it is left out.", repeat.path
                )
            else:
                self._note("rank_log", f"It is another rank of {self._name(first.path)}.", repeat.path, "info")
        return found.runs

    def _has_newest_target(self) -> bool:
        is_newest = self.round is None or series_span(self.benchmark, self.round) in self.rule.series[-1:]
        return is_newest and self.division != "open"

    def _scaling_factor(self) -> float | None:
        if (path := self.folder.scaling) is None:
            return corrected_scaling_factor(self.result_id)
        if isinstance(scaling := self.facts.get(path), Scaling):
            return scaling.factor
        self._note("bad_scaling_file", f"The result has no time, since {why_unusable(scaling)}.", path)
        return None

    def _score(self) -> Score:
        logged = {benchmark_named(run.benchmark, self.round) for run in self._runs if run.benchmark} - {None}
        if squeeze(self.benchmark) in _HPC_BENCHMARKS:
            reason = f"{self.benchmark} is of MLPerf HPC, which is another suite with its own rules"
            outcome = unscored(self.attempts, "invalid", reason)
        elif len(logged | {self.benchmark}) > 1 and (self.rule is not GENERAL_RULE or len(logged) > 1):
            names = " and ".join(sorted(map(str, logged)))
            outcome = unscored(self.attempts, "invalid", f"its logs are of {names}, in a folder of {self.benchmark}")
        elif self.scaling_factor is None:
            status: Status = "invalid" if self.folder.scaling in self.facts else "incomplete"
            outcome = unscored(self.attempts, status, "its scaling.json cannot be read")
        else:
            outcome = score(self.attempts, self.rule)
        if outcome.status != "scored":
            self._note(f"{outcome.status}_result", f"The result has no time: {outcome.reason}.")
        elif len(self.attempts) > self.rule.runs_required and self.rule is not GENERAL_RULE:
            message = f"It has {len(self.attempts)} runs where {self.rule.runs_required} are required; all are ranked."
            self._note("extra_runs", message, severity="info")
        return outcome

    def _scaled(self, value: float | None) -> float | None:
        return None if value is None or self.scaling_factor is None else value * self.scaling_factor

    def _setting(self, read: Callable[[Run], T | None]) -> T | None:
        return _agreed(map(read, self._telling_runs))

    def _samples(self, attempt: Attempt) -> float | None:
        return samples_to_converge(attempt.run, self.rule) if attempt.run and attempt.converged else None

    def _energy(self, node_count: int | None) -> Row:
        if not (self.folder.power and self._counted):
            return {"energy_kj": None}
        energy = energy_of(self.folder, self._counted, self.facts, node_count)
        for remark in sorted(energy.remarks):
            if energy.kilojoules is None:
                self._note("no_energy", f"The energy is left unknown. {remark}")
            else:
                self._note("power_log", remark, severity="info")
        return {"energy_kj": self._scaled(energy.kilojoules), "energy_current": energy.current}

    def settings_row(self, row: Row, setups: RoundSetups) -> Row:
        """`row` has the result's machine, as corrected."""
        logged = LoggedSettings(self._telling_runs)
        machine = (row["accelerator"], row["accelerator_count"], row["node_count"])
        place = (self.folder.system.submitter, self.folder.system.name, self.folder.benchmark_folder, self.benchmark)
        result = Result(*place, *machine, row["global_batch_size"], self._setting(lambda run: run.config_name))
        setup = setups.resolve(result, logged.agreed)
        if setup.conflict:
            self._note("config_conflict", f"{setup.conflict} The logs stand, and the config is not used.")
        if logged.differing:
            self._note("mixed_settings", f"Its runs differ in {', '.join(logged.differing)}, so that is left unknown.")
        return logged.columns(self.result_id, setup)

    def result_row(self, node_count: int | None) -> Row:
        return {
            "result_id": self.result_id,
            "round": self.round,
            "path": self.folder.path,
            "benchmark_folder": self.folder.benchmark_folder,
            "benchmark": self.benchmark,
            "comparable_series": series_of(self.benchmark, self.round) if self.round else None,
            "division": self.division,
            "score_status": self.score.status,
            "score_reason": self.score.reason,
            "time_to_train_minutes": self._scaled(self.score.minutes),
            "provisional_minutes": self._scaled(self.score.provisional_minutes),
            "scaling_factor": self.scaling_factor,
            "runs_required": self.rule.runs_required,
            "run_count": len(self.attempts),
            "counted_run_count": len(self._counted),
            "global_batch_size": self._setting(lambda run: run.global_batch_size),
            "samples_to_converge": self.mean_samples() if self._counted else None,
            **self._energy(node_count),
        }

    def run_rows(self) -> list[Row]:
        return [
            {
                "result_id": self.result_id,
                "file": self._name(attempt.path),
                "run_in_file": attempt.number,
                "minutes": attempt.minutes,
                "converged": attempt.converged,
                "counted": attempt.counted,
                "reason_not_counted": attempt.reason,
                "start_epoch_ms": attempt.run.start_ms if attempt.run else None,
                "init_minutes": attempt.run.init_minutes if attempt.run else None,
                "global_batch_size": attempt.run.global_batch_size if attempt.run else None,
                "samples_to_converge": self._samples(attempt),
            }
            for attempt in self.attempts
        ]

    def mean_samples(self) -> float | None:
        samples = [self._samples(attempt) for attempt in self._averaged]
        return fmean(filter(None, samples)) if samples and all(samples) else None

    def phases(self) -> Phases | None:
        return mean_phases([attempt.run for attempt in self._averaged if attempt.run], self.rule)

    def learning_curves(self) -> Iterator[tuple[str, int, Evaluations]]:
        """Each run's file, its position in the file, and its evaluations."""
        for attempt in self.attempts:
            if attempt.run and attempt.run.curve:
                yield self._name(attempt.path), attempt.number, learning_curve(attempt.run, self.rule)
