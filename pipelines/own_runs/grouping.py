"""Results among logs that lie anywhere: which of them are runs of one benchmark on one system."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from pillars.base.catalog.rules import benchmark_named
from pillars.pipelines.submissions.parsers.facts import Run
from pillars.pipelines.submissions.scoring.attempts import RANK_IN_NAME, distinct_runs

_A_DAY = re.compile(r"\d{4}[-_.]?\d\d[-_.]?\d\d")


def result_groups(logs: Mapping[str, list[Run]], top: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each result's folder, what tells it from others in that folder, and its logs.

    A folder with several runs, or with a benchmark's name, holds a result. One with a single run is that run's own.
    """
    direct: defaultdict[str, list[str]] = defaultdict(list)
    children: defaultdict[str, set[str]] = defaultdict(set)
    for path in logs:
        direct[folder := dirname(path)].append(path)
        while folder != top:
            children[dirname(folder)].add(folder)
            folder = dirname(folder)
    settled: list[tuple[str, list[str], bool]] = []

    def finished_count(paths: list[str]) -> int:
        return sum(entry.run.stop_ms is not None for entry in distinct_runs({p: logs[p] for p in paths}).runs)

    def unsettled_logs(folder: str) -> list[str]:
        paths = list(direct[folder])
        own_count = finished_count(paths)
        for child in sorted(children[folder]):
            below = unsettled_logs(child)
            # Beside a folder's own runs, one in `old/` or `debug/` is not among them.
            if below and own_count and finished_count(direct[folder] + below) > own_count:
                settled.append((child, below, False))
            else:
                paths += below
        name = basename(folder)
        is_only_a_shelf = RANK_IN_NAME.search(name) or _A_DAY.fullmatch(name)
        if folder == top or benchmark_named(name, None) or (not is_only_a_shelf and finished_count(paths) > 1):
            settled.append((folder, paths, not own_count))
            return []
        return paths

    unsettled_logs(top)
    for folder, paths, is_gathered in sorted(settled):
        parts = _by_setup({path: logs[path] for path in paths}, benchmark_named(basename(folder), None), is_gathered)
        yield from ((folder, label if len(parts) > 1 else "", part) for label, part in sorted(parts.items()))


def _by_setup(logs: Mapping[str, list[Run]], named_benchmark: str | None, is_gathered: bool) -> dict[str, list[str]]:
    """Apart by benchmark, unless the folder names one. Runs from several folders must also share their batch size."""
    found = distinct_runs(logs)

    def label(run: Run) -> str:
        benchmark = None if named_benchmark or not run.benchmark else benchmark_named(run.benchmark, None)
        batch = f"batch {run.global_batch_size}" if is_gathered and run.global_batch_size else None
        return ", ".join(filter(None, (benchmark, batch)))

    labels = {entry.path: label(entry.run) for entry in found.runs}
    labels |= {repeat.path: labels[first.path] for repeat, first in found.repeats if repeat.path not in labels}
    stated = set(labels.values()) - {""}
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for path in logs:
        # A run that died early says less than the others.
        fuller = [other for other in stated if other.startswith(f"{labels.get(path)}, ") or not labels.get(path)]
        parts[fuller[0] if len(fuller) == 1 else labels.get(path, "")].append(path)
    return parts
