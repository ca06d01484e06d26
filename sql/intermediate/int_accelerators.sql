-- One row per chip, with its chosen figures.
WITH figures AS (
    SELECT
        accelerator,
        max(value) FILTER (field = 'fp64_tflops') AS fp64_tflops,
        max(value) FILTER (field = 'tf32_tflops') AS tf32_tflops,
        max(value) FILTER (field = 'bf16_tflops') AS bf16_tflops,
        max(value) FILTER (field = 'fp8_tflops') AS fp8_tflops,
        max(value) FILTER (field = 'int8_tops') AS int8_tops,
        max(value) FILTER (field = 'fp6_tflops') AS fp6_tflops,
        max(value) FILTER (field = 'fp4_tflops') AS fp4_tflops,
        max(value) FILTER (field = 'memory_gb') AS memory_gb,
        max(value) FILTER (field = 'memory_bandwidth_gb_s') AS memory_bandwidth_gb_s,
        max(value) FILTER (field = 'scale_up_bandwidth_gb_s') AS scale_up_bandwidth_gb_s,
        max(value) FILTER (field = 'scale_up_domain') AS scale_up_domain,
        max(value) FILTER (field = 'pcie_bandwidth_gb_s') AS pcie_bandwidth_gb_s,
        max(value) FILTER (field = 'network_gbit_s') AS network_gbit_s,
        max(value) FILTER (field = 'tdp_w') AS tdp_w,
        max(value) FILTER (field = 'system_power_w') AS system_power_w,
        bool_or(basis = 'user') AS has_user_figures
    FROM int_spec_figures
    WHERE is_chosen
    GROUP BY accelerator
)

SELECT
    accelerator,
    name,
    vendor,
    architecture,
    release_year,
    fp64_tflops,
    tf32_tflops,
    bf16_tflops,
    fp8_tflops,
    int8_tops,
    fp6_tflops,
    fp4_tflops,
    memory_gb,
    memory_bandwidth_gb_s,
    is_memory_on_chip,
    scale_up_topology,
    scale_up_bandwidth_gb_s,
    scale_up_domain,
    is_bridge_optional,
    coalesce(
        figures.pcie_bandwidth_gb_s,
        CASE WHEN scale_up_topology = 'pcie' AND NOT is_bridge_optional THEN scale_up_bandwidth_gb_s END
    ) AS pcie_bandwidth_gb_s,
    if(is_bridge_optional, figures.pcie_bandwidth_gb_s, scale_up_bandwidth_gb_s) AS server_bandwidth_gb_s,
    network_gbit_s,
    tdp_w,
    system_power_w,
    is_user_defined,
    coalesce(figures.has_user_figures, false) AS has_user_figures,
    note
FROM raw_accelerators
LEFT JOIN figures USING (accelerator)
