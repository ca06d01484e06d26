SELECT
    subject_architecture,
    baseline_architecture,
    comparable_series AS series,
    round,
    accelerator_count AS count,
    best_uplift,
    overall_growth
FROM architecture_growth
WHERE (subject, subject_architecture) IN (SELECT (accelerator, architecture) FROM catalog_chips)
    AND (baseline, baseline_architecture) IN (SELECT (accelerator, architecture) FROM catalog_chips)
ORDER BY round_order, series, subject_architecture, baseline_architecture
