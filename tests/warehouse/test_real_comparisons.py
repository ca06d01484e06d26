"""The real pairs that would mislead, and those that must not be lost."""

import csv
import math

import pytest


def pair(warehouse, subject, baseline, round_name, benchmark):
    [row] = warehouse.rows("uplift", subject, baseline, "--round", round_name, "--benchmark", benchmark)
    return row


@pytest.mark.parametrize(
    ("which", "uplift", "is_headline", "caveat"),
    [
        (("h200", "mi300x", "5.0", "bert"), 22.33, False, "far behind"),
        (("b200", "h100", "5.1", "dlrm_dcnv2"), 2.67, False, "16 against 64"),
        (("b200", "h100", "4.1", "gpt3"), 2.0, True, "near linear"),
        (("gb200", "b200", "5.1", "405b"), 1.52, False, "not a gain of the hardware"),
        (("h100", "l40s", "4.0", "bert"), 8.12, False, "l40s has fp8 but did not use it"),
        (("h100-pcie", "l40s", "4.0", "bert"), 3.76, False, "l40s has fp8 but did not use it"),
        (("gb200", "mi355x", "5.1", "lora"), 1.13, True, "precision differs (fp4 against fp8)"),
    ],
)
def test_known_cases(real_warehouse, which, uplift, is_headline, caveat):
    row = pair(real_warehouse, *which)
    assert (row["uplift"], row["is_headline"]) == (pytest.approx(uplift, abs=0.006), is_headline)
    assert caveat in row["caveats"]


def test_the_reference_pairs_are_rows_of_uplifts(real_warehouse, shared_data):
    rows = real_warehouse.sql("SELECT benchmark, round, subject, baseline, subject_count::VARCHAR, uplift FROM uplifts")
    ours = {row[:5]: row[5] for row in rows}
    with (shared_data / "reference/uplift_pairs.csv").open() as file:
        key = ("benchmark", "round", "subject", "baseline", "count")
        theirs = {tuple(map(row.get, key)): float(row["measured_uplift"]) for row in csv.DictReader(file)}
    assert {key: ours[key] for key in theirs} == pytest.approx(theirs, abs=1e-4)


def test_no_table_divides_across_series(real_warehouse):
    for table, left, right in [
        ("uplifts", "subject_result_id", "baseline_result_id"),
        ("cross_round_uplifts", "subject_result_id", "baseline_result_id"),
        ("software_gains", "result_id", "first_result_id"),
        ("uplift_evidence", "subject_result_id", "baseline_result_id"),
        ("uplift_evidence", "subject_best_result_id", "baseline_best_result_id"),
        ("architecture_growth", "subject_result_id", "baseline_result_id"),
    ]:
        joined = (
            f"{table} AS t JOIN results AS a ON a.result_id = t.{left} JOIN results AS b ON b.result_id = t.{right}"
        )
        assert real_warehouse.sql(f"SELECT bool_and(a.comparable_series = b.comparable_series) FROM {joined}") == [
            (True,)
        ]


def test_hopper_gained_on_gpt3_by_software(real_warehouse):
    where = "benchmark = 'gpt3' AND accelerator = 'h100-sxm' AND round = 'v4.1'"
    gain = (
        f"SELECT first_round, round(gain_over_first, 1) FROM software_gains WHERE {where} AND accelerator_count = 512"
    )
    assert real_warehouse.sql(gain) == [("v3.0", 1.3)]
    counts = f"SELECT min(accelerator_count), max(accelerator_count) FROM scaling_efficiency WHERE {where}"
    assert real_warehouse.sql(counts) == [(256, 11_616)]


def by_benchmark(warehouse, *arguments):
    return {row["benchmark"]: row for row in warehouse.rows("uplift", *arguments)}


def test_b200_is_shown_at_the_count_that_many_entered_with_the_bests_beside_it(real_warehouse):
    lora = by_benchmark(real_warehouse, "b200", "h100")["llama2_70b_lora"]
    assert (lora["round"], lora["subject_count"], lora["has_preview_system"]) == ("v4.1", 8, True)
    figures = [lora["uplift"], lora["best_uplift"], lora["best_uplift_on_8"]]
    assert figures == pytest.approx([27.536 / 12.958, 27.536 / 8.886, 27.536 / 8.886], rel=1e-3)
    assert "3.099" in real_warehouse("uplift", "b200", "h100").out


def test_like_for_like_is_at_a_shared_precision_and_the_option_chooses_it(real_warehouse):
    rows = real_warehouse.rows("uplift", "mi355x", "b200")
    assert [row["uplift"] for row in rows] == pytest.approx([9.710 / 10.185, 93.687 / 99.709], rel=1e-3)
    assert [row["best_uplift"] for row in rows] == pytest.approx([8.886 / 10.185, 84.379 / 99.709], rel=1e-3)
    for typed, precision in (("FP8", "fp8"), ("nvfp4", "fp4")):
        [row] = real_warehouse.rows("uplift", "b300", "b200", "--benchmark", "lora", "--precision", typed)
        assert (row["subject_precision"], row["baseline_precision"]) == (precision, precision)
    assert "both used fp8" in real_warehouse("uplift", "mi355x", "b200", "--precision", "fp4", status=1).err


