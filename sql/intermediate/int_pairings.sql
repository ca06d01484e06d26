-- One row per two best results that are to be compared.
-- Two chips are paired at every count that both ran in a round or, failing that, at their nearest counts.
-- Where their bests differ in precision, their bests at a precision that both used are paired too.
WITH candidates AS (
    SELECT
        scope,
        comparable_series,
        s.accelerator AS subject,
        b.accelerator AS baseline,
        s.result_id AS subject_result_id,
        b.result_id AS baseline_result_id,
        s.round <> b.round AS is_cross_round,
        s.is_best_of_round AND b.is_best_of_round AS is_best_of_round,
        CASE WHEN s.accelerator_count = b.accelerator_count THEN s.accelerator_count END AS shared_count,
        -- The nearest counts; across rounds, then the nearest and newest rounds.
        row_number() OVER (
            PARTITION BY
                scope, comparable_series, s.accelerator, b.accelerator,
                s.is_best_of_round AND b.is_best_of_round, if(is_cross_round, NULL, s.round)
            ORDER BY
                greatest(s.accelerator_count, b.accelerator_count) / least(s.accelerator_count, b.accelerator_count),
                is_cross_round AND (s.is_far_behind OR b.is_far_behind OR s.is_outdated OR b.is_outdated),
                abs(s.round_order - b.round_order),
                s.round_order + b.round_order DESC,
                s.accelerator_count + b.accelerator_count,
                CASE WHEN NOT is_cross_round THEN if(subject < baseline, s.accelerator_count, b.accelerator_count) END,
                least(s.result_id, b.result_id), greatest(s.result_id, b.result_id)
        ) AS nearness
    FROM int_bests AS s
    JOIN int_bests AS b USING (scope, comparable_series)
    WHERE s.accelerator <> b.accelerator AND (scope = '' OR s.round = b.round) AND (
        s.is_best_of_round AND b.is_best_of_round
        OR s.known_precision = b.known_precision AND s.accelerator_count = b.accelerator_count
    )
)

-- Across rounds, there is one pairing at each count.
SELECT
    * EXCLUDE (shared_count, nearness),
    is_cross_round AND is_best_of_round AND nearness = 1 AS is_nearest_across_rounds
FROM candidates
WHERE shared_count IS NOT NULL OR nearness = 1
QUALIFY NOT is_cross_round OR nearness = min(nearness) OVER (
    PARTITION BY comparable_series, subject, baseline, is_cross_round, is_best_of_round, shared_count
)
