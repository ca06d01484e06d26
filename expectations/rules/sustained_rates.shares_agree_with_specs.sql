-- warning: A rate over its share of the peak is that chip's peak, within 3%. A sparse peak or a wrong unit breaks this.
SELECT
    rate_id,
    accelerator,
    measure,
    value / share_of_peak AS implied_peak,
    CASE
        WHEN measure = 'memory' THEN memory_bandwidth_gb_s
        WHEN reach = 'scale_up' THEN server_bandwidth_gb_s / 2
        WHEN precision = 'fp8' THEN fp8_tflops
        WHEN precision = 'fp4' THEN fp4_tflops
        WHEN precision IS NOT NULL THEN bf16_tflops
    END AS peak
FROM sustained_rates
JOIN accelerators USING (accelerator)
WHERE NOT has_user_figures AND abs(implied_peak / peak - 1) > 0.03
