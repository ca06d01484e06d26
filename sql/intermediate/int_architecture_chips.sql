-- One row per chip that stands for its architecture: the submitted ones with at least 80% of the highest 16-bit peak
-- among them. PCIe cards count only where no module was submitted.
WITH submitted AS (
    SELECT
        architecture,
        accelerator,
        name,
        vendor,
        bf16_tflops,
        scale_up_topology IS NOT DISTINCT FROM 'pcie' AS is_card
    FROM int_accelerators
    WHERE architecture IS NOT NULL AND accelerator IN (SELECT accelerator FROM int_bests)
    QUALIFY is_card = bool_and(is_card) OVER (PARTITION BY architecture)
)

SELECT
    architecture,
    accelerator,
    name,
    vendor
FROM submitted
QUALIFY coalesce(bf16_tflops, 0) >= 0.8 * max(coalesce(bf16_tflops, 0)) OVER (PARTITION BY architecture)
