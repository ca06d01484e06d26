-- One row per benchmark, round, chip, count and scope: the best comparable result.
-- The scope is one organization, or '' for all of them.
WITH submitters_best AS (
    SELECT
        p.*,
        framework,
        vendor
    FROM int_performance AS p
    JOIN int_results USING (result_id)
    JOIN int_accelerators ON int_accelerators.accelerator = p.accelerator
    WHERE is_comparable AND p.benchmark IN (SELECT benchmark FROM raw_benchmarks)
    QUALIFY row_number() OVER (
        PARTITION BY p.benchmark, p.round, p.accelerator, p.accelerator_count, p.organization
        ORDER BY p.time_to_train_minutes, result_id
    ) = 1
),

-- Runs that several organizations of a round entered are one measurement.
spread AS (
    SELECT
        benchmark,
        round,
        accelerator,
        accelerator_count,
        median(minutes) AS median_minutes,
        count(*) AS submitter_count
    FROM (
        SELECT
            s.benchmark,
            s.round,
            s.accelerator,
            s.accelerator_count,
            min(s.time_to_train_minutes) AS minutes
        FROM submitters_best AS s
        JOIN int_results USING (result_id)
        GROUP BY s.benchmark, s.round, s.accelerator, s.accelerator_count, coalesce(resubmission_of, result_id)
    )
    GROUP BY ALL
),

bests AS (
    SELECT
        organization AS scope,
        *,
        time_to_train_minutes AS median_minutes,
        1 AS submitter_count
    FROM submitters_best
    UNION ALL BY NAME
    SELECT
        '' AS scope,
        *
    FROM submitters_best
    JOIN spread USING (benchmark, round, accelerator, accelerator_count)
    QUALIFY row_number() OVER (
        PARTITION BY benchmark, round, accelerator, accelerator_count
        ORDER BY time_to_train_minutes, is_resubmission, result_id
    ) = 1
)

-- Once a chip's keenest submitters move on, a round's best can fall well short of its record.
SELECT
    *,
    min(time_to_train_minutes) OVER so_far AS record_minutes,
    arg_min(round, (time_to_train_minutes, round_order)) OVER so_far AS record_round,
    time_to_train_minutes > 1.15 * record_minutes AS is_outdated,
    row_number() OVER (
        PARTITION BY scope, comparable_series, accelerator, accelerator_count
        ORDER BY time_to_train_minutes, is_resubmission, round_order
    ) = 1 AS is_best_ever
FROM bests
WINDOW so_far AS (PARTITION BY scope, comparable_series, accelerator, accelerator_count ORDER BY round_order)
