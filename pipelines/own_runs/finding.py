"""Finding the results in a user's folder: those laid out as a submission, and any other logs by what they hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, dirname

from pillars.base.errors import PillarsError
from pillars.pipelines.own_runs.grouping import result_groups
from pillars.pipelines.submissions.fetch.folder import Folder
from pillars.pipelines.submissions.layout import (
    NAMELESS,
    Layout,
    ResultFolder,
    SystemFolder,
    is_lost_run,
    is_result_log,
    is_submitted,
    kinds_of,
    lay_out,
    may_hold_submissions,
    natural_order,
)
from pillars.pipelines.submissions.parallel import Reader, parse_files
from pillars.pipelines.submissions.parsers.events import has_log_line
from pillars.pipelines.submissions.parsers.facts import Facts, Run, RunLog, Unreadable
from pillars.pipelines.submissions.parsers.files import Kind
from pillars.pipelines.submissions.parsers.packing import unpacked

MAX_FILES = 200_000
_SEARCHED_BYTES = 64 << 20
# The checkers' reports and people's notes quote log lines.
_ABOUT_LOGS = re.compile(r"compliance|checker|readme|^scaling\.json$", re.IGNORECASE)
_ANYWHERE = Folder(Path("/"))


@dataclass(frozen=True)
class _LikelyLogs:
    """Reads no further into a checkpoint or a data set than it takes to see that it is no log."""

    def read(self, paths: Iterable[str]) -> Iterator[Iterator[bytes]]:
        return (self._while_likely(unpacked(chunks)) for chunks in _ANYWHERE.read(paths))

    def _while_likely(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        searched = 0
        for chunk in chunks:
            yield chunk
            if has_log_line(chunk):
                yield from chunks
            elif b"\0" in chunk.strip(b"\0") or (searched := searched + len(chunk)) > _SEARCHED_BYTES:
                return


def find_results(path: Path, log_kind: Kind) -> tuple[Layout, dict[str, Facts]]:
    """Paths are those within the round, or else start with the name of the folder."""
    files, submitted = _as_submitted(path) or (_as_loose(path), Layout([], [], {}, []))
    kept = list(filter(_is_complete_as_submitted, submitted.results))
    claimed = {folder.path for folder in kept}
    unclaimed = {
        name: real
        for name, real in files.items()
        if submitted.kinds.get(name) != "system" and claimed.isdisjoint(_folders_above(name))
    }
    candidates = [name for name in unclaimed if path.is_file() or not _ABOUT_LOGS.search(basename(name))]
    facts = _parsed(_LikelyLogs(), files, dict.fromkeys(candidates, log_kind))
    results = kept + _loose_results(facts, unclaimed, submitted.systems)
    found_in = {place for folder in results for place in (folder.path, *_folders_above(folder.path))}
    results += [folder for folder in submitted.results if folder.scaling and folder.path not in found_in]
    described = (system for system in submitted.systems if system.description)
    systems = list({system.key: system for system in (*described, *(folder.system for folder in results))}.values())
    kinds = kinds_of(results, systems)
    unread = {name: kind for name, kind in kinds.items() if kind != "log" or name not in facts}
    facts |= _parsed(_ANYWHERE, files, {name: log_kind if kind == "log" else kind for name, kind in unread.items()})
    strays = sorted(files.keys() - kinds.keys())
    return Layout(sorted(results, key=lambda folder: f"{folder.path}/"), systems, kinds, strays), facts


def _is_complete_as_submitted(folder: ResultFolder) -> bool:
    """Where logs have the names that the rules ask for, MLCommons reads no others."""
    return folder.is_named_as_submitted or (len(folder.logs) > 1 and all(map(is_result_log, folder.logs)))


def _parsed(reader: Reader, files: dict[str, str], kinds: dict[str, Kind]) -> dict[str, Facts]:
    return dict(zip(kinds, parse_files(reader, [(files[name], kind) for name, kind in kinds.items()]), strict=True))


def _folders_above(name: str) -> Iterator[str]:
    while name := name.rpartition("/")[0]:
        yield name


def _as_loose(path: Path) -> dict[str, str]:
    if not path.is_dir():
        return {f"{path.parent.name or NAMELESS}/{path.name}": str(path)}

    def is_shown(name: str) -> bool:
        return not basename(name).startswith(".")

    names = Folder(path).paths(is_shown, is_shown)
    if len(names) > MAX_FILES:
        raise PillarsError(f"{path} holds more than the limit of {MAX_FILES:,} files. Give the folder of the logs.")
    return {f"{path.name or NAMELESS}/{name}": f"{path}/{name}" for name in names}


def _as_submitted(path: Path) -> tuple[dict[str, str], Layout] | None:
    """Each file's real path by its path within the round, if this is a round or a part of one."""
    folder = path if path.is_dir() else path.parent
    for root, prefix in _possible_rounds(folder):
        below = Folder(folder).paths(may_hold_submissions, is_submitted, prefix) if path == folder else [path.name]
        files = {prefix + name: f"{folder}/{name}" for name in below if is_submitted(prefix + name)}
        layout = lay_out(files := files | _descriptions(root, files))
        is_described = any(system.description for system in layout.systems)
        if is_described or any(result.is_named_as_submitted for result in layout.results):
            return files, layout
    return None


