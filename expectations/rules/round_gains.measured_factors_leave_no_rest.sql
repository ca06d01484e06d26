-- error: A gain divides two closed-division times of its own series, and measured factors leave no rest.
SELECT
    g.result_id,
    contest,
    gain
FROM round_gains AS g
JOIN results AS later ON later.result_id = g.result_id
JOIN results AS earlier ON earlier.result_id = g.last_result_id
WHERE (later.comparable_series, later.division) IS DISTINCT FROM (g.comparable_series, 'closed')
    OR (earlier.comparable_series, earlier.division) IS DISTINCT FROM (g.comparable_series, 'closed')
    OR abs(gain * later.time_to_train_minutes / earlier.time_to_train_minutes - 1) > 1e-9
    OR list_has_all(['measured', 'unchanged'], [hardware_basis, scale_basis, precision_basis, software_basis])
        AND abs(hardware_factor * scale_factor * precision_factor * software_factor / gain - 1) > 1e-9
