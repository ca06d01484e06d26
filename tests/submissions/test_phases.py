import tracemalloc
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pillars.base.catalog.rules import benchmarks
from pillars.pipelines.submissions.parsed_round import File, ParsedRound
from pillars.pipelines.submissions.parsers import timeline
from pillars.pipelines.submissions.parsers.files import parse_file
from pillars.pipelines.submissions.scoring.phases import learning_curve, mean_phases
from pillars.pipelines.submissions.scoring.submission_rows import submission_tables
from tests.builders import line

START = 1_700_000_000_000
LORA = "llama2_70b_lora"


def at(seconds, key, value=None, **metadata):
    return seconds, key, value, metadata


def evaluation(start, stop, quality=0.5, **counters):
    return [
        at(start, "eval_start", **counters),
        at(stop, "eval_accuracy", quality, **counters),
        at(stop, "eval_stop", **counters),
    ]


def spans(kind, *pairs):
    return [event for start, stop in pairs for event in (at(start, f"{kind}_start"), at(stop, f"{kind}_stop"))]


def log(events, seconds, **stop):
    events = [at(0, "global_batch_size", 64), at(0, "run_start"), *events]
    events.append(at(seconds, "run_stop", status="success", **stop))
    return "".join(line(key, START + round(1000 * time), value, **metadata) for time, key, value, metadata in events)


def run_of(events, seconds, chunk_size=1 << 20, **stop):
    data = log(events, seconds, **stop).encode()
    [run] = parse_file("log", (data[i : i + chunk_size] for i in range(0, len(data), chunk_size))).runs
    return run


def phases(events, seconds, benchmark=LORA, **stop):
    """Seconds of training, evaluation and the rest, and samples a second."""
    found = mean_phases([run_of(events, seconds, **stop)], benchmarks()[benchmark])
    return found and pytest.approx((*(60 * minutes for minutes in found[:3]), found.training_samples_per_second))


def curve(events, seconds, benchmark, **stop):
    points = learning_curve(run_of(events, seconds, **stop), benchmarks()[benchmark])
    return [pytest.approx((minutes and 60 * minutes, *rest)) for minutes, *rest in zip(*points, strict=True)]


def without(key, events):
    return [event for event in events if event[1] != key]


TWO = [*evaluation(105, 115, samples_count=400), *evaluation(215, 225, samples_count=800)]


@pytest.mark.parametrize(
    "blocks",
    [
        spans("block", (5, 105), (115, 215)),
        spans("block", (5, 115), (115, 225)),
        spans("epoch", (5, 225)),
        spans("block", (5, 115), (115, 225)) + spans("epoch", (5, 20), (20, 35), (115, 130), (130, 145)),
    ],
    ids=["between evaluations", "around their evaluation", "one for the run", "epochs logged early"],
)
def test_evaluation_is_left_out_of_training_however_blocks_are_marked(blocks):
    assert phases(blocks + TWO, 227) == (200, 20, 7, 4)


def test_training_begins_with_the_run_where_no_first_block_is_marked():
    assert phases(TWO, 225) == phases([*spans("block", (115, 215)), *TWO], 225).expected == (205, 20, 0, 800 / 205)


def test_the_last_eval_stop_may_come_late_or_never():
    assert phases(TWO[:-1], 227) == (205, 20, 2, 800 / 205)
    assert phases([*TWO[:-1], at(300, "eval_stop", samples_count=800)], 227) == (205, 22, 0, 800 / 205)


def test_overlapped_evaluation_costs_its_stall_and_the_wait_for_the_verdict():
    # Each verdict takes longer than an epoch, so a fifth epoch is under way when the third is found good.
    epochs = spans("epoch", (0, 100), (102, 202), (204, 304), (306, 406), (408, 420))
    pending = [event for n in (1, 2, 3, 4) for event in evaluation(102 * n - 2, 102 * n + 113, samples_count=600 * n)]
    assert phases(epochs + pending, 420) == (300, 2 + 2 + 115, 1, 6)


def test_evaluation_on_chips_of_its_own_costs_only_the_last():
    blocks = spans("block", (0, 100), (100, 200), (200, 300), (300, 400))
    beside = [event for n in (1, 2, 3) for event in evaluation(100 * n + 1, 100 * n + 90, samples_count=301 * n)]
    assert phases(blocks + beside, 390) == (301, 89, 0, 3)


def test_a_run_stop_that_counts_past_the_checkpoint_gives_no_throughput():
    assert phases(TWO, 225, samples_count=900) == (205, 20, 0, None)


@pytest.mark.parametrize("verdict_at", [900, 202], ids=["logged afterwards", "back-dated"])
def test_evaluation_off_the_clock_is_free_and_has_no_time_of_its_own(verdict_at):
    events = spans("block", (0, 100), (102, 202), (204, 304))
    for time, step, fid in [(700, 30_000, 70), (800, 10_000, 120), (verdict_at, 20_000, 85)]:
        events.append(at(time, "eval_accuracy", 0.2, step_num=step, metric="CLIP"))
        events.append(at(time, "eval_accuracy", fid, step_num=step, metric="FID"))
    assert phases(events, 202, "stable_diffusion", step_num=20_000) == (200, 0, 2, 6400)
    assert curve(events, 202, "stable_diffusion", step_num=20_000) == [(None, 640_000, 120), (202, 1_280_000, 85)]


