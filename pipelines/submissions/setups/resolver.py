"""Tie a result to its config: rule out those that do not fit it, and believe the most closely tied of the rest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

from pillars.base.catalog.rules import squeeze
from pillars.pipelines.submissions.parsers.facts import SOURCE, Config, Facts, Readme, Step
from pillars.pipelines.submissions.parsers.readme import LAUNCH_SCRIPT
from pillars.pipelines.submissions.parsers.setup_paths import setup_kind
from pillars.pipelines.submissions.setups.conventions import Reading, convention_of, conventions
from pillars.pipelines.submissions.setups.ties import Candidate, Result, closest
from pillars.pipelines.submissions.setups.variables import Variables


@dataclass(frozen=True)
class Setup:
    # By column: precision, micro_batch_size and <axis>_parallelism. What is not known is left out.
    settings: Mapping[str, str | int] = field(default_factory=dict)
    config_path: str | None = None
    evidence: str | None = None
    conflict: str | None = None  # how the config contradicts the logs; nothing else is then set


class RoundSetups:
    """`facts` has None for a file whose content is lacking. `systems` has each one's submitter and folder name."""

    def __init__(self, facts: Mapping[str, Facts | None], systems: Iterable[tuple[str, str]]) -> None:
        self._files: defaultdict[str, dict[str, Config | Readme]] = defaultdict(dict)
        for path, content in facts.items():
            if isinstance(content, Config | Readme):
                self._files[path.partition("/")[0]][path] = content
            elif setup_kind(path) == "config":
                self._files[path.partition("/")[0]][path] = Config([(SOURCE, None)])  # it could set anything
        self._systems: defaultdict[str, set[str]] = defaultdict(set)
        for submitter, system in systems:
            self._systems[submitter].add(system)
        self._code: dict[tuple[str, str, str | None], _Code] = {}

    def resolve(self, result: Result, logged: Mapping[str, object] | None = None) -> Setup:
        """`logged` has what the logs state, under the names of `Setup.settings`."""
        if result.submitter not in self._files:
            return Setup()
        key = (result.submitter, result.benchmark, result.benchmark_folder)
        if key not in self._code:
            self._code[key] = _Code(self._files[result.submitter], result)
        code = self._code[key]
        candidates, tie = closest(result, code.candidates(result), code.readmes, self._systems[result.submitter])
        if not candidates:
            return Setup()
        stated = [(candidate.path, candidate.reading.settings()) for candidate in candidates]
        agreeing = [(path, settings) for path, settings in stated if not _differences(settings, logged or {})]
        if not agreeing:
            path, settings = stated[0]
            return Setup(conflict=f"{path} has {'; '.join(_differences(settings, logged or {}))}.")
        (path, first), *others = agreeing
        shared = {name: value for name, value in first.items() if all(more.get(name) == value for _, more in others)}
        if all(_name(other) == _name(path) and more == first for other, more in others):  # one file, or its copies
            return Setup(shared, path, f"the config {tie}")
        return Setup(shared, None, f"{len(agreeing)} configs {tie}") if shared else Setup()


def _name(path: str) -> str:
    return path.rpartition("/")[2]


@cache
def _folder_names(folder: str) -> frozenset[str]:
    """Those below <submitter>/benchmarks."""
    return frozenset(map(squeeze, folder.split("/")[2:]))


def _differences(settings: Mapping[str, str | int], logged: Mapping[str, object]) -> list[str]:
    return [
        f"{name} {value}, where the logs have {logged[name]}"
        for name, value in settings.items()
        if logged.get(name) not in (None, value)
    ]


class _Code:
    """One submitter's configs and READMEs for one benchmark."""

    def __init__(self, files: Mapping[str, Config | Readme], result: Result) -> None:
        spellings = (result.benchmark, result.benchmark_folder, *conventions().folders.get(result.benchmark, ()))
        names = {squeeze(name) for name in spellings if name}
        self.readmes: dict[str, Readme] = {}
        self._configs: defaultdict[str, dict[str, Config]] = defaultdict(dict)  # by name, then by path
        for path, content in sorted(files.items()):
            if (folders := _folder_names(path.rpartition("/")[0])) and names.isdisjoint(folders):
                continue
            if isinstance(content, Readme):
                self.readmes[path] = content
            else:
                self._configs[_name(path)][path] = content
        self._runnable = [(path, Variables(steps, partial(self._neighbour, path))) for path, steps in self._launches()]

    def _launches(self) -> Iterator[tuple[str, list[Step]]]:
        launches = [launch for readme in self.readmes.values() for launch in readme.launches]
        for name, copies in self._configs.items():
            # A launch script holds only defaults, so it counts as a README runs it.
            uses = [more for script, more in launches if script == name] if re.fullmatch(LAUNCH_SCRIPT, name) else [[]]
            yield from ((path, config.steps + options) for path, config in copies.items() for options in uses)

    def _neighbour(self, path: str, name: str) -> Config | None:
        """Some keep their configs apart from the shared files, so a copy elsewhere will do if all copies agree."""
        copies = self._configs.get(name, {})
        if beside := copies.get(f"{path.rpartition('/')[0]}/{name}"):
            return beside
        first = next(iter(copies.values()), None)
        return first if all(copy == first for copy in copies.values()) else None

    def candidates(self, result: Result) -> list[Candidate]:
        return [
            Candidate(path, Reading(variables, convention, result.accelerator_count))
            for path, variables in self._runnable
            if result.accelerator_count and (convention := convention_of(variables, result.benchmark))
        ]
