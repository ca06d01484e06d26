"""Work in forked processes."""

import multiprocessing
import os
import threading

import pytest

from pillars.base.workers import parallel_map


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1})


def test_a_process_that_is_bound_to_one_core_starts_no_workers(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {1})
    assert parallel_map(lambda item: os.getpid(), [1, 2]) == [os.getpid()] * 2


def test_results_come_in_order_from_other_processes_and_inputs_need_no_pickling():
    items = [(threading.Lock(), number) for number in range(20)]
    squares, processes = zip(*parallel_map(lambda item: (item[1] ** 2, os.getpid()), items), strict=True)
    assert list(squares) == [number**2 for number in range(20)]
    assert os.getpid() not in processes


def test_an_error_in_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda number: 1 / number, [1, 0, 2])


def negated(numbers):
    return parallel_map(lambda number: -number, numbers)


def test_a_worker_of_a_pool_does_the_work_itself():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(negated, ([1, 2, 3],)) == [-1, -2, -3]
