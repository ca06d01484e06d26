"""The two sides of a row of `uplifts` or `uplift_attribution`."""

from pillars.base.database import Row

SIDES = ("subject", "baseline")
# The columns of a cause, and their twins for best against best.
AS_BEST = {
    "factor": "best_factor",
    "low_factor": "low_best_factor",
    "high_factor": "high_best_factor",
    "is_measured": "is_best_factor_measured",
    "is_joint": "is_best_factor_joint",
    "note": "best_note",
    "path": "best_path",
}


def result_ids(pair: Row) -> tuple[str, str]:
    return pair["subject_result_id"], pair["baseline_result_id"]
