-- One row per figure and source, with the choice among the sources.
WITH precedence (source_kind, place, basis) AS (
    VALUES
        ('user', 1, 'user'),
        ('datasheet', 2, 'parsed'),
        ('whitepaper', 3, 'parsed'),
        ('system_sheet', 4, 'parsed'),
        ('vendor_document', 5, 'transcribed'),
        ('third_party', 6, 'secondary'),
        ('epoch', 7, 'secondary')
)

SELECT
    figures.*,
    unit,
    basis,
    NOT is_cross_check
        AND row_number() OVER (PARTITION BY accelerator, field ORDER BY is_cross_check, place, source) = 1
        AS is_chosen
FROM raw_spec_figures AS figures
LEFT JOIN precedence USING (source_kind)
LEFT JOIN raw_spec_fields USING (field)
