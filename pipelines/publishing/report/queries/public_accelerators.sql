-- The chips that have results, without what the user's specs.csv says of them.
WITH overridden AS (
    SELECT
        accelerator,
        list(field) AS fields
    FROM accelerator_specs
    WHERE basis = 'user'
    GROUP BY accelerator
),

submitted AS (
    SELECT
        accelerator,
        min(submitted_accelerator) AS name
    FROM systems
    GROUP BY accelerator
)

SELECT
    accelerator,
    coalesce(catalog_chips.name, submitted.name) AS name,
    catalog_chips.vendor,
    catalog_chips.architecture,
    catalog_chips.release_year,
    if(list_contains(fields, 'bf16_tflops'), NULL, bf16_tflops) AS bf16_tflops,
    if(list_contains(fields, 'memory_bandwidth_gb_s') OR is_memory_on_chip, NULL, memory_bandwidth_gb_s)
        AS memory_bandwidth_gb_s,
    if(list_has_any(fields, ['scale_up_bandwidth_gb_s', 'pcie_bandwidth_gb_s']), NULL, server_bandwidth_gb_s)
        AS server_bandwidth_gb_s,
    has_user_figures
        OR (own.vendor, own.architecture, own.release_year)
        IS DISTINCT FROM (catalog_chips.vendor, catalog_chips.architecture, catalog_chips.release_year)
        AS has_user_figures,
    is_user_defined
FROM warehouse.accelerators AS own
JOIN submitted USING (accelerator)
LEFT JOIN catalog_chips USING (accelerator)
LEFT JOIN overridden USING (accelerator)
