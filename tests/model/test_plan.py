"""`pillars plan`, checked against arithmetic, measured runs and `predict`."""

import csv
import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pillars as api
from pillars.base.errors import UsageError
from pillars.models.equation.loads import Loads
from pillars.models.plans.runs import Recipe, Run
from pillars.models.plans.search import search
from pillars.models.workloads.shapes import Job, shapes
from pillars.questions.plan.requests import typed_deadline, typed_terms
from tests.model.synthetic import chip

SPEED = "tokens_per_second_per_accelerator"
SEVENTY = ("--model", "llama-3.1-70b", "--tokens", "2T")
FLEETS = ("b200:512", "gb200:512", "mi355x:512", "h100:1024")


@pytest.fixture
def plan(real_warehouse):
    return lambda **options: api.plan(home=real_warehouse.home, **options).to_dicts()


def test_one_command_answers_the_buyers_question(real_warehouse, tmp_path):
    (tmp_path / "prices.csv").write_text("accelerator,price_per_hour\nb200,5\ngb200,7\nmi355x,4\nh100,2\n")
    options = (*SEVENTY, *(f"--on={fleet}" for fleet in FLEETS), "--prices", tmp_path / "prices.csv")
    rows = real_warehouse.rows("plan", *options)
    assert [(row["accelerator"], row["precision"]) for row in rows] == [
        (name, "fp8") for name in ("b200", "gb200", "mi355x", "h100-sxm")
    ]
    for row, price in zip(rows, (5, 7, 4, 2), strict=True):
        assert row["days"] == pytest.approx(1.1 * 2e12 / (row[SPEED] * row["count"] * 86_400))
        assert row["cost"] == pytest.approx(price * row["count"] * 24 * row["days"])
        assert row[f"low_{SPEED}"] < row[SPEED] < row[f"high_{SPEED}"]
        assert row["low_cost"] < row["cost"] < row["high_cost"]
        assert 0.25 < row["share_of_peak"] < 0.5
        assert row["accelerator"].replace("b200", "") in row["nearest_runs"]
    # Megatron-Bridge gives 1,664 on 64 H100 and 4,224 on 64 GB200.
    assert (rows[3][SPEED], rows[1][SPEED]) == pytest.approx((1664, 4224), rel=0.1)
    table = real_warehouse("plan", *options).out
    assert all(words in table for words in ("10% for restarts", "tuned recipe", "Parallelism:", "at most"))


def test_the_command_the_file_and_python_agree(real_warehouse, plan, tmp_path):
    lines = ["Model;Accelerator;Count;Tokens", *(f"llama-3.1-70b;{fleet.replace(':', ';')};2T" for fleet in FLEETS)]
    (tmp_path / "asked.csv").write_text("\n".join(lines))
    by_command = real_warehouse.rows("plan", *SEVENTY, *(f"--on={fleet}" for fleet in FLEETS))
    assert by_command == real_warehouse.rows("plan", "--input", tmp_path / "asked.csv")
    assert by_command == plan(model="llama-3.1-70b", tokens=2e12, on=FLEETS)


def test_a_bad_row_keeps_its_place_and_stops_no_other(real_warehouse, tmp_path):
    rows = [
        "mistral-7b,h100,8,",
        "nonesuch,h100,8,",
        "7B,h1000,8,",
        "7B,h100,0,",
        "7B,a100-sxm-80gb,8,fp8",
        "7B,b200,8,n/a",
    ]
    (tmp_path / "asked.csv").write_text("\n".join(["model,accelerator,count,precision", *rows]))
    found = real_warehouse.rows("plan", "--input", tmp_path / "asked.csv")
    assert [row[SPEED] is not None for row in found] == [True, False, False, False, False, True]
    for row, cause in zip(found[1:5], ("nonesuch", "h1000", "line 5", "fp8"), strict=True):
        assert cause in row["reason"]


def test_a_config_gets_its_names_answer(plan, shared_data):
    for name in ("deepseek-v3", "gpt-oss-20b", "llama-3.1-405b", "llama-3.1-8b"):
        [named], [read] = (plan(model=m, on="b200:512") for m in (name, shared_data / f"model_configs/{name}.json"))
        assert read[SPEED] == pytest.approx(named[SPEED], rel=0.005)