def test_no_chip_is_rated_above_its_best_benchmark(real_warehouse):
    above = "SELECT chip FROM chip_speeds GROUP BY chip HAVING max(overall_speed) > max(benchmark_speed) + 1e-9"
    assert real_warehouse.sql(above) == []


def test_gb300_meets_h100_across_rounds(real_warehouse):
    large = by_benchmark(real_warehouse, "gb300", "h100")["llama31_405b"]
    assert (large["subject_count"], large["baseline_count"], large["is_cross_round"]) == (512, 512, True)
    assert (large["uplift"], large["is_headline"]) == (pytest.approx(269.122 / 64.605, rel=1e-4), True)
    assert "ACROSS ROUNDS" in real_warehouse("uplift", "gb300", "h100").out
    [on_8] = real_warehouse.rows("uplift", "gb300", "h100", "--count", 8)
    assert (on_8["benchmark"], on_8["is_cross_round"]) == ("llama2_70b_lora", True)


def test_h100_meets_a100_on_whole_servers(real_warehouse):
    sound = [row for row in real_warehouse.rows("uplift", "h100", "a100-sxm-80gb") if row["is_headline"]]
    assert (len(sound), min(row["subject_count"] for row in sound)) == (9, 8)


@pytest.mark.parametrize(
    ("names", "rows_of"),
    [
        (("gb300", "h100"), "best_uplifts WHERE subject = 'gb300' AND baseline = 'h100-sxm'"),
        (
            ("Blackwell", "NVIDIA Hopper"),
            "architecture_uplifts WHERE subject_architecture = 'Blackwell' AND baseline_architecture = 'Hopper'",
        ),
    ],
)
def test_the_command_shows_the_published_choice_and_mirrors_it(real_warehouse, names, rows_of):
    shown, published = real_warehouse.rows("uplift", *names), real_warehouse.rows("sql", f"FROM {rows_of} ORDER BY 1")
    assert shown == [pytest.approx(row) for row in published]
    mirrored = real_warehouse.rows("uplift", *names[::-1])
    assert [1 / row["uplift"] for row in mirrored] == pytest.approx([row["uplift"] for row in shown])


def test_blackwell_against_hopper_as_a_whole(real_warehouse):
    rows = real_warehouse.rows("uplift", "blackwell", "hopper")
    assert {row[side] for row in rows for side in ("subject", "baseline")} == {"b200", "gb200", "h100-sxm", "h200-sxm"}
    overall = math.prod(row["baseline_minutes"] * row["baseline_count"] for row in rows) ** (1 / 9)
    overall /= math.prod(row["subject_minutes"] * row["subject_count"] for row in rows) ** (1 / 9)
    assert [row["overall_uplift"] for row in rows] == pytest.approx([overall] * 9)
    causes = real_warehouse.rows("explain", "blackwell", "hopper")
    assert math.prod(row["overall_factor"] for row in causes if row["benchmark"] == "bert") == pytest.approx(overall)
    for command in ("uplift", "explain"):
        done = real_warehouse(command, "blackwell", "hopper")
        assert f"Overall, Blackwell is {overall:.2f}x as fast as Hopper, chip for chip and like for like" in done.out
        assert "On language models, Blackwell is 2.12x" in done.out
        assert "1.780 2.097 2.595" in " ".join(done.out.split())
        assert "Blackwell Ultra is not counted" in done.err


def test_ratings_agree_with_what_one_round_measures(real_warehouse):
    lora = "FROM chip_speeds WHERE benchmark = 'llama2_70b_lora' AND accelerator IN ('mi355x', 'mi300x')"
    slow, fast = real_warehouse.sql(f"SELECT hardware_speed, benchmark_speed {lora} ORDER BY accelerator")
    assert fast[1] / slow[1] == pytest.approx(2.75, rel=0.01)
    # The hardware's rating also heeds v5.0, and that B300 and B200 beat MI355X at FP8 in v5.1.
    assert fast[0] / slow[0] == pytest.approx(2.75, rel=0.04)
    rated = dict(real_warehouse.sql("SELECT accelerator, hardware_speed FROM chip_speeds WHERE benchmark LIKE '%lora'"))
    assert rated["b300"] > rated["b200"] > rated["mi355x"]
    assert real_warehouse.sql("FROM quality_checks WHERE table_name = 'generations' AND NOT passed") == []


def test_a_chart_of_overall_speed_orders_recent_chips_as_their_shared_benchmarks_do(real_warehouse):
    upsets = """
        WITH charted AS (SELECT *, avg({}) OVER (PARTITION BY chip) AS bar FROM chip_speeds WHERE release_year >= 2022)
        SELECT a.chip, b.chip FROM charted AS a JOIN charted AS b USING (comparable_series)
        WHERE a.bar < b.bar GROUP BY ALL HAVING min(a.benchmark_speed / b.benchmark_speed) > 1.05
    """
    assert real_warehouse.sql(upsets.format("overall_speed")) == []
    assert ("B200", "Instinct MI355X") in real_warehouse.sql(upsets.format("benchmark_speed"))


def test_no_headline_group_lacks_its_smallest_count(real_warehouse):
    groups = "SELECT 1 FROM uplifts WHERE is_headline GROUP BY benchmark, round, subject, baseline"
    assert real_warehouse.sql(f"{groups} HAVING count(*) FILTER (is_smallest_count) <> 1") == []
