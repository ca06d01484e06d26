-- One row per pairing at different counts, where either chip's scaling is known: what the gap in counts may cost.
WITH gaps AS (
    SELECT
        p.*,
        s.round AS subject_round,
        b.round AS baseline_round,
        least(s.accelerator_count, b.accelerator_count) AS fewer,
        greatest(s.accelerator_count, b.accelerator_count) AS more
    FROM int_pairings AS p
    -- Outer joins keep their order. DuckDB would start with every pair of int_bests.
    LEFT JOIN int_bests AS s ON s.scope = p.scope AND s.result_id = p.subject_result_id
    LEFT JOIN int_bests AS b ON b.scope = p.scope AND b.result_id = p.baseline_result_id
    WHERE fewer < more
),

scaling_steps AS (
    SELECT
        comparable_series,
        round,
        accelerator,
        lag(accelerator_count) OVER growing AS from_count,
        accelerator_count AS to_count,
        abs(ln(accelerator_minutes / lag(accelerator_minutes) OVER growing)) / log2(to_count / from_count) AS loss_per_doubling
    FROM int_bests
    WHERE scope = '' AND is_best_of_round
    WINDOW growing AS (PARTITION BY comparable_series, round, accelerator ORDER BY accelerator_count)
)

-- The worst step that either chip took within the gap or straight after it, applied to the whole gap.
SELECT
    scope,
    subject_result_id,
    baseline_result_id,
    max(loss_per_doubling * log2(more / fewer)) AS loss
FROM gaps
JOIN scaling_steps AS step USING (comparable_series)
WHERE step.from_count <= more AND step.to_count > fewer
    AND (step.accelerator, step.round) IN ((subject, subject_round), (baseline, baseline_round))
GROUP BY ALL