def test_it_agrees_with_predict_on_a_benchmarks_own_model(real_warehouse, plan):
    results = real_warehouse.rows(
        "sql",
        """SELECT result_id, accelerator, accelerator_count, precision, global_batch_size, samples_to_converge,
            training_minutes
        FROM results JOIN result_phases USING (result_id)
        WHERE benchmark = 'llama31_405b' AND round = 'v5.1' AND precision IS NOT NULL""",
    )
    compared = 0
    for result in results:
        name, count, precision = result["accelerator"], result["accelerator_count"], result["precision"]
        asked = {"accelerator": name, "count": count, "precision": precision, "home": real_warehouse.home}
        [predicted] = api.predict(benchmark="llama31_405b", **asked).to_dicts()
        if predicted["measured_result_id"] == result["result_id"]:
            [planned] = plan(
                model="llama-3.1-405b",
                tokens=round(8192 * result["samples_to_converge"]),
                on=f"{name}:{count}",
                precision=precision,
                global_batch_sequences=result["global_batch_size"],
                restart_allowance=0,
            )
            assert 1440 * planned["days"] == pytest.approx(result["training_minutes"], rel=0.01)
            assert 1440 * planned["days"] == pytest.approx(predicted["time_to_train_minutes"], rel=0.1)
            compared += 1
    assert compared >= 5


@pytest.mark.parametrize(("name", "unit"), [("b200", 8), ("gb200", 72), ("h800", 8)])
def test_a_deadline_gets_the_fewest_whole_servers_or_racks(plan, name, unit):
    terms = {"model": "llama-3.1-70b", "tokens": "2T"}
    [row] = plan(**terms, on=name, within="30d")
    [smaller] = plan(**terms, on=f"{name}:{row['count'] - unit}")
    assert row["count"] % unit == 0
    assert row["days"] <= 30 < smaller["days"]
    assert row["low_count"] <= row["count"] <= row["high_count"]


def test_a_missed_deadline_says_so(plan):
    unlimited, limited = plan(model="llama-3.1-405b", tokens="15T", on=["a100-sxm-80gb", "gb300:576"], within="7d")
    assert (unlimited["meets_deadline"], unlimited["count"], unlimited["days"]) == (False, None, None)
    assert "no fleet" in unlimited["reason"]
    assert not limited["meets_deadline"]
    assert limited["days"] > 14
    assert "would meet it" in limited["reason"]


def test_memory_counts_the_state_and_the_activations(plan):
    # 70B at 16 bytes a parameter is 1,129 GB, and 8 H100 have 640.
    [short] = plan(model="llama-3.1-70b", on="h100:8", task="sft")
    assert (short["fits_in_memory"], short[SPEED]) == (False, None)
    assert "it fits on 16" in short["reason"]
    fits = [plan(model="llama-3.1-70b", on="h100:8", task="lora", sequence_length=n)[0] for n in ("8k", "1024k")]
    assert [row["fits_in_memory"] for row in fits] == [True, False]


def test_a_default_batch_suits_any_fleet_and_any_short_run(plan):
    [huge], [short] = (
        plan(model="llama-3.1-405b", tokens="15T", on="h100:100000"),
        plan(model="8B", task="sft", tokens="3M", on={"h100": 128}),
    )
    assert "the batch is larger" in huge["caveats"]
    assert short["global_batch_sequences"] * 8192 < 3e6 / 20


def test_a_files_own_decimal_mark_decides(plan, tmp_path):
    (tmp_path / "asked.csv").write_text(
        "model;accelerator;count;tokens;sequence_length\n7B;h100;1.024;1,5T;8\u00a0192\n7B;h100;8;1.400B;\n", "utf-8"
    )
    found = [(row["count"], row["tokens"], row["sequence_length"]) for row in plan(input=tmp_path / "asked.csv")]
    assert found == [(1024, 1.5e12, 8192), (8, 1.4e12, 8192)]


