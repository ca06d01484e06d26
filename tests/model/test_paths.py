"""Uplifts explained by way of other results, on the real rounds."""

import math

import pytest


def explained(warehouse, subject, baseline, benchmark, *options):
    rows = warehouse.rows("explain", subject, baseline, "--benchmark", benchmark, *options)
    return {row["cause"]: row for row in rows}


def test_b200s_best_is_its_first_meeting_times_two_measured_steps(real_warehouse):
    done = real_warehouse("explain", "b200", "h100", "--benchmark", "lora")
    assert "3.10 today = 2.13 when they met (v4.1, FP8, 8 chips) x 1.33 software x 1.09 FP4" in done.out
    causes = explained(real_warehouse, "b200", "h100", "lora")
    for cause, ratio in {"software": 12.958 / 9.710, "precision": 9.710 / 8.886}.items():
        row = causes[cause]
        assert (row["factor"], row["is_best_factor_measured"]) == (1, True)
        assert row["best_factor"] == pytest.approx(ratio, rel=1e-3)
        assert "v5.1/Lenovo/SR680aV3-8xB200_SXM_180GB/llama2_70b_lora" in row["best_note"]
    assert math.prod(row["best_factor"] for row in causes.values()) == pytest.approx(27.536 / 8.886, rel=1e-3)


def test_blackwells_later_software_is_measured_and_hoppers_slower_entry_is_no_gain(real_warehouse):
    software = explained(real_warehouse, "blackwell", "hopper", "lora")["software"]
    assert (software["factor"], software["is_measured"]) == (pytest.approx(12.958 / 9.710, rel=1e-3), True)
    assert "h200-sxm gained nothing" in software["note"]


def test_a_chip_that_ran_fp4_alone_borrows_its_siblings_gain(real_warehouse):
    precision = explained(real_warehouse, "gb200", "mi355x", "llama31_8b")["precision"]
    assert (precision["factor"], precision["is_measured"]) == (pytest.approx(93.687 / 84.379, rel=1e-3), False)
    assert precision["note"].startswith("borrowed: b200")


def test_mi300x_loses_to_h200_by_the_compute_that_it_sustains(real_warehouse):
    causes = explained(real_warehouse, "mi300x", "h200", "lora")
    assert causes["compute"]["high_factor"] < 1
    assert causes["unexplained"]["factor"] > 0.85
    assert "668 sustained of 1,307" in explained(real_warehouse, "mi300x", "a100-sxm-80gb", "bert")["compute"]["note"]


def test_every_best_pair_multiplies_out_and_mirrors_its_opposite(real_warehouse):
    assert real_warehouse.sql("""
        SELECT max(abs(product / best_uplift - 1)) < 1e-9 FROM (
            SELECT best_uplift, product(best_factor) AS product FROM uplift_attribution
            GROUP BY subject_result_id, baseline_result_id, best_uplift
        )
    """) == [(True,)]
    assert real_warehouse.sql("""
        SELECT max(abs(a.factor * b.factor - 1)) < 1e-9, max(abs(a.best_factor * b.best_factor - 1)) < 1e-9
        FROM uplift_attribution AS a JOIN uplift_attribution AS b
            ON (a.subject_result_id, a.baseline_result_id) = (b.baseline_result_id, b.subject_result_id)
            AND a.cause = b.cause
    """) == [(True, True)]


def test_a_measured_step_of_software_is_the_gain_that_software_gains_shows(real_warehouse):
    [(count, largest_gap)] = real_warehouse.sql(r"""
        WITH steps AS (
            SELECT DISTINCT unnest(regexp_extract_all(note, 'gained [\d.]+ from \S+ to \S+ \(\S+ to \S+\)')) AS step
            FROM uplift_attribution WHERE cause = 'software' AND is_measured
        )
        SELECT count(*), max(abs(split_part(step, ' ', 2)::DOUBLE - gain_over_first))
        FROM steps JOIN software_gains ON ends_with(step, format('({} to {})', first_result_id, result_id))
    """)
    assert count > 30
    assert largest_gap <= 0.005


def test_software_that_nobody_measured_is_never_a_loss_to_the_later_result(real_warehouse):
    assert real_warehouse.sql("""
        SELECT min(factor), max(factor) > 1.2, bool_or(is_measured) FROM uplift_attribution AS a
        JOIN uplift_evidence USING (subject_result_id, baseline_result_id)
        WHERE cause = 'software' AND path IS NULL AND subject_run_round > baseline_run_round
    """) == [(1, True, False)]


def test_a_round_and_a_count_find_one_pair(real_warehouse):
    assert not real_warehouse.sql("""
        SELECT 1 FROM uplift_attribution WHERE round IS NOT NULL
        GROUP BY round, benchmark, subject, baseline, subject_count, cause HAVING count(*) > 1
    """)
