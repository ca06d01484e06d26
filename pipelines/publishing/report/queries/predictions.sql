SELECT
    result_id,
    round(predicted_minutes, 3) AS minutes
FROM model_predictions
WHERE is_fitted AND predicted_minutes IS NOT NULL
    AND accelerator NOT IN (SELECT accelerator FROM accelerators WHERE has_user_figures)
ORDER BY measured_minutes, result_id