@pytest.mark.parametrize(
    "events",
    [
        spans("block", (0, 225)),
        without("eval_start", TWO),
        without("eval_start", TWO[3:]),
        without("eval_stop", TWO),
        TWO[:2] + TWO[3:],
        [*without("eval_accuracy", evaluation(50, 60, samples_count=200)), *TWO],
        [*evaluation(105, 115, 0.4), *evaluation(215, 225, 0.5)],
        [*evaluation(115, 115, samples_count=400), *evaluation(225, 225, samples_count=800)],
        [*evaluation(30, 115, samples_count=400), *evaluation(140, 225, samples_count=800)],
        spans("block", (0, 20), (115, 135)) + TWO,
    ],
    ids=[
        "no evaluation",
        "verdicts only",
        "one verdict only",
        "no stops",
        "a stop is lost",
        "a verdict is lost",
        "no counters to tell evaluations from ranks",
        "marked in one instant",
        "evaluations cover most of the run",
        "blocks cover little of it",
    ],
)
def test_phases_that_the_log_does_not_show_are_unknown(events):
    assert phases(events, 225) is None


def verdicts(qualities, **counters):
    [(name, counts)] = counters.items()
    pairs = enumerate(zip(qualities, counts, strict=True), 1)
    return [at(10 * n, "eval_accuracy", quality, **{name: count}) for n, (quality, count) in pairs]


@pytest.mark.parametrize(
    ("benchmark", "counters", "samples"),
    [
        ("unet3d", {"epoch_num": [20, 2000]}, [3360, 336_000]),
        ("unet3d", {"epoch_num": [3360, 336_000]}, [3360, 336_000]),  # 3,360 alone would pass for epochs
        ("gpt3", {"epoch_num": [2048 * 500, 2048 * 500_000]}, [500, 500_000]),
        ("bert", {"epoch_num": [1, 1]}, [None, None]),
        ("minigo", {"epoch_num": [1, 2]}, [None, None]),
    ],
)
def test_a_curve_is_in_the_unit_of_its_last_point(benchmark, counters, samples):
    assert curve(verdicts([0.1, 0.2], **counters), 20, benchmark) == [(10, samples[0], 0.1), (20, samples[1], 0.2)]


@pytest.mark.parametrize(
    ("benchmark", "logged", "qualities"),
    [
        ("maskrcnn", [{"SEGM": 0.1, "BBOX": 0.2}, [0.3, 0.1], {"accuracy": {"BBOX": 0.4}}], [0.2, 0.3, 0.4]),
        ("transformer", [0.7, 25.1], [0.007, 0.251]),
        ("rnnt", [8.4, 0.05], [8.4, 0.05]),
        (LORA, [float("nan"), "0.93", "good", 0.92345678], [None, 0.93, None, 0.92346]),
    ],
)
def test_quality_is_one_number_in_the_unit_of_the_target(benchmark, logged, qualities):
    run = run_of(verdicts(logged, step=range(len(logged))), 100)
    assert learning_curve(run, benchmarks()[benchmark]).quality == pytest.approx(qualities)


def test_evaluations_after_the_run_are_left_off_its_curve():
    events = verdicts([0.95, 0.92, 0.91], samples_count=[1, 2, 3])
    assert curve(events, 19.5, LORA) == [(10, 1, 0.95), (20, 2, 0.92)]


@given(st.integers(1, 300))
def test_a_curve_is_thinned_evenly_and_keeps_its_ends(count):
    run = run_of(verdicts([0.5] * count, samples_count=range(1, count + 1)), 10 * count)
    minutes, samples, _ = learning_curve(run, benchmarks()[LORA])
    steps = [later - earlier for earlier, later in pairwise(samples)] or [1]
    assert (len(samples), samples[0], samples[-1]) == (min(count, 64), 1, count)
    assert max(steps) - min(steps) <= 1
    assert minutes == pytest.approx([each / 6 for each in samples])


def test_a_log_past_the_limit_keeps_a_curve_in_bounded_memory_but_no_phases(monkeypatch):
    monkeypatch.setattr(timeline, "MAX_MARKS", 500)

    def parsed(count):
        events = [event for n in range(1, count + 1) for event in evaluation(10 * n - 1, 10 * n, samples_count=n)]
        lines = log(events + spans("block", *((10 * n, 10 * n + 9) for n in range(count))), 10 * count)
        chunks = lines.encode().splitlines(keepends=True)
        tracemalloc.start()
        [run] = parse_file("log", iter(chunks)).runs
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return run, peak

    (small, small_peak), (large, large_peak) = parsed(500), parsed(4002)
    samples = learning_curve(large, benchmarks()[LORA]).samples
    assert (small.split.evaluation_ms, large.split) == (500_000, None)
    assert (len(samples), samples[0], samples[-1]) == (64, 1, 4002)
    assert all(45 < later - earlier < 85 for earlier, later in pairwise(samples))
    assert large_peak < 2 * small_peak


