-- One row per pair and question that it could answer: how two chips compare, or two architectures.
SELECT
    *,
    ['chips', subject, baseline] AS question,
    false AS is_count_half_met
FROM int_pairs
WHERE scope = ''
UNION ALL
SELECT
    *,
    ['architectures', subject_architecture, baseline_architecture] AS question,
    false AS is_count_half_met
FROM int_pairs
WHERE scope = '' AND is_architecture_pair
