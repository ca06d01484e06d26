-- One row per series and two chips that never met in one of its rounds: their results at the nearest counts and
-- rounds. The later result also has newer software. Derived.
SELECT
    benchmark,
    comparable_series,
    subject,
    baseline,
    subject_round,
    baseline_round,
    uplift,
    basis,
    is_cross_round,
    is_headline AS is_like_for_like,
    precision_match,
    caveats,
    subject_count,
    subject_result_id,
    subject_minutes,
    subject_median_minutes,
    subject_submitter_count,
    baseline_count,
    baseline_result_id,
    baseline_minutes,
    baseline_median_minutes,
    baseline_submitter_count
FROM int_pairs
WHERE has_never_met AND is_nearest_across_rounds
