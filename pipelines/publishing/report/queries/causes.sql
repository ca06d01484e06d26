-- Like for like, and best against best where those are other results.
WITH pairs AS (
    SELECT
        row_number() OVER (ORDER BY subject_result_id, baseline_result_id) AS number,
        subject_result_id,
        baseline_result_id
    FROM uplift_evidence
),

public AS (
    SELECT *
    FROM uplift_attribution
    JOIN pairs USING (subject_result_id, baseline_result_id)
    -- A chip's figures could be worked back from its modelled factors.
    ANTI JOIN (FROM accelerators WHERE has_user_figures) ON accelerator IN (subject, baseline)
)

SELECT
    number,
    is_best,
    if(is_best, best_path, path) AS path,
    cause,
    round(if(is_best, best_factor, factor), 6) AS factor,
    round(if(is_best, low_best_factor, low_factor), 2) AS low,
    round(if(is_best, high_best_factor, high_factor), 2) AS high,
    if(is_best, is_best_factor_measured, is_measured) AS is_measured,
    if(is_best, is_best_factor_joint, is_joint) AS is_joint,
    -- The note on power quotes a share of another chip's.
    CASE WHEN cause <> 'power' OR NOT EXISTS (FROM warehouse.accelerators WHERE has_user_figures)
        THEN if(is_best, best_note, note)
    END AS note
FROM public, unnest([false, true]) AS kinds (is_best)
WHERE NOT is_best OR subject_best_result_id <> subject_result_id OR baseline_best_result_id <> baseline_result_id
ORDER BY number, is_best, cause_order
