-- One row per comparable result of a language model whose FLOPs are known: the share of peak that it reached,
-- evaluation time included. Derived.
WITH seen AS (
    SELECT DISTINCT
        benchmark,
        architecture,
        assumed_precision,
        true AS is_seen
    FROM per_accelerator_performance
    JOIN accelerators USING (accelerator)
    WHERE precision IS NOT NULL
),

-- An assumed precision sets the peak only where the architecture is known to have used it, and nothing lower was open.
achieved AS (
    SELECT
        p.*,
        bf16_tflops,
        samples_per_second_per_accelerator * flops_per_sample / 1e12 AS achieved_tflops,
        CASE WHEN is_seen AND assumed_precision = lowest_possible_precision THEN assumed_peak_tflops END AS peak_tflops
    FROM per_accelerator_performance AS p
    JOIN (SELECT result_id, assumed_peak_tflops FROM int_precisions) USING (result_id)
    JOIN benchmarks USING (benchmark)
    JOIN accelerators USING (accelerator)
    LEFT JOIN seen USING (benchmark, architecture, assumed_precision)
    WHERE is_comparable AND achieved_tflops IS NOT NULL
)

SELECT
    result_id,
    round,
    benchmark,
    submitter,
    organization,
    accelerator,
    accelerator_count,
    precision,
    assumed_precision,
    achieved_tflops,
    peak_tflops,
    achieved_tflops / peak_tflops AS share_of_peak,
    achieved_tflops / bf16_tflops AS share_of_bf16_peak,
    is_resubmission
FROM achieved
