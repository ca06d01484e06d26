"""What each path of a round is: a run, a power log, a description, a config or a stray."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from pillars.base.catalog.rules import benchmark_named
from pillars.pipelines.submissions.parsers.facts import Facts, Unreadable
from pillars.pipelines.submissions.parsers.files import Kind
from pillars.pipelines.submissions.parsers.setup_paths import may_hold_setups, setup_kind

NAMELESS = "-"  # the submitter and system of a user's loose logs

# v0.5 nests its entries: v0.5.0/<submitter>/<entry>.../results/<system>.
_PLACE = re.compile(
    r"(?:v0\.5\.0/(?P<early>[^/]+)(?P<entry>(?:/(?!code/)[^/]+){1,2}?)|(?P<submitter>[^/]+))"
    r"/(?P<area>results|systems)/(?P<rest>.+)",
    re.DOTALL,
)
_RESULT_LOG = re.compile(r"result_.*\.txt(?:\.gz)?", re.IGNORECASE | re.DOTALL)
_NUMBERED_LOG = re.compile(r"result_\D*\d.*\.txt(?:\.gz)?", re.IGNORECASE | re.DOTALL)
_OTHER_LOG = re.compile(r"(?!\.|.*(?:compliance|checker|readme)).*\.(?:log|txt|out)", re.IGNORECASE | re.DOTALL)
_POWER_LOG = re.compile(r"power/([^/]+)/(?:node|sw)_[^/]*\.txt")


@dataclass
class SystemFolder:
    key: str  # the ids' part between the round and the benchmark
    submitter: str
    name: str
    description: str | None = None
    results_path: str | None = None


@dataclass
class ResultFolder:
    path: str
    system: SystemFolder
    benchmark_folder: str | None  # None where logs lie directly in the system's folder
    logs: list[str] = field(default_factory=list)
    scaling: str | None = None
    power: dict[str, list[str]] = field(default_factory=dict)  # by the stem of the run's log
    is_submission: bool = True  # false for logs that were found by what they hold

    @property
    def key(self) -> str:
        return "/".join(filter(None, (self.system.key, self.benchmark_folder)))

    @property
    def is_named_as_submitted(self) -> bool:
        return any(map(is_result_log, self.logs)) and bool(benchmark_named(self.benchmark_folder or "", None))

    def take_if_extra(self, name: str) -> None:
        """Keep a file of this folder if it is the scaling file or a power log."""
        if name.lower() == "scaling.json":
            self.scaling = f"{self.path}/{name}"
        elif power := _POWER_LOG.fullmatch(name):
            self.power.setdefault(power[1], []).append(f"{self.path}/{name}")


@dataclass
class Layout:
    results: list[ResultFolder]
    systems: list[SystemFolder]
    kinds: dict[str, Kind]  # the files to parse
    strays: list[str]


def is_submitted(path: str) -> bool:
    """Whether a path is in a `results` or `systems` folder."""
    return _PLACE.fullmatch(path) is not None


def may_hold_submissions(folder: str) -> bool:
    """Whether a folder can lead to such paths, so that a walk skips the submitters' code."""
    parts = folder.split("/")
    return len(parts) == 1 or is_submitted(f"{folder}/-") or (parts[0] == "v0.5.0" and len(parts) <= 4)


def is_wanted(path: str) -> bool:
    """Whether a refresh lists the path: what was submitted, and the configs and READMEs that say how it was run."""
    return is_submitted(path) or setup_kind(path) is not None


def may_hold_wanted(folder: str) -> bool:
    return may_hold_submissions(folder) or may_hold_setups(folder)


def setup_kinds(paths: Iterable[str]) -> dict[str, Kind]:
    return {path: kind for path in paths if (kind := setup_kind(path))}


def is_result_log(path: str) -> bool:
    """Whether it is named as the rules ask."""
    return bool(_RESULT_LOG.fullmatch(path.rpartition("/")[2]))


def is_lost_run(path: str, unreadable: Unreadable) -> bool:
    """An unreadable file stands for a run if it has log lines or a run's name, like result_3.txt."""
    return unreadable.has_log_lines or bool(_NUMBERED_LOG.fullmatch(path.rpartition("/")[2]))


