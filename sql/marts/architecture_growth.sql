-- One row per two architectures, series and round in which either entered it: best against best up to that round, at
-- a count that stays the same. Gains of precision and software are included. Derived, and not verified by MLCommons.
WITH entries AS (
    SELECT
        architecture,
        benchmark,
        comparable_series,
        round,
        round_order,
        accelerator,
        accelerator_count,
        result_id,
        time_to_train_minutes AS minutes
    FROM int_bests
    JOIN architecture_chips USING (accelerator)
    WHERE scope = '' AND is_best_of_round AND NOT is_far_behind
),

-- Of the counts that both had run first, the one nearest to a server's eight.
counts AS (
    SELECT
        comparable_series,
        s.architecture AS subject_architecture,
        b.architecture AS baseline_architecture,
        accelerator_count
    FROM entries AS s
    JOIN entries AS b USING (comparable_series, accelerator_count)
    WHERE s.architecture <> b.architecture
    QUALIFY row_number() OVER (
        PARTITION BY comparable_series, s.architecture, b.architecture
        ORDER BY greatest(s.round_order, b.round_order), abs(log2(accelerator_count / 8)), accelerator_count DESC
    ) = 1
),

moments AS (
    SELECT DISTINCT
        counts.*,
        benchmark,
        round,
        round_order
    FROM counts
    JOIN entries USING (comparable_series, accelerator_count)
    WHERE architecture IN (subject_architecture, baseline_architecture)
),

bests AS (
    SELECT
        moments.*,
        arg_min(e, (minutes, e.round_order, result_id)) FILTER (architecture = subject_architecture) AS s,
        arg_min(e, (minutes, e.round_order, result_id)) FILTER (architecture = baseline_architecture) AS b
    FROM moments
    JOIN entries AS e USING (comparable_series, accelerator_count)
    WHERE e.round_order <= moments.round_order
    GROUP BY ALL
),

gains AS (
    SELECT
        subject_architecture,
        baseline_architecture,
        benchmark,
        comparable_series,
        round,
        round_order,
        accelerator_count,
        b.minutes / s.minutes AS best_uplift,
        best_uplift / lag(best_uplift) OVER (
            PARTITION BY subject_architecture, baseline_architecture, comparable_series ORDER BY round_order
        ) AS growth,
        s.accelerator AS subject,
        s.result_id AS subject_result_id,
        b.accelerator AS baseline,
        b.result_id AS baseline_result_id
    FROM bests
    WHERE s IS NOT NULL AND b IS NOT NULL
)

SELECT
    *,
    exp(avg(ln(growth)) OVER (PARTITION BY subject_architecture, baseline_architecture, round)) AS overall_growth
FROM gains
