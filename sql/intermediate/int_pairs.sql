-- One row per pairing: its uplift, whether it may be quoted, and its caveats in words, and the two chips' bests so far.
-- Every table that pairs chips selects from this one.
WITH described AS (
    SELECT
        p.scope,
        is_cross_round,
        is_nearest_across_rounds,
        p.is_best_of_round,
        s.benchmark,
        s.workload,
        if(s.round_order > b.round_order, s.round, b.round) AS round,
        greatest(s.round_order, b.round_order) AS round_order,
        p.comparable_series,
        subject,
        baseline,
        b.accelerator_minutes / s.accelerator_minutes AS uplift,
        b.median_minutes * b.accelerator_count / (s.median_minutes * s.accelerator_count) AS median_uplift,
        if(is_same_count, 'same_count', 'nearest_counts') AS basis,
        NOT has_far_behind_result AND NOT has_outdated_result AND NOT has_unused_format
            AND (is_same_count OR is_scaling_near_linear AND precision_match IN ('same', 'assumed_same')) AS is_headline,
        if(is_cross_round, NULL, rank() OVER (
            PARTITION BY p.scope, p.comparable_series, is_cross_round, p.is_best_of_round, s.round, subject, baseline
            ORDER BY is_headline DESC, least(s.accelerator_count, b.accelerator_count)
        ) = 1) AS is_smallest_count,
        -- No term depends on which chip is the subject, so a pair and its mirror image have one place.
        dense_rank() OVER (
            PARTITION BY s.benchmark
            ORDER BY
                is_headline DESC,
                has_far_behind_result,
                is_cross_round,
                NOT is_same_count,
                precision_match IN ('differs', 'may_differ'),
                -- At a count that few entered, a result says more of its submitter than of its chip.
                least(s.entry_count, b.entry_count) DESC,
                greatest(s.time_to_train_minutes / s.record_minutes, b.time_to_train_minutes / b.record_minutes) > 1.05,
                abs(s.round_order - b.round_order),
                s.round_order + b.round_order DESC,
                s.run_round <> b.run_round,
                abs(log2(s.accelerator_count * b.accelerator_count / 64)),
                s.accelerator_count + b.accelerator_count DESC,
                NOT p.is_best_of_round,
                least(subject_result_id, baseline_result_id), greatest(subject_result_id, baseline_result_id)
        ) AS evidence_order,
        precision_match,
        CASE WHEN precision_match IN ('same', 'assumed_same') THEN s.assumed_precision END AS shared_precision,
        has_preview_system,
        has_far_behind_result,
        has_outdated_result,
        has_unused_format,
        has_resubmission,
        is_scaling_near_linear,
        nullif(concat_ws('; ',
            list_transform([s, b], lambda side: CASE
                WHEN side.is_outdated
                    THEN format('{} took only {:.2f} minutes in {}', side.accelerator, side.record_minutes, side.record_round)
                WHEN side.is_far_behind THEN format('the {} result is far behind what the chip can do', side.accelerator)
            END).list_aggregate('string_agg', '; '),
            format_left_unused,
            CASE WHEN s.run_round <> b.run_round THEN format(
                'runs of different rounds ({} against {}), so software gains are mixed in', s.run_round, b.run_round
            ) END,
            CASE WHEN precision_match IN ('differs', 'may_differ') THEN format(
                'precision {} ({} against {}), so not a gain of the hardware alone',
                replace(precision_match, '_', ' '), coalesce(s.precision, 'unknown'), coalesce(b.precision, 'unknown')
            ) END,
            CASE WHEN NOT is_same_count THEN format(
                '{} against {} chips, scaling {}', s.accelerator_count, b.accelerator_count,
                if(is_scaling_near_linear, 'near linear', 'not shown to be linear')
            ) END,
            CASE WHEN has_preview_system THEN 'preview system' END,
            CASE WHEN has_resubmission THEN 'resubmitted logs' END
        ), '') AS caveats,
        s.accelerator_count AS subject_count,
        subject_result_id,
        s.time_to_train_minutes AS subject_minutes,
        s.submitter AS subject_submitter,
        s.organization AS subject_organization,
        s.framework AS subject_framework,
        s.availability AS subject_availability,
        s.precision AS subject_precision,
        s.median_minutes AS subject_median_minutes,
        s.submitter_count AS subject_submitter_count,
        b.accelerator_count AS baseline_count,
        baseline_result_id,
        b.time_to_train_minutes AS baseline_minutes,
        b.submitter AS baseline_submitter,
        b.organization AS baseline_organization,
        b.framework AS baseline_framework,
        b.availability AS baseline_availability,
        b.precision AS baseline_precision,
        b.median_minutes AS baseline_median_minutes,
        b.submitter_count AS baseline_submitter_count,
        s.round AS subject_round,
        b.round AS baseline_round,
        s.run_round AS subject_run_round,
        b.run_round AS baseline_run_round,
        CASE
            WHEN NOT (s_best.is_far_behind OR b_best.is_far_behind OR has_unused_format) AND (is_same_count OR is_headline)
                THEN b_best.accelerator_minutes / s_best.accelerator_minutes
        END AS best_uplift,
        max(best_uplift) FILTER (subject_count = 8 AND baseline_count = 8) OVER (
            PARTITION BY p.scope, p.comparable_series, subject, baseline
        ) AS best_uplift_on_8,
        s_best.result_id AS subject_best_result_id,
        s_best.time_to_train_minutes AS subject_best_minutes,
        s_best.round AS subject_best_round,
        s_best.precision AS subject_best_precision,
        b_best.result_id AS baseline_best_result_id,
        b_best.time_to_train_minutes AS baseline_best_minutes,
        b_best.round AS baseline_best_round,
        b_best.precision AS baseline_best_precision,
        s_chip.architecture AS subject_architecture,
        b_chip.architecture AS baseline_architecture
    FROM int_pairing_flags AS p
    JOIN int_bests AS s_best
        ON s_best.is_best_ever AND s_best.scope = p.scope AND s_best.comparable_series = p.comparable_series
        AND s_best.accelerator = subject AND s_best.accelerator_count = s.accelerator_count
    JOIN int_bests AS b_best
        ON b_best.is_best_ever AND b_best.scope = p.scope AND b_best.comparable_series = p.comparable_series
        AND b_best.accelerator = baseline AND b_best.accelerator_count = b.accelerator_count
    LEFT JOIN int_architecture_chips AS s_chip ON s_chip.accelerator = subject
    LEFT JOIN int_architecture_chips AS b_chip ON b_chip.accelerator = baseline
)

SELECT
    *,
    coalesce(subject_architecture <> baseline_architecture, false) AND row_number() OVER (
        PARTITION BY
            scope, comparable_series, subject_architecture, baseline_architecture,
            subject_round, baseline_round, subject_count, baseline_count, shared_precision
        ORDER BY is_headline DESC, subject_minutes * baseline_minutes, evidence_order
    ) = 1 AS is_architecture_pair,
    bool_and(is_cross_round) OVER (PARTITION BY scope, comparable_series, subject, baseline) AS has_never_met
FROM described
