-- One row per chip that stands for its architecture: the submitted ones with at least 80% of the highest 16-bit peak
-- among them. PCIe cards count only where no module was submitted.
SELECT
    architecture,
    accelerator,
    name,
    vendor
FROM int_architecture_chips
