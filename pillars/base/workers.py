"""Work on all cores, in forked processes."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_WAIT_SECONDS = 0.1
_LARGE_BLOCK_BYTES = 16 << 20

_work: Callable[[int], Any]  # in a worker: gives the result for the item at a position


def worker_count() -> int:
    """A daemon, such as a worker of `multiprocessing.Pool`, may have no children."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 1 if multiprocessing.current_process().daemon else min(cores, _MAX_WORKERS)


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], while_waiting: Callable[[], None] = lambda: None
) -> list[Result]:
    """The results in order. Only they are pickled: the workers inherit the function and the items.

    A fork copies no threads, so the function must not use Polars, DuckDB or anything else that keeps some.
    """
    if (workers := min(worker_count(), len(items))) < 2:
        return [function(item) for item in items]
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, fork, _start_worker, (lambda position: function(items[position]),)) as pool:
        futures = [pool.submit(_result_at, position) for position in range(len(items))]
        try:
            while wait(futures, timeout=_WAIT_SECONDS).not_done:
                while_waiting()
        finally:
            pool.shutdown(cancel_futures=True)  # or an interruption would wait for every item
    return [future.result() for future in futures]


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    _start_child()


def helper_process() -> ProcessPoolExecutor:
    """One forked process, which may itself use `parallel_map`. The same limits hold for what it runs."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _start_helper)


def _start_helper() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # its parent answers Ctrl-C, and then stops it
    _start_child()


def _start_child() -> None:
    # Collecting a notebook's discarded connections here would wait for threads that the fork did not copy.
    gc.freeze()
    # Once glibc has freed a large block, it keeps smaller ones for reuse and stops handing them back to the kernel.
    bytes(_LARGE_BLOCK_BYTES)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would otherwise wait for ever after the parent is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _result_at(position: int) -> Any:
    return _work(position)
