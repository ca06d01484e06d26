-- One row per series, chip and count: the best closed-division time of any round, in whichever precision.
SELECT
    benchmark,
    comparable_series,
    accelerator,
    accelerator_count,
    time_to_train_minutes,
    accelerator_minutes,
    result_id,
    round,
    submitter,
    organization,
    availability,
    precision,
    median_minutes,
    submitter_count,
    is_far_behind
FROM int_bests
WHERE scope = '' AND is_best_ever
