-- One row per benchmark, round, chip, count and scope: the best comparable result (is_best_of_round).
-- The scope is one organization, or '' for all of them, which also has the best at each other known precision.
WITH comparable AS (
    SELECT
        p.*,
        framework,
        vendor,
        coalesce(architecture, p.accelerator) AS kin,
        workload,
        coalesce(resubmission_of, result_id) AS runs_id,
        if(assumed_precision = lowest_possible_precision, assumed_precision, NULL) AS known_precision
    FROM int_performance AS p
    JOIN int_results USING (result_id)
    JOIN int_accelerators ON int_accelerators.accelerator = p.accelerator
    JOIN raw_benchmarks ON raw_benchmarks.benchmark = p.benchmark
    WHERE is_comparable
),

submitters_best AS (
    SELECT *
    FROM comparable, unnest(['any', known_precision]) AS contests (contest)
    WHERE contest IS NOT NULL
    QUALIFY row_number() OVER (
        PARTITION BY benchmark, round, accelerator, accelerator_count, contest, organization
        ORDER BY time_to_train_minutes, result_id
    ) = 1
),

-- Runs that several organizations of a round entered are one measurement.
spread AS (
    SELECT
        benchmark,
        round,
        accelerator,
        accelerator_count,
        contest,
        median(time_to_train_minutes) AS median_minutes,
        count(*) AS submitter_count
    FROM (
        SELECT DISTINCT ON (benchmark, round, accelerator, accelerator_count, contest, runs_id) *
        FROM submitters_best
        ORDER BY time_to_train_minutes
    )
    GROUP BY ALL
),

of_all AS (
    FROM submitters_best
    JOIN spread USING (benchmark, round, accelerator, accelerator_count, contest)
    QUALIFY row_number() OVER (
        PARTITION BY benchmark, round, accelerator, accelerator_count, contest
        ORDER BY time_to_train_minutes, is_resubmission, result_id
    ) = 1
),

bests AS (
    SELECT
        organization AS scope,
        *,
        time_to_train_minutes AS median_minutes,
        1 AS submitter_count
    FROM submitters_best
    WHERE contest = 'any'
    UNION ALL BY NAME
    SELECT
        '' AS scope,
        *
    FROM of_all
),

-- Once a chip's keenest submitters move on, a round's best can fall well short of its record.
dated AS (
    SELECT
        *,
        contest = 'any' AS is_best_of_round,
        min(time_to_train_minutes) OVER so_far AS record_minutes,
        arg_min(round, (time_to_train_minutes, round_order)) OVER so_far AS record_round,
        time_to_train_minutes > 1.15 * record_minutes AS is_outdated,
        sum(if(is_best_of_round AND NOT is_resubmission, submitter_count, 0))
            OVER (PARTITION BY scope, comparable_series, kin, accelerator_count) AS entry_count,
        row_number() OVER (
            PARTITION BY scope, comparable_series, accelerator, accelerator_count
            ORDER BY NOT is_best_of_round, time_to_train_minutes, is_resubmission, round_order
        ) = 1 AS is_best_ever
    FROM bests
    WINDOW so_far AS (PARTITION BY scope, comparable_series, accelerator, accelerator_count, contest ORDER BY round_order)
)

FROM dated
QUALIFY row_number() OVER (PARTITION BY scope, result_id ORDER BY NOT is_best_of_round) = 1
