"""Scoring whatever a user points at: a log, a folder of them, or a system's, a submitter's or a round's folder."""

import os
from pathlib import Path

from pillars.base.catalog.rules import rounds
from pillars.base.errors import PillarsError, UsageError
from pillars.pipelines.own_runs.finding import find_results
from pillars.pipelines.submissions.fetch.git import Repository, git_dir_of
from pillars.pipelines.submissions.fetch.local import ROUND_FOLDER
from pillars.pipelines.submissions.layout import Layout, is_submitted, lay_out
from pillars.pipelines.submissions.parallel import parse_files
from pillars.pipelines.submissions.parsers.facts import Facts, RunLog, Unreadable
from pillars.pipelines.submissions.parsers.files import Kind
from pillars.pipelines.submissions.scoring.round_rows import RoundRows

_CAUSES_NAMED = 5


def score_path(path: Path, round_name: str | None = None, with_phases: bool = False) -> RoundRows:
    """Only logs, power logs and descriptions are read; no config is."""
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would lose a link's name, and with it the round)
    round_name = round_name or next(filter(None, map(_round_named, reversed(path.parts))), None)
    log_kind: Kind = "log" if with_phases else "log_without_timeline"
    layout, facts = (_in_repository if git_dir_of(path) == path else find_results)(path, log_kind)
    scored = RoundRows(round_name, layout, facts, is_users_folder=True)
    is_submitted_or_read = any(folder.is_submission for folder in layout.results) or any(
        isinstance(found, RunLog) for found in facts.values()
    )
    if not (scored.results and is_submitted_or_read):
        raise PillarsError(_why_no_logs(path, facts))
    return scored


def _round_named(folder_name: str) -> str | None:
    if match := ROUND_FOLDER.fullmatch(folder_name):
        return match[1].lower()
    return folder_name if folder_name in rounds() else None


def _in_repository(path: Path, log_kind: Kind) -> tuple[Layout, dict[str, Facts]]:
    repository = Repository(path)
    blob_ids = repository.files("HEAD", is_submitted)
    layout, present = lay_out(blob_ids), repository.present(blob_ids.values())
    files = {
        name: (blob_ids[name], log_kind if kind == "log" else kind)
        for name, kind in layout.kinds.items()
        if blob_ids[name] in present
    }
    return layout, dict(zip(files, parse_files(repository, list(files.values())), strict=True))


def _why_no_logs(path: Path, facts: dict[str, Facts]) -> str:
    causes = {name: found.reason for name, found in facts.items() if isinstance(found, Unreadable)}
    if path.is_file() and causes:
        return f"{path} cannot be scored: {next(iter(causes.values()))}."
    # Archives first, since the logs are most likely in one.
    named = sorted(causes, key=lambda name: ("unpack" not in causes[name], name))[:_CAUSES_NAMED]
    lines = [f"{path} holds no logs that can be read.", *(f"  {name}: {causes[name]}." for name in named)]
    return "\n".join(lines + [f"  and {len(causes) - len(named):,} more files."] * (len(causes) > len(named)))
