"""Why is one chip faster than another?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pillars.base.database import Row, literal, rows
from pillars.models.explaining.pairs import SIDES, result_ids
from pillars.questions.answer import Answer
from pillars.questions.explain.cause_words import overall_factors
from pillars.questions.options import AnyPath
from pillars.questions.release import Release, current_release
from pillars.questions.uplift.choosing import OVERALL
from pillars.questions.uplift.question import Uplifts, chosen_uplifts

_OF_THE_PAIR = (
    *("round", "round_order", "round_published_on", "is_headline", "caveats", "subject_round", "baseline_round"),
    *("subject_architecture", "baseline_architecture", "workload", *OVERALL),
)


@dataclass(frozen=True)
class Explanation(Answer):
    uplifts: Uplifts  # what is explained


def explain(subject: str, baseline: str, *, home: AnyPath | None = None, **options: Any) -> Explanation:
    with current_release(home) as release:
        uplifts = chosen_uplifts(release, subject, baseline, **options)
        found = _causes(release, uplifts.rows)
        if uplifts.architectures:
            overall, best = overall_factors(found), overall_factors(found, "best_factor")
            found = [
                row | {"overall_factor": overall.get(row["cause"]), "overall_best_factor": best.get(row["cause"])}
                for row in found
            ]
        return Explanation(found, list(found[0]), uplifts)


def _causes(release: Release, pairs: Sequence[Row]) -> list[Row]:
    """A row per pair and cause, with each result's limiting pillar."""
    connection = release.connection
    ids = ", ".join(literal(result_id) for pair in pairs for result_id in result_ids(pair))
    predictions = {
        row["result_id"]: row for row in rows(connection, f"FROM model_predictions WHERE result_id IN ({ids})")
    }
    factors = rows(connection, f"FROM uplift_attribution WHERE subject_result_id IN ({ids}) ORDER BY cause_order")
    results = {row["result_id"]: row for row in rows(connection, f"FROM results WHERE result_id IN ({ids})")}
    stored = set(map(result_ids, factors))
    if lacking := [pair for pair in pairs if result_ids(pair) not in stored]:
        factors += _split_now(release, lacking)
    found = []
    for pair in pairs:
        context = {column: pair[column] for column in _OF_THE_PAIR if column in pair} | {
            f"{side}_{column}": predictions[pair[f"{side}_result_id"]][column]
            for side in SIDES
            for column in ("limiting_pillar", "limiting_pillar_probability")
        }
        context |= {f"{side}_setup": _setup(results[pair[f"{side}_result_id"]]) for side in SIDES}
        found += [factor | context for factor in factors if result_ids(factor) == result_ids(pair)]
    return found


def _split_now(release: Release, pairs: list[Row]) -> list[Row]:
    """A release stores the causes of the pairs that are shown by default, and of each round's bests."""
    from pillars.models.explaining.explanations import attribution_rows

    return attribution_rows(release.predictor.model, release.predictor.inputs, pairs)


def _setup(result: Row) -> str:
    stated = {
        "batch": result["global_batch_size"],
        **{kind: result[f"{kind}_parallelism"] for kind in ("tensor", "pipeline", "context", "expert")},
        "micro-batch": result["micro_batch_size"],
    }
    parts = [
        f"{result['time_to_train_minutes']:.2f} minutes on {result['accelerator_count']} chips",
        result["precision"] or "precision not stated",
        *(f"{name} {value}" for name, value in stated.items() if value),
    ]
    return ", ".join(parts)
