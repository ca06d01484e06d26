"""Work in other processes. Each case has a process of its own, since the test runner has threads."""

import subprocess
import sys

import pytest

PROGRAM = """
import multiprocessing, os, threading
from pillars.base.workers import parallel_map, use_fork_server

os.sched_getaffinity = lambda process: CORES

def where(number):
    return 1 / number, os.getpid(), os.getppid()

def workers():
    found, ids, parents = zip(*parallel_map(where, [1, 2, 4, 8]))
    assert found == (1, 0.5, 0.25, 0.125)
    return "none" if os.getpid() in ids else "forked" if os.getpid() in parents else "served"

def with_a_thread():
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    return workers()

if __name__ == "__main__":
    print(CASE)
"""


def run(tmp_path, case, cores=(0, 1)):
    (program := tmp_path / "program.py").write_text(PROGRAM.replace("CASE", case).replace("CORES", str(set(cores))))
    return subprocess.run([sys.executable, program], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("case", "workers"),
    [
        ("workers()", "forked"),
        ("with_a_thread()", "none"),
        ("use_fork_server([]) or with_a_thread()", "served"),
        ("multiprocessing.get_context('fork').Pool(1).apply(workers)", "none"),
    ],
)
def test_results_come_in_order_and_only_a_process_with_one_thread_forks(tmp_path, case, workers):
    assert run(tmp_path, case).stdout.strip() == workers


def test_a_process_that_is_bound_to_one_core_starts_no_workers(tmp_path):
    assert run(tmp_path, "workers()", cores=[1]).stdout.strip() == "none"


def test_an_error_in_a_worker_reaches_the_caller(tmp_path):
    assert "ZeroDivisionError" in run(tmp_path, "parallel_map(where, [1, 0, 2])").stderr
