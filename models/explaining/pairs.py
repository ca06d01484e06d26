"""The two sides of a row of `uplifts` or `uplift_attribution`."""

from pillars.base.database import Row

SIDES = ("subject", "baseline")


def result_ids(pair: Row) -> tuple[str, str]:
    return pair["subject_result_id"], pair["baseline_result_id"]
