-- Every choice of sides, round and count that leaves a pair. A null leaves the choice open.
SELECT DISTINCT
    sides,
    rounds.round,
    NULL::VARCHAR AS benchmark,
    counts.count,
    NULL::VARCHAR AS precision
FROM ({pairs}) AS pairs,
    unnest([NULL, if(is_cross_round, NULL, pairs.round)]) AS rounds (round),
    unnest([NULL, subject_count, baseline_count]) AS counts (count)
