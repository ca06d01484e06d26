-- Numbered as in causes.sql.
SELECT
    row_number() OVER (ORDER BY subject_result_id, baseline_result_id) AS number,
    subject,
    baseline,
    subject_architecture,
    baseline_architecture,
    -- Only the user's specs.csv may have put a chip in this architecture.
    is_architecture_pair
        AND (subject, subject_architecture) IN (SELECT (accelerator, architecture) FROM catalog_chips)
        AND (baseline, baseline_architecture) IN (SELECT (accelerator, architecture) FROM catalog_chips)
        AS is_architecture_pair,
    benchmark,
    comparable_series AS series,
    round,
    subject_count,
    baseline_count,
    subject_result_id,
    baseline_result_id,
    uplift,
    median_uplift,
    subject_submitter_count,
    baseline_submitter_count,
    basis,
    is_headline,
    is_smallest_count,
    is_cross_round,
    subject_run_round <> baseline_run_round AS has_runs_of_two_rounds,
    precision_match,
    shared_precision,
    workload,
    has_preview_system,
    caveats,
    evidence_order,
    best_uplift,
    subject_best_result_id,
    baseline_best_result_id,
    best_uplift_on_8,
    min(subject_best_result_id) FILTER (subject_count = 8 AND baseline_count = 8) OVER chips AS subject_best_on_8,
    min(baseline_best_result_id) FILTER (subject_count = 8 AND baseline_count = 8) OVER chips AS baseline_best_on_8
FROM uplift_evidence
WINDOW chips AS (PARTITION BY comparable_series, subject, baseline)
ORDER BY number