def without_other_text(layout: Layout, facts: Mapping[str, Facts]) -> Layout:
    other = {
        path
        for path, found in facts.items()
        if isinstance(found, Unreadable) and layout.kinds.get(path) == "log" and not is_lost_run(path, found)
    }
    if not other:
        return layout
    trimmed = (replace(folder, logs=[log for log in folder.logs if log not in other]) for folder in layout.results)
    results = [folder for folder in trimmed if folder.logs or folder.scaling]
    systems = _described_or_used(layout.systems, results)
    kinds = kinds_of(results, systems) | setup_kinds(layout.kinds)
    return Layout(results, systems, kinds, sorted({*layout.strays, *layout.kinds} - kinds.keys()))


def _described_or_used(systems: Iterable[SystemFolder], results: list[ResultFolder]) -> list[SystemFolder]:
    used = {folder.system.key for folder in results}
    return [system for system in systems if system.description or system.key in used]


def natural_order(text: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d{1,30})", text))]


def lay_out(paths: Iterable[str]) -> Layout:
    paths = sorted(paths)
    systems: dict[str, SystemFolder] = {}
    folders: dict[str, ResultFolder] = {}
    names_in: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        if not (place := _PLACE.fullmatch(path)):
            continue
        submitter, parts = place["early"] or place["submitter"], place["rest"].split("/")
        is_description = place["area"] == "systems" and len(parts) == 1 and parts[0].lower().endswith(".json")
        if not is_description and (place["area"] == "systems" or len(parts) == 1):
            continue
        name = parts[0][: -len(".json")] if is_description else parts[0]
        key = f"{submitter}{place['entry'] or ''}/{name}"
        system = systems.get(key)
        if system is None:
            results_path = f"{path[: place.start('area')]}results/{name}"
            system = systems[key] = SystemFolder(key, submitter, name, results_path=results_path)
        if is_description or parts[1:] == ["entry.json"]:
            system.description = path
        elif len(parts) <= 3 or (len(parts) == 5 and parts[2] == "power"):
            depth = min(len(parts) - 1, 2)
            folder_path = path[: place.start("rest")] + "/".join(parts[:depth])
            folders.setdefault(folder_path, ResultFolder(folder_path, system, parts[1] if depth == 2 else None))
            names_in[folder_path].append("/".join(parts[depth:]))

    results = [folder for folder in folders.values() if _sort_files(folder, names_in[folder.path])]
    kept = _described_or_used(systems.values(), results)
    _qualify_shared_names(kept)
    kinds = kinds_of(results, kept) | setup_kinds(paths)
    return Layout(results, kept, kinds, [path for path in paths if path not in kinds])


def _sort_files(folder: ResultFolder, names: list[str]) -> bool:
    direct = [name for name in names if "/" not in name]
    logs = [name for name in direct if _RESULT_LOG.fullmatch(name)]
    if not logs and folder.benchmark_folder:
        logs = [name for name in direct if _OTHER_LOG.fullmatch(name)]
    folder.logs = [f"{folder.path}/{name}" for name in sorted(logs, key=natural_order)]
    for name in names:
        folder.take_if_extra(name)
    return bool(logs or folder.scaling)


def _qualify_shared_names(systems: list[SystemFolder]) -> None:
    """One v0.5 submitter calls eleven systems `tpu`; their entries' folders tell them apart."""
    uses = Counter((system.submitter, system.name) for system in systems)
    for system in systems:
        if uses[system.submitter, system.name] > 1:
            system.name = system.key.removeprefix(f"{system.submitter}/")


def kinds_of(results: list[ResultFolder], systems: list[SystemFolder]) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {system.description: "system" for system in systems if system.description}
    for folder in results:
        kinds.update(dict.fromkeys(folder.logs, "log"))
        kinds.update((path, "power") for paths in folder.power.values() for path in paths)
        if folder.scaling:
            kinds[folder.scaling] = "scaling"
    return kinds
