SELECT
    question.sides,
    question.round,
    question.count,
    list(number ORDER BY benchmark) AS pairs,
    any_value(overall_uplift) FILTER (overall_benchmark_count > 1 AND question.sides[1] <> 'chips') AS overall
FROM ({answers})
GROUP BY ALL
ORDER BY ALL NULLS FIRST
