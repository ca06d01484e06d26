import multiprocessing

import pytest

from pillars.pipelines.own_runs.score import score_path
from tests.builders import commit, git, result_files, run_log, write


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        ("", [10, 20, 30]),
        ("Acme", [10, 20]),
        ("Acme/results", [10, 20]),
        ("Acme/results/box", [10]),
        ("Acme/results/box/gpt3", [10]),
    ],
)
def test_any_level_of_a_round_is_scored_without_a_warehouse(pillars, tmp_path, inside, expected):
    files = result_files(10) | result_files(20, system="rack") | result_files(30, submitter="Bolt")
    rows = pillars.rows("score", write(tmp_path / "training_results_v4.1", files) / inside)
    assert [row["time_to_train_minutes"] for row in rows] == expected
    assert [rows[0][key] for key in ("submitter", "system", "round", "accelerator")] == [
        "Acme",
        "box",
        "v4.1",
        "h100-sxm",
    ]
    assert not pillars.home.exists()


def test_a_bare_repository_is_scored(pillars, tmp_path):
    commit(tmp_path / "clone", result_files(10))
    git(tmp_path, "clone", "--quiet", "--bare", "clone", "bare.git")
    assert [row["time_to_train_minutes"] for row in pillars.rows("score", tmp_path / "bare.git")] == [10]


def test_own_logs_show_their_working(pillars, tmp_path):
    ranked = "".join(f"0: {text}\r\n" for text in run_log(11).splitlines())
    logs = {"job_1.log": run_log(9) + run_log(10), "job_2.log": ranked, "job_3.log": run_log(3, status="aborted")}
    folder = write(tmp_path / "my runs", logs | {"slurm.out": "queued\n"})
    assert [(row["benchmark"], row["time_to_train_minutes"]) for row in pillars.rows("score", folder)] == [
        ("gpt3", 10.5)
    ]
    done = pillars("score", folder)
    assert "dropped as fastest" in done.out
    assert "did not converge (status aborted)" in done.out
    assert "slurm.out" in done.err
    assert [run["counted"] for run in pillars.rows("score", folder, "--runs")] == [False, True, True, False]


def test_too_few_runs_are_marked_provisional(pillars, tmp_path):
    log = write(tmp_path / "runs", {"result_0.txt": run_log(12, "bert")}) / "result_0.txt"
    [row] = pillars.rows("score", log)
    assert (row["score_status"], row["time_to_train_minutes"], row["provisional_minutes"]) == ("incomplete", None, 12)
    assert "PROVISIONAL" in pillars("score", log.parent).out


def test_copies_of_an_own_log_are_one_run(pillars, tmp_path):
    folder = write(tmp_path / "runs", dict.fromkeys(["result_0.txt", "result_1.txt", "result_2.txt"], run_log(12)))
    [row] = pillars.rows("score", folder)
    assert (row["run_count"], row["time_to_train_minutes"], row["provisional_minutes"]) == (1, None, 12)
    assert "runs/result_1.txt: It is the same run as result_0.txt" in pillars("score", folder).err


def test_a_time_is_placed_among_public_results_of_its_series(real_warehouse, tmp_path):
    folder = write(tmp_path / "runs", {f"result_{i}.txt": run_log(55) for i in range(3)})
    [row] = real_warehouse.rows("score", folder, "--accelerator", "H100", "--count", "512")
    public = real_warehouse.sql(
        "SELECT time_to_train_minutes FROM results WHERE benchmark = 'gpt3' AND accelerator = 'h100-sxm' "
        "AND accelerator_count = 512 AND resubmission_of IS NULL"
    )
    assert (row["public_result_count"], row["public_best_minutes"]) == (len(public), min(public)[0])
    assert 1 < row["unverified_rank"] == 1 + sum(time < 55 for (time,) in public)
    assert "Unverified" in real_warehouse("score", folder, "--accelerator", "H100", "--count", "512").out
    assert "counts run: 256, 512" in real_warehouse("score", folder, "--accelerator", "H100", "--count", "3").out


def test_wrong_paths_say_what_is_wrong(pillars, tmp_path):
    assert "does not exist" in pillars("score", tmp_path / "nowhere", status=2).err
    assert "holds no logs" in pillars("score", write(tmp_path / "notes", {"todo.txt": "run it"}), status=1).err


def run_count(folder):
    return len(score_path(folder).runs)


def test_many_files_are_scored_in_a_worker_of_a_pool(tmp_path):
    folder = write(tmp_path, {f"gpt3/result_{index}.txt": run_log(10) for index in range(250)})
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(run_count, (folder,)) == 250
