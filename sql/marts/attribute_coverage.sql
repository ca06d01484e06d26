-- One row per round and attribute: for how many of the results or systems it is known.
WITH entries AS (
    SELECT
        round,
        'results' AS counted_in,
        precision IS NOT NULL AS precision,
        parallelism_evidence IS NOT NULL AS parallelism,
        micro_batch_size IS NOT NULL AS micro_batch_size,
        config_url IS NOT NULL AS config_url,
        training_minutes IS NOT NULL AS phases,
        samples_to_converge IS NOT NULL AS samples_to_converge,
        public_id IS NOT NULL AS public_id
    FROM results
    LEFT JOIN result_phases USING (result_id)
    UNION ALL BY NAME
    SELECT
        round,
        'systems' AS counted_in,
        cooling IS NOT NULL AS cooling,
        accelerator_power_w IS NOT NULL AS accelerator_power_w,
        framework_release IS NOT NULL AS framework_release
    FROM systems
    UNION ALL BY NAME
    SELECT
        round,
        'multi-node systems' AS counted_in,
        fabric IS NOT NULL AS fabric,
        fabric_gbit_s IS NOT NULL AS fabric_gbit_s
    FROM systems
    WHERE node_count > 1
),

-- Another kind's attributes are null, and UNPIVOT drops them.
known AS (FROM entries UNPIVOT (is_known FOR attribute IN (COLUMNS(* EXCLUDE (round, counted_in)))))

SELECT
    round,
    attribute,
    counted_in,
    count(*) FILTER (is_known) AS known_count,
    count(*) AS total_count,
    known_count / total_count AS known_share
FROM known
GROUP BY round, attribute, counted_in
