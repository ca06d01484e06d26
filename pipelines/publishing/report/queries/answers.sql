SELECT
    question.sides,
    question.round,
    question.count,
    list(number ORDER BY benchmark) AS pairs,
    any_value(overall_uplift) FILTER (has_overall) AS overall,
    any_value(overall_best_uplift) FILTER (has_overall) AS overall_best,
    any_value(language_model_uplift) FILTER (has_overall) AS on_language_models
FROM (
    SELECT
        *,
        overall_benchmark_count > 1 AND question.sides[1] <> 'chips' AS has_overall
    FROM ({answers})
)
GROUP BY ALL
ORDER BY ALL NULLS FIRST
