-- The user's figures could be worked back from a modelled factor, so such a gain is left unsplit.
WITH judged AS (
    SELECT
        *,
        'modelled' IN (hardware_basis, scale_basis, precision_basis, software_basis) AND EXISTS (
            FROM results
            JOIN accelerators USING (accelerator)
            WHERE has_user_figures AND results.result_id IN (gains.result_id, gains.last_result_id)
        ) AS is_private
    FROM warehouse.round_gains AS gains
)

SELECT * REPLACE (
    if(is_private AND hardware_basis <> 'unchanged', 'unknown', hardware_basis) AS hardware_basis,
    if(is_private AND scale_basis <> 'unchanged', 'unknown', scale_basis) AS scale_basis,
    if(is_private AND precision_basis <> 'unchanged', 'unknown', precision_basis) AS precision_basis,
    if(is_private AND software_basis <> 'unchanged', 'unknown', software_basis) AS software_basis,
    if(is_private, 1, hardware_factor) AS hardware_factor,
    if(is_private, 1, scale_factor) AS scale_factor,
    if(is_private, 1, precision_factor) AS precision_factor,
    if(is_private, 1, software_factor) AS software_factor,
    if(is_private, gain, unexplained_factor) AS unexplained_factor
)
FROM judged
