SELECT
    made_by,
    statement,
    claimed,
    found,
    unit,
    verdict,
    is_supported,
    evidence
FROM claims
WHERE NOT is_user_defined
    -- A bundled claim's check may have read the user's figures.
    AND evidence NOT LIKE '%the user''s own%'
    AND NOT (
        (regexp_matches(coalesce(check_query, ''), '\b(accelerators|accelerator_specs|platforms)\b') OR verdict = 'modelled')
        AND EXISTS (FROM sources WHERE source = 'specs.csv')
    )
ORDER BY claim_id
