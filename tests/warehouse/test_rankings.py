"""The marts that rank submitters and follow their gains, on a few rows whose answers are worked out independently."""

import statistics

import pytest

from pillars.base.catalog.rules import benchmarks
from tests.warehouse.rows import result, same_runs


def test_best_results_and_submitter_rankings(mart):
    results = [result("old", 8, 33, "v4.0"), result("old", 8, 33), result("old", 8, 30, submitter="B")]
    assert mart("best_results", "time_to_train_minutes round submitter median_minutes submitter_count", results) == [
        (30, "v4.1", "B", 31.5, 2)
    ]
    assert mart("submitter_rankings", "round submitter rank submitter_count behind_best_percent", results) == [
        ("v4.0", "Acme", 1, 1, 0),
        ("v4.1", "Acme", 2, 2, 10),
        ("v4.1", "B", 1, 2, 0),
    ]


def test_software_gains_stay_within_a_series(mart):
    times = {"v0.7": 70, "v1.0": 60, "v2.0": 50, "v3.0": 40}
    results = [result("old", 8, minutes, name, "bert", precision="fp16") for name, minutes in times.items()]
    assert mart("software_gains", "round previous_round gain_over_previous first_round gain_over_first", results) == [
        ("v2.0", "v1.0", 1.2, "v1.0", 1.2),
        ("v3.0", "v2.0", 1.25, "v1.0", 1.5),
    ]


def test_system_effects_count_only_groups_with_all_else_matched(mart):
    times = [(16, 20, "A"), (16, 25, "B"), (32, 9, "A"), (32, 10, "B"), (64, 5, "A"), (64, 7, "B")]
    results = [result("old", count, minutes, submitter=name) for count, minutes, name in times]
    traits = [{"fabric": "infiniband"}, {"fabric": "ethernet"}] * 2
    traits += [{"fabric": "infiniband", "cooling": "liquid"}, {"fabric": "ethernet", "cooling": "air"}]
    assert mart("matched_groups", "accelerator_count speedup", results, traits) == [(16, 0.8), (32, 0.9)]
    assert mart("system_effects", "factor option matched_group_count median_speedup", results, traits) == [
        ("fabric", "ethernet", 2, 0.85)
    ]


def lora(submitter, minutes, precision, round="v5.1", count=8, **columns):
    entry = result("new", count, minutes, round, "llama2_70b_lora", submitter, precision=precision, **columns)
    return entry | {"result_id": f"{entry['result_id']}/{precision}"}


def test_servers_rank_within_one_precision(mart):
    results = [lora("A", 8, "fp4"), lora("A", 11, "fp8"), lora("B", 10, "fp8"), lora("C", 9, None), lora("D", 18, None)]
    columns = "precision_group organization rank submitter_count behind_best_percent is_contest"
    assert mart("submitter_rankings", columns, results) == [
        ("fp4", "A", 1, 1, 0, False),
        ("fp8", "A", 2, 2, 10, True),
        ("fp8", "B", 1, 2, 0, True),
        ("unknown", "C", 1, 2, 0, False),
        ("unknown", "D", 2, 2, 100, False),
    ]


@pytest.mark.parametrize(
    ("round_name", "stated", "expected"),
    [("v5.0", ["fp8"], "fp8"), ("v5.0", [], "fp8"), ("v5.0", ["fp8", "fp16"], "unknown"), ("v5.1", ["fp8"], "unknown")],
)
def test_a_precision_is_assumed_only_where_there_is_no_sign_of_another(mart, round_name, stated, expected):
    results = [lora("A", 10, None, round_name), *(lora("B", 10, precision, round_name) for precision in stated)]
    groups = mart("submitter_rankings", "precision_group", results, where=lambda row: row["organization"] == "A")
    assert groups == [(expected,)]


def contests(counts, round="v4.1", **minutes):
    return [result("old", n, time, round, "bert", name) for n in counts for name, time in minutes.items()]


def ranking(mart, results, columns, runs=()):
    owners = [{"submitter": entry["submitter"]} for entry in results]
    rows = mart("organization_rankings", f"organization {columns}", results, owners, runs)
    return {name: tuple(row) for name, *row in rows}


def test_an_organizations_score_and_what_it_rests_on(mart):
    # Gaps: Dell 0 five times, HPE 4, Oracle 5 four times and once 100, which counts as 25. Their average is 65 / 15.
    results = contests([1, 2, 3, 4], Dell=100, HPE=104, Oracle=105) + contests([5], Dell=100, HPE=104, Oracle=200)
    columns = "rank rank_in_kind behind_best_percent mean_behind_percent worst_behind_percent win_count rival_count"
    assert ranking(mart, results, columns) == {
        "Dell": (1, 1, 2.1667, 0, 0, 5, 2),
        "HPE": (2, 2, 4.1667, 4, 4, 0, 2),
        "Oracle": (3, 1, 6.6667, 9, 100, 0, 2),
    }
    margin = 2 * statistics.stdev([0] * 5 + [4] * 5 + [5] * 4 + [25]) / 10**0.5
    assert ranking(mart, results, "margin_percent is_level_with_best_of_kind")["HPE"] == (round(margin, 4), True)


