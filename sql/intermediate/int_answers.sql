-- One row per question and benchmark: the pair that is its best evidence, and the mean over the quotable ones.
-- The commands and the report run this same query on questions of their own.
WITH chosen AS (
    FROM int_questions
    QUALIFY row_number() OVER (
        PARTITION BY question, benchmark
        ORDER BY NOT is_headline, is_count_half_met, evidence_order
    ) = 1
)

SELECT
    * EXCLUDE (is_count_half_met),
    exp(avg(ln(uplift) ORDER BY benchmark) FILTER (is_headline) OVER asked) AS overall_uplift,
    count(*) FILTER (is_headline) OVER asked AS overall_benchmark_count,
    exp(avg(ln(best_uplift) ORDER BY benchmark) FILTER (is_headline) OVER asked) AS overall_best_uplift,
    exp(avg(ln(uplift) ORDER BY benchmark) FILTER (is_headline AND workload LIKE 'llm%') OVER asked)
        AS language_model_uplift,
    exp(avg(ln(best_uplift) ORDER BY benchmark) FILTER (is_headline AND workload LIKE 'llm%') OVER asked)
        AS language_model_best_uplift
FROM chosen
WINDOW asked AS (PARTITION BY question)
