-- One row per odd file or folder in the inputs. Nothing is left out of the warehouse without a row here.
SELECT
    source,
    path,
    kind,
    severity,
    message,
    result_id
FROM (
    FROM raw_submission_findings
    UNION ALL FROM raw_spec_findings
    UNION ALL FROM raw_official_findings
    UNION ALL FROM raw_claim_findings
)
UNION ALL
SELECT
    'claims.csv' AS source,
    'claims.csv' AS path,
    'user_claim_not_checked' AS kind,
    'warning' AS severity,
    claim_id || ': ' || regexp_replace(evidence, '^Not checked\. ', '') AS message,
    NULL AS result_id
FROM claims
WHERE is_user_defined AND verdict = 'unknown' AND starts_with(evidence, 'Not checked. ')