def test_one_servers_benchmarks_narrow_the_margin_once(mart):
    benchmarks, times = ("bert", "rgat", "retinanet", "dlrm_dcnv2", "gpt3"), {"Dell": 100, "HPE": 104, "Oracle": 105}
    results = [result("old", 8, time, "v4.1", one, name) for one in benchmarks for name, time in times.items()]
    results = [entry | {"precision": "fp8"} for entry in results]
    margin = 2 * statistics.stdev([0, 4, 5] * 5) / (1 + 5) ** 0.5
    assert ranking(mart, results, "contest_count margin_percent")["HPE"] == (5, round(margin, 4))


def test_neither_luck_nor_solitude_nor_one_weak_rival_wins(mart):
    results = [
        *contests(range(1, 31), Dell=101, HPE=100, Lenovo=110),
        *contests([31], Lucky=90, Lenovo=100),
        *contests(range(40, 50), Alone=50),
        *contests(range(50, 60), Bully=100, Weak=110),
        *contests(range(60, 65), Brief=100, Lenovo=110, Weak=110),
    ]
    ranks = ranking(mart, results, "rank contest_count reason_not_ranked is_level_with_best_of_kind")
    assert ranks["Lucky"] == (None, 1, "It has fewer than 5 contests.", None)
    assert ranks["Alone"] == (None, 0, "It met no rival with the same chip, count and precision.", None)
    assert ranks["Bully"] == (None, 10, "It met fewer than 2 rivals.", None)
    # Five wins count for less than thirty times 1% behind.
    assert [ranks[name][0] for name in ("HPE", "Dell", "Brief")] == [1, 2, 3]
    assert [ranks[name][3] for name in ("Dell", "Lenovo")] == [True, False]


def test_old_rounds_and_repeated_runs_are_no_contests(mart):
    first, again = contests([8], "v4.0", Dell=100) + contests([8], "v4.1", Dell=100)
    results = [first, again, *contests([8], "v4.1", HPE=110), *contests([8], "v2.1", Dell=100, Inspur=90)]
    results += [*contests([1], "v3.0", HPE=1), *contests([1], "v3.1", HPE=1)]
    found = ranking(mart, results, "contest_count entry_count", runs=same_runs(first, again))
    assert found == {"Dell": (0, 2), "HPE": (0, 3)}


def test_a_change_of_precision_is_no_software_gain(mart):
    results = [lora("A", 12, "fp8", "v5.0"), lora("A", 10, "fp8"), lora("A", 8, "fp4"), lora("A", 5, "fp4", "v6.0")]
    columns = "precision_group round gain_over_previous gain_over_first gain_across_precisions caveats"
    assert mart("software_gains", columns, results) == [
        ("fp4", "v5.1", None, None, 1.5, "The precision changed from fp8 to fp4."),
        ("fp4", "v6.0", 1.6, 1.6, None, None),
        ("fp8", "v5.1", 1.2, 1.2, None, None),
    ]


def test_a_changed_rule_is_a_caveat_of_the_gains_that_span_it(mart):
    times = [(64, "v5.0"), (64, "v5.1"), (64, "v6.0"), (128, "v5.1"), (128, "v6.0")]
    results = [result("new", count, 6400 / count, name, "llama31_405b", precision="fp8") for count, name in times]
    rule = benchmarks()["llama31_405b"].rule_changes["v5.1"]
    assert mart("software_gains", "accelerator_count round caveats", results) == [
        (64, "v5.1", rule),
        (64, "v6.0", f"Against the first round only: {rule}"),
        (128, "v6.0", None),
    ]


def test_caveats_say_what_else_changed(mart):
    results = [
        lora("A", 10, "fp8", "v4.0", availability="preview", samples_to_converge=100),
        lora("B", 12, "fp8", "v4.1", samples_to_converge=100),
        lora("B", 9, "fp8", "v5.0", samples_to_converge=80, node_count=2),
        lora("B", 6, None, "v5.1", samples_to_converge=80, node_count=2),
    ]
    assert mart("software_gains", "previous_availability gain_over_previous caveats", results) == [
        ("preview", 0.8333, "The result of v4.0 is from a preview system. The servers differ: B against A."),
        (
            "available",
            1.3333,
            "The first result is from a preview system. The nodes went from 1 to 2. "
            "The result of v4.1 was slower than that of v4.0. It took 20% fewer samples to converge.",
        ),
        ("available", None, "A precision is not known, and may have changed."),
    ]


def test_system_effects_say_whose_results_and_what_scales_they_rest_on(mart):
    entries = [(16, "A", "ethernet"), (16, "B", "infiniband"), (64, "A", "ethernet"), (64, "C", "infiniband")]
    entries += [(512, "D", "ethernet")]
    results = [result("old", count, 640 / count, submitter=name) for count, name, _ in entries]
    columns = "option_organization_count reference_organizations smallest_count largest_count caveats"
    caveats = "All matched results with ethernet are from A. No match is within one organization. "
    assert mart("system_effects", columns, results, [{"fabric": fabric} for *_, fabric in entries]) == [
        (1, "B, C", 16, 64, caveats + "No match has more than 64 chips.")
    ]
