"""What do these logs score?"""

from dataclasses import dataclass

from pillars.base.catalog.rules import typed_round
from pillars.base.errors import UsageError, unknown_name
from pillars.pipelines.own_runs.gaps import GAP_KEYS
from pillars.pipelines.own_runs.score import score_path
from pillars.pipelines.submissions.parsers.facts import Unreadable
from pillars.pipelines.submissions.parsers.precisions import FORMATS, precision_named
from pillars.pipelines.submissions.scoring.phases import Phases
from pillars.pipelines.submissions.scoring.results import Row
from pillars.pipelines.submissions.scoring.round_rows import RoundRows
from pillars.questions.answer import Answer, Warn
from pillars.questions.options import AnyPath, as_path, check_flags, check_text, whole_number

_RESULT_KEYS = (
    *("submitter", "system", "benchmark_folder", "benchmark", "round", "division", "accelerator", "accelerator_count"),
    *("score_status", "time_to_train_minutes", "provisional_minutes", "scaling_factor", "energy_kj", "energy_current"),
    *("run_count", "runs_required", "counted_run_count", "global_batch_size", "samples_to_converge", "precision"),
    "score_reason",
)
RUN_KEYS = ("file", "run_in_file", "minutes", "samples_to_converge", "converged", "counted", "reason_not_counted")
# The rows already say these, and a user's own folder needs no system file.
_SAID_ELSEWHERE = {"incomplete_result", "invalid_result", "missing_system_file"}
_NOTICES = {"appended_runs", "extra_runs", "relaunched_run"}
_MOST_NAMED = 5
_NEAREST_PEERS = 3
_ANY_PRECISION = "any"


@dataclass(frozen=True)
class Scores(Answer):
    own_types = dict.fromkeys(GAP_KEYS, "DOUBLE")
    runs: list[Row]
    placings: list[tuple[Row, list[Row]]]  # each result's row, and the public results nearest to it


def score(
    path: AnyPath,
    *,
    round: str | None,
    runs: bool,
    accelerator: str | None,
    count: int | None,
    precision: str | None,
    home: AnyPath | None = None,
    warn: Warn,
) -> Scores:
    check_text(round=round, accelerator=accelerator, precision=precision)
    check_flags(runs=runs)
    count = None if count is None else whole_number("count", count)
    if (accelerator is None) != (count is None):
        raise UsageError("--accelerator and --count go together.")
    precision = _precision_asked(precision, accelerator)
    scored = score_path(as_path("path", path), typed_round(round) if round else None, with_phases=bool(accelerator))
    results = {
        result["result_id"]: {key: _encodable(result.get(key)) for key in _RESULT_KEYS} for result in scored.results
    }
    placings = _place(scored, results, accelerator, count, precision, home, warn) if accelerator and count else []
    run_rows = [
        {key: results[run["result_id"]][key] for key in _RESULT_KEYS[:3]}
        | {key: _encodable(run[key]) for key in RUN_KEYS}
        for run in scored.runs
    ]
    _warn_of_findings(scored, warn)
    if runs:
        return Scores(run_rows, [*_RESULT_KEYS[:3], *RUN_KEYS], run_rows, placings)
    rows = list(results.values())
    return Scores(rows, list(rows[0]), run_rows, placings)


def _encodable(value: object) -> object:
    """A file's name need not be UTF-8, which JSON and Polars require."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _warn_of_findings(scored: RoundRows, warn: Warn) -> None:
    for finding in scored.findings:
        if (finding.severity == "warning" or finding.kind in _NOTICES) and finding.kind not in _SAID_ELSEWHERE:
            warn(f"{finding.path}: {finding.message}")
    if ranks := [finding.path for finding in scored.findings if finding.kind == "rank_log"]:
        warn(f"Other ranks of the same runs, so merged with them: {_some(ranks)}")
    if strays := [finding.path for finding in scored.findings if finding.kind == "stray_file"]:
        causes = {
            path: f" ({facts.reason})" for path in strays if isinstance(facts := scored.facts.get(path), Unreadable)
        }
        warn(f"Not runs, so left out: {_some([path + causes.get(path, '') for path in strays])}")


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")


def _precision_asked(typed: str | None, accelerator: str | None) -> str | None:
    if typed is None:
        return None
    if accelerator is None:
        raise UsageError("--precision chooses among public results, so it needs --accelerator and --count.")
    if (precision := precision_named(typed)) not in (*FORMATS, _ANY_PRECISION):
        raise unknown_name("precision", typed, [*FORMATS, _ANY_PRECISION])
    return precision


def _phase_columns(phases: Phases | None, count: int) -> Row:
    training, evaluation, other, throughput = phases or (None, None, None, None)
    return {
        "training_minutes": training,
        "evaluation_minutes": evaluation,
        "other_minutes": other,
        "training_samples_per_second_per_accelerator": throughput and throughput / count,
    }


def _place(
    scored: RoundRows,
    shown: dict[str, Row],
    typed: str,
    count: int,
    asked: str | None,
    home: AnyPath | None,
    warn: Warn,
) -> list[tuple[Row, list[Row]]]:
    from pillars.base.catalog.release_names import Names
    from pillars.pipelines.own_runs.placing import place
    from pillars.questions.release import current_release

    placings = []
    with current_release(home) as release:
        accelerator = Names(release.connection).accelerator(typed)
        for result in scored.results:
            folder, row = scored.scored[result["result_id"]], shown[result["result_id"]]
            precision = None if asked == _ANY_PRECISION else asked or result["precision"]
            if precision and result["precision"] not in (None, precision):
                warn(f"{result['path']}: It ran in {result['precision']}, and is placed as {precision}, as you asked.")
            row |= {"accelerator": accelerator, "accelerator_count": count} | _phase_columns(folder.phases(), count)
            timed = result | row | {"samples_to_converge": folder.mean_samples()}
            standing, peers = place(release.connection, timed, accelerator, count, precision)
            row |= standing
            rank = standing["unverified_rank"] or 1
            near = range(rank - 1 - _NEAREST_PEERS, rank - 1 + _NEAREST_PEERS)
            listed = [{"rank": index + 1} | peer for index, peer in enumerate(peers) if index == 0 or index in near]
            placings.append((row, listed))
    return placings
