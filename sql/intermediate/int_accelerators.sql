-- One row per chip, with its chosen figures.
WITH chosen AS (
    SELECT
        accelerator,
        field,
        value,
        bool_or(basis = 'user') OVER (PARTITION BY accelerator) AS has_user_figures
    FROM int_spec_figures
    WHERE is_chosen
),

figures AS (
    FROM chosen PIVOT (max(value) FOR field IN (
        fp64_tflops, tf32_tflops, bf16_tflops, fp8_tflops, int8_tops, fp6_tflops, fp4_tflops,
        memory_gb, memory_bandwidth_gb_s, tdp_w, system_power_w,
        scale_up_bandwidth_gb_s, scale_up_domain, pcie_bandwidth_gb_s, network_gbit_s
    ))
)

SELECT
    * EXCLUDE (pcie_bandwidth_gb_s, has_user_figures),
    coalesce(
        figures.pcie_bandwidth_gb_s,
        CASE WHEN scale_up_topology = 'pcie' AND NOT is_bridge_optional THEN scale_up_bandwidth_gb_s END
    ) AS pcie_bandwidth_gb_s,
    if(is_bridge_optional, figures.pcie_bandwidth_gb_s, scale_up_bandwidth_gb_s) AS server_bandwidth_gb_s,
    coalesce(figures.has_user_figures, false) AS has_user_figures
FROM raw_accelerators
LEFT JOIN figures USING (accelerator)
