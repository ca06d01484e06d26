"""A whole round's rows: systems, results, runs and findings."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from pillars.base.catalog.accelerator_names import Chips, leaves_variant_open, namesakes
from pillars.base.catalog.corrections import Correction, corrections, corrections_of
from pillars.base.catalog.rules import rounds
from pillars.pipelines.runtime.findings import Finding, Severity
from pillars.pipelines.submissions.layout import Layout, ResultFolder, SystemFolder, without_other_text
from pillars.pipelines.submissions.parsers.facts import Facts, Run, RunLog, System, Unreadable
from pillars.pipelines.submissions.scoring.results import Row, ScoredFolder, why_unusable
from pillars.pipelines.submissions.scoring.systems import system_row
from pillars.pipelines.submissions.setups.resolver import RoundSetups

_OF_THE_SYSTEM = (
    "system_id",
    "submitter",
    "system",
    "availability",
    "accelerator",
    "accelerator_count",
    "node_count",
)


@dataclass
class RoundRows:
    round: str | None
    layout: Layout
    facts: Mapping[str, Facts]  # by path; a file whose content is lacking has no entry
    is_users_folder: bool = False
    own_chips: Chips = field(default_factory=dict)  # those of the user's specs.csv
    systems: dict[str, Row] = field(default_factory=dict)
    results: list[Row] = field(default_factory=list)
    scored: dict[str, ScoredFolder] = field(default_factory=dict)  # by result id
    runs: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.round and self.round not in rounds():
            message = "The round is not in the catalog. It is scored by the newest rules and compared only with itself."
            self._note("", "unknown_round", message)
        self.layout = without_other_text(self.layout, self.facts)
        self._corrections = {folder.key: self._corrections_of(folder) for folder in self.layout.results}
        self._setups = self._read_setups()
        results_of: defaultdict[str, list[ResultFolder]] = defaultdict(list)
        for folder in self.layout.results:
            results_of[folder.system.key].append(folder)
        for system in self.layout.systems:
            self._add_system(system, results_of[system.key])
        for folder in self.layout.results:
            self._add_result(folder)
        self._note_strays()
        self._note_unused_corrections()

    def _note(
        self, path: str, kind: str, message: str, severity: Severity = "warning", result_id: str | None = None
    ) -> None:
        self.findings.append(Finding(self.round or "", path, kind, message, severity, result_id))

    def _read_setups(self) -> RoundSetups:
        files = {path: self.facts.get(path) for path, kind in self.layout.kinds.items() if kind in ("config", "readme")}
        for path, found in files.items():
            if found is None or isinstance(found, Unreadable):
                self._note(path, "unreadable_config", f"What it sets or names is unknown, since {why_unusable(found)}.")
        return RoundSetups(files, [(system.submitter, system.name) for system in self.layout.systems])

    def _corrections_of(self, folder: ResultFolder) -> list[Correction]:
        return corrections_of(f"{self.round}/{folder.key}")

    def _add_system(self, folder: SystemFolder, results: list[ResultFolder]) -> None:
        fixes = [fix for result in results for fix in self._corrections[result.key]]
        borrowed = (f"{folder.submitter}/systems/{fix.described_as}.json" for fix in fixes if fix.described_as)
        path = next((path for path in borrowed if path in self.layout.kinds), folder.description)
        described = self.facts.get(path or "")
        if path is None:
            self._note(
                results[0].path,
                "missing_system_file",
                "No file describes the system, so its hardware is unknown.",
            )
        elif not isinstance(described, System):
            self._note(path, "unreadable_system_file", f"The hardware is unknown, since {why_unusable(described)}.")
        system = described if isinstance(described, System) else System()
        row = system_row(folder, system, self.own_chips) | {
            "system_id": f"{self.round}/{folder.key}",
            "round": self.round,
        }
        row["accelerator"] = next((fix.set.accelerator for fix in fixes if fix.set.accelerator), row["accelerator"])
        self.systems[folder.key] = row
        if path is None or path != folder.description:
            return
        for oddity in system.oddities:
            self._note(path, "odd_system_file", oddity)
        if system.accelerator_name and not row["accelerator"]:
            message = f"{system.accelerator_name!r} is not in the catalog; its results are kept out of comparisons."
            if close := namesakes(system.accelerator_name):
                message += f" It is close to {', '.join(close)}."
            self._note(path, "unknown_accelerator", f"{message} Add it to specs.csv under this name to link them.")
        elif leaves_variant_open(system.accelerator_name or "") and not any(fix.set.accelerator for fix in fixes):
            message = f"{system.accelerator_name!r} names no variant, and is taken for {row['accelerator']}."
            self._note(path, "assumed_accelerator", message)
        for name in ("division", "availability"):
            if row[f"submitted_{name}"] and not row[name]:
                self._note(path, f"unknown_{name}", f"{row[f'submitted_{name}']!r} is not a known {name}.")

    def _add_result(self, folder: ResultFolder) -> None:
        system = self.systems[folder.system.key]
        failed = {f"{folder.path}/{fix.failed_run}" for fix in self._corrections[folder.key] if fix.failed_run}
        facts = {**self.facts, **dict.fromkeys(failed, RunLog([Run()]))} if failed else self.facts
        scored = ScoredFolder(self.round, folder, facts, system["division"], not self.is_users_folder)
        row = scored.result_row(system["node_count"]) | {name: system[name] for name in _OF_THE_SYSTEM}
        for fix in self._corrections[folder.key]:
            row |= msgspec.to_builtins(fix.set)
            self._note(folder.path, "correction", fix.reason, "info", scored.result_id)
        self.results.append(row | scored.settings_row(row, self._setups))
        self.scored[scored.result_id] = scored
        self.runs += scored.run_rows()
        self.findings += scored.findings

    def _note_strays(self) -> None:
        for path in self.layout.strays:
            name = path.rpartition("/")[2]
            if re.match(r"result_\D*\d", name):
                message = "It is named like a run, but does not end in .txt or lie directly in a benchmark's folder."
                self._note(path, "misplaced_log", message)
            else:
                self._note(path, "stray_file", "It is no run, power log, scaling.json or system file.", "info")

    def _note_unused_corrections(self) -> None:
        if self.is_users_folder:
            return
        used = {fix.match for fixes in self._corrections.values() for fix in fixes}
        for fix in corrections(self.round):
            if fix.match not in used:
                self._note("", "unused_correction", f"The correction for {fix.match} matches no result.")