def test_each_lever_moves_the_answer_its_own_way(plan):
    def speed(on="h100:512", **options):
        return plan(model="llama-3.1-70b", on=on, **options)[0][SPEED]

    usual = speed()
    assert max(speed(software="typical"), speed(precision="bf16"), speed(sequence_length="128k")) < 0.85 * usual
    assert speed("h800:512") < usual < speed("h200:512")
    assert speed("h100:64", task="lora") > 1.2 * speed("h100:64", task="sft")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--tokens", "0", "--on", "h100:64"), "tokens takes a whole number"),
        (("--tokens", "2", "--on", "h100:64"), "less than one step"),
        (("--on", "h100:1024", "--global-batch-sequences", "8"), "too small for 1,024"),
        (("--on", "h100"), "needs a count"),
        (("--on", "h100:0"), "count of --on"),
        (("--on", "h100", "--tokens", "1T", "--within", "30"), "with its unit"),
        (("--on", "h100", "--within", "30d"), "needs the tokens"),
        (("--on", "h100:64", "--restart-allowance", "10"), "10% or 0.1"),
        (("--on", "h100:64", "--parameters", "7B"), "one of --model"),
        (("--on", "a100-sxm-80gb:64", "--precision", "fp8"), "no known fp8"),
    ],
)
def test_nonsense_gets_a_clear_error(real_warehouse, options, words):
    status = 1 if words in ("less than one step", "too small for 1,024", "no known fp8") else 2
    assert words in real_warehouse("plan", "--model", "llama-3.1-70b", *options, status=status).err


def test_a_file_that_is_no_config_is_named(real_warehouse, tmp_path):
    (tmp_path / "other.json").write_text(json.dumps({"name": "a package"}))
    assert "other.json" in real_warehouse("plan", "--model", tmp_path / "other.json", "--on", "h100:8", status=1).err


def test_no_random_plan_is_absurd(real_warehouse, tmp_path):
    draw, path = random.Random(0).choice, tmp_path / "asked.csv"
    chips = ("h100", "h800", "b300", "gb200", "mi300x", "tpu-7x", "l40s", "a100-sxm-80gb")
    with path.open("w") as file:
        csv.writer(file).writerows(
            [("model", "accelerator", "count", "task", "sequence_length")]
            + [
                (draw([*shapes()]), draw(chips), draw((8, 72, 100, 1024)), draw(("sft", "lora")), draw((512, 32768)))
                for _ in range(200)
            ]
        )
    answered = [row for row in real_warehouse.rows("plan", "--input", path) if row[SPEED]]
    assert len(answered) > 100
    assert all(0.02 < row["share_of_peak"] < 0.75 for row in answered)


def test_held_out_sources_are_foretold_better_than_by_rules_of_thumb(released):
    scores = {
        (r["fold"], r["method"]): r for r in released.read("model_validation").filter(kind="hidden_source").to_dicts()
    }
    assert scores["all", "sum"]["throughput_count"] > 200
    assert scores["all", "sum"]["median_throughput_error"] < 0.15
    assert scores["dense models", "sum"]["median_throughput_error"] < 0.1
    assert scores["all", "six_operations_and_attention"]["median_throughput_error"] > 0.2
    assert 0.7 < scores["all", "sum"]["interval_coverage"] < 0.9


@given(st.sampled_from(sorted(shapes())), st.integers(1, 5000), st.integers(1, 5000), st.booleans())
def test_a_layout_is_one_that_can_be_run(model, count, batch, is_batch_free):
    shape, hardware = shapes()[model], chip("any")
    found = search(
        Run(Recipe(Job(shape, 4096), hardware, "bf16", False), count, batch, is_batch_free), [1] * len(Loads._fields)
    )
    layout = found.figures
    assert layout.tensor * layout.pipeline * layout.context * layout.replicas == layout.chips <= count
    assert layout.replicas == math.floor(layout.replicas)
    assert layout.batch % (layout.replicas * layout.micro_batch) == 0
    assert shape.heads % layout.tensor == shape.experts % layout.expert == 0
    assert layout.expert <= layout.replicas * layout.context
    assert found.batch == batch or (is_batch_free and found.batch > batch)
    assert (found.loads is not None) == (found.memory_gb <= hardware.memory_gb)


@given(st.integers(1, 9999), st.sampled_from([("M", 6), ("b", 9), (" billion", 9), ("T tokens", 12), ("e9", 9)]))
def test_amounts_are_read_as_typed(number, unit):
    assert typed_terms({"tokens": f"{number}{unit[0]}"}) == {"tokens": number * 10 ** unit[1]}
    assert typed_terms({"tokens": f"{number * 1000:,}"}) == {"tokens": number * 1000}
    assert typed_deadline(f"{number * 24}h") == pytest.approx(typed_deadline(f"{number} days"))


@pytest.mark.parametrize("typed", ["1,500B", "2.000", "-2T", "2X", "nan", "1.5", "", True, float("inf")])
def test_an_amount_that_could_be_misread_is_refused(typed):
    with pytest.raises(UsageError):
        typed_terms({"tokens": typed})