@given(
    st.lists(st.tuples(st.integers(60, 200), st.integers(1, 25), st.integers(0, 5)), min_size=1, max_size=8),
    st.integers(0, 50),
    st.booleans(),
    st.integers(1, 3),
    st.integers(50, 2000),
    st.randoms(),
)
def test_phases_are_what_happened_whatever_the_ranks_order_and_chunks(cycles, now, encloses, ranks, chunk_size, random):
    events, other = [], now + sum(pause for *_, pause in cycles)
    for number, (training, evaluating, pause) in enumerate(cycles, 1):
        events += spans("block", (now, now + training + encloses * evaluating))
        events += evaluation(now + training, now + training + evaluating, samples_count=100 * number)
        now += training + evaluating + pause
    training, evaluating = (sum(cycle[phase] for cycle in cycles) for phase in (0, 1))
    assert phases(events, now) == (training, evaluating, other, 100 * len(cycles) / training)

    late = [(time + 0.2, *rest) for time, *rest in events if rest[0].startswith("eval")]
    repeated = events * ranks + late * (ranks - 1)
    random.shuffle(repeated)
    once, again = run_of(events, now), run_of(repeated, now, chunk_size)
    assert (again.split, again.curve) == (once.split, once.curve)


_JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3)
_STRAY = st.builds(
    at,
    st.floats(-10, 300) | st.sampled_from([-1e300, 1e300]),
    st.sampled_from(sorted(timeline.TIMELINE_KEYS)),
    _JSON | st.fixed_dictionaries({"throughput": _JSON}),
    samples_count=_JSON,
)


@given(st.lists(_STRAY, max_size=4), st.floats(220, 260) | st.sampled_from([-1e300, 0, 1e300]))
def test_stray_events_never_give_negative_phases_or_another_total(strays, seconds):
    run = run_of(TWO + strays, seconds)
    samples = learning_curve(run, benchmarks()[LORA]).samples
    assert len(samples) <= 2 + len(strays)
    assert all(0 <= count < 1e18 for count in filter(None, samples))
    if found := mean_phases([run], benchmarks()[LORA]):
        assert min(found[:3]) >= 0
        assert sum(found[:3]) == pytest.approx((run.stop_ms - run.start_ms) / 60_000)


def test_the_stated_speed_is_the_median_of_the_last_statements():
    stats = [at(n, "tracked_stats", {"throughput": rate}) for n, rate in enumerate([1, 1, 1, 50, 52, 51, 49, 900])]
    assert run_of([*stats, at(9, "tracked_stats", {"validation_time": 3})], 10).stated_throughput == 51
    assert run_of([at(1, "tracked_stats", {"train_step_time": 0.25})], 10).stated_step_seconds == 0.25


def tables_of(*logs):
    texts = {f"Acme/results/box/{LORA}/result_{number}.txt": text for number, text in enumerate(logs)}
    files = {path: File(path, parse_file("log", iter([text.encode()]))) for path, text in texts.items()}
    return submission_tables([ParsedRound("v5.0", "made up", "1", None, None, date(2025, 6, 1), "", [], files)], {})


def test_a_result_is_exactly_samples_over_throughput_plus_evaluation_and_the_rest():
    logs = [log(evaluation(100 + n**2, 110 + n**2 + n, samples_count=500 + 70 * n), 115 + n**2 + n) for n in range(10)]
    tables = tables_of(*logs)
    [result], [row] = tables["raw_results"], tables["raw_phases"]
    training = result["samples_to_converge"] / row["training_samples_per_second"] / 60
    assert (row["training_minutes"], 60 * row["evaluation_minutes"]) == pytest.approx((training, 14.5))
    assert training + row["evaluation_minutes"] + row["other_minutes"] == pytest.approx(result["time_to_train_minutes"])
    assert tables["raw_evaluations"].select("file", "point", "samples").rows() == [
        (f"result_{n}.txt", 1, 500 + 70 * n) for n in range(10)
    ]

    assert tables_of(log([], 50), *logs[1:])["raw_phases"] == [row]  # that run is dropped as the fastest
    assert tables_of(*logs[:5], log([], 145), *logs[6:])["raw_phases"] == []
    assert tables_of(*logs[:5])["raw_phases"] == []


def test_a_split_that_another_rank_logged_must_fit_the_run():
    run = run_of(TWO, 225)
    assert mean_phases([replace(run, stop_ms=run.stop_ms - 500)], benchmarks()[LORA]) is None


def test_a_score_reads_the_same_run_without_its_timeline():
    [bare] = parse_file("log_without_timeline", iter([log(TWO, 225).encode()])).runs
    assert bare == replace(run_of(TWO, 225), split=None, curve=None) != run_of(TWO, 225)
