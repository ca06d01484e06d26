-- One row per benchmark, round, chip and count: its best result against the one at the chip's smallest count.
-- Chips with a single count, and results that are far behind or outdated, are left out. Derived.
WITH points AS (
    SELECT
        best,
        first(best) OVER growing AS base,
        lag(best) OVER growing AS previous
    FROM int_bests AS best
    WHERE scope = '' AND is_best_of_round AND NOT is_far_behind AND NOT is_outdated
    WINDOW growing AS (PARTITION BY benchmark, round, accelerator ORDER BY accelerator_count)
    QUALIFY count(*) OVER (PARTITION BY benchmark, round, accelerator) > 1
)

SELECT
    best.benchmark,
    best.round,
    best.round_order,
    best.comparable_series,
    best.accelerator,
    best.accelerator_count,
    base.accelerator_count AS base_count,
    base.time_to_train_minutes / best.time_to_train_minutes AS speedup,
    base.accelerator_minutes / best.accelerator_minutes AS efficiency,
    best.samples_per_second_per_accelerator / base.samples_per_second_per_accelerator AS hardware_efficiency,
    efficiency / hardware_efficiency AS convergence_efficiency,
    previous.accelerator_count AS previous_count,
    previous.accelerator_minutes / best.accelerator_minutes AS efficiency_over_previous,
    best.time_to_train_minutes,
    best.global_batch_size,
    best.samples_to_converge,
    best.precision,
    best.result_id,
    base.result_id AS base_result_id,
    best.organization = base.organization AS is_same_submitter,
    best.is_resubmission OR base.is_resubmission AS has_resubmission
FROM points