def _possible_rounds(folder: Path) -> list[tuple[Path, str]]:
    """The round's folder and this one's path within it, likeliest first."""
    roots = [(root, "" if root == folder else f"{folder.relative_to(root)}/") for root in (folder, *folder.parents[:7])]
    early = [(root, prefix) for root, prefix in roots if prefix.startswith("v0.5.0/")]
    return (early or roots[:2]) + [(root, prefix) for root, prefix in roots[2:5] if prefix.split("/")[1] == "results"]


def _descriptions(root: Path, names: Iterable[str]) -> dict[str, str]:
    """The system files of these results, which may lie outside the folder that was given."""
    places = {
        (before, after.split("/")[0]) for before, found, after in (n.partition("/results/") for n in names) if found
    }
    wanted = (
        p
        for owner, system in places
        for p in (f"{owner}/systems/{system}.json", f"{owner}/results/{system}/entry.json")
    )
    return {name: str(root / name) for name in wanted if (root / name).is_file()}


def _runs_in(name: str, facts: Facts) -> list[Run] | None:
    """None for a file that is no run's log. One that cannot be read has no runs, and still stands for one."""
    if isinstance(facts, Unreadable):
        return [] if is_lost_run(name, facts) else None
    assert isinstance(facts, RunLog)
    is_clocked = any(run.start_ms or run.stop_ms or run.init_start_ms or run.is_untimed for run in facts.runs)
    return facts.runs if is_clocked or is_result_log(name) else None


def _loose_results(facts: dict[str, Facts], names: Iterable[str], described: list[SystemFolder]) -> list[ResultFolder]:
    logs = {
        name: runs for name in sorted(facts, key=natural_order) if (runs := _runs_in(name, facts[name])) is not None
    }
    systems = {system.results_path: system for system in described}
    by_top: dict[str, dict[str, list[Run]]] = {}
    for name, runs in logs.items():
        top = next((above for above in _folders_above(name) if above in systems), name.partition("/")[0])
        by_top.setdefault(top, {})[name] = runs
    results = []
    for top, its_logs in by_top.items():
        for path, label, paths in result_groups(its_logs, top):
            system, name = systems.get(top), path.removeprefix(f"{top}/")
            if system is None:
                place = dirname(name) or (top if path != top else NAMELESS)
                system, name = SystemFolder(f"{NAMELESS}/{place}", NAMELESS, place), basename(path)
            name = basename(path) if path == top else name
            results.append(
                ResultFolder(path, system, f"{name} ({label})" if label else name, paths, is_submission=False)
            )
    by_path = {folder.path: [other for other in results if other.path == folder.path] for folder in results}
    for name in names:
        for above in _folders_above(name):
            for folder in by_path.get(above, ()):
                folder.take_if_extra(name.removeprefix(f"{above}/"))
    return results
