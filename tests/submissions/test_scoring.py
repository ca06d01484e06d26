import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.catalog.rules import benchmark_named, benchmarks, series_of
from pillars.pipelines.submissions.parsers.facts import Run
from pillars.pipelines.submissions.scoring.convergence import samples_to_converge
from pillars.pipelines.submissions.scoring.rule import attempt_of, score

FAILED = float("inf")


def attempts(times):
    runs = (Run(0, 60_000, "aborted") if time == FAILED else Run(0, time * 60_000, "success") for time in times)
    return [attempt_of(f"result_{i}.txt", 1, run, 30) for i, run in enumerate(runs)]


@given(st.data(), st.sampled_from([("gpt3", 3, 1), ("resnet", 5, 1), ("bert", 10, 1), ("unet3d", 40, 4)]))
def test_the_score_is_the_trimmed_mean_with_failures_ranked_slowest(data, rule):
    benchmark, required, dropped = rule
    failures = data.draw(st.integers(0, dropped + 1))
    times = data.draw(st.lists(st.floats(0.1, 1000), min_size=required - failures, max_size=required - failures))
    runs = attempts(data.draw(st.permutations(times + [FAILED] * failures)))
    scored = score(runs, benchmarks()[benchmark])
    if failures > dropped:
        assert (scored.status, scored.minutes) == ("invalid", None)
    else:
        kept = sorted(times + [FAILED] * failures)[dropped:-dropped]
        assert scored.minutes == pytest.approx(sum(kept) / len(kept))
        assert sum(run.counted for run in runs) == len(kept)
    assert all(run.counted != bool(run.reason) for run in runs)


@pytest.mark.parametrize(
    ("times", "provisional"),
    [([7], 7), ([6, 8], 7), ([1, 5, 30], 5), ([4, FAILED], 4), ([4, 6, FAILED], 6), ([4, 5, FAILED, FAILED], None)],
)
def test_too_few_runs_give_only_a_provisional_time(times, provisional):
    scored = score(attempts(times), benchmarks()["bert"])
    assert (scored.status, scored.minutes, scored.provisional_minutes) == ("incomplete", None, provisional)


def test_ncf_takes_the_first_fifty_converged_runs():
    times = [FAILED] * 20 + [1] + [2] * 48 + [9] + [100] * 30
    assert score(attempts(times), benchmarks()["ncf"]).minutes == 2


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (Run(0, 60_000, "success", init_minutes=30.5), "initialisation"),
        (Run(0, 60_000, "success", garbled_lines=1), "garbled"),
        (Run(60_000, 0, "success"), "before its run_start"),
        (Run(0), "no run_stop"),
        (Run(), "no run_start"),
    ],
)
def test_why_a_run_fails(run, cause):
    attempt = attempt_of("result_0.txt", 1, run, 30)
    assert not attempt.converged
    assert cause in attempt.reason


@pytest.mark.parametrize(
    ("benchmark", "run", "samples"),
    [
        ("unet3d", Run(progress={"epoch_num": 2000}), 336_000),
        ("unet3d", Run(progress={"epoch_num": 336_000}), 336_000),
        ("bert", Run(progress={"epoch_num": 2_550_016}), 2_550_016),
        ("bert", Run(progress={"epoch_num": 1}, train_samples=2_550_016), 2_550_016),
        ("bert", Run(progress={"epoch_num": 1}, train_samples=156_725_653), None),
        ("stable_diffusion", Run(progress={"step_num": 5000}, global_batch_size=512), 2_560_000),
        ("gpt3", Run(progress={"epoch_num": 1_207_959_552}), 589_824),
        ("llama2_70b_lora", Run(progress={"samples_count": 3072}), 3072),
    ],
)
def test_samples_have_one_unit_per_benchmark(benchmark, run, samples):
    assert samples_to_converge(run, benchmarks()[benchmark]) == samples


def test_a_folder_means_the_benchmark_of_its_round():
    folders = [
        ("ssd", "v1.1"),
        ("ssd", "v2.0"),
        ("gnn", "v4.1"),
        ("mask", "v0.6"),
        ("dlrm", "v2.1"),
        ("llama9", "v7.0"),
    ]
    assert [benchmark_named(*folder) for folder in folders] == ["ssd", "retinanet", "rgat", "maskrcnn", "dlrm", None]


def test_a_changed_benchmark_and_an_unknown_round_start_a_series():
    assert series_of("bert", "v0.7") != series_of("bert", "v1.0") == series_of("bert", "v5.0")
    assert series_of("llama2_70b_lora", "v4.0") == series_of("llama2_70b_lora", "v6.1")
    assert len({series_of("llama2_70b_lora", name) for name in ("v6.1", "v7.0", "v7.1")}) == 3
