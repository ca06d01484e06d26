"""Work on all cores.

A fork copies the locks that other threads hold, but not the threads that would release them. So a process forks
only while it has one thread. A refresh has many, and gets its workers from a server that does nothing else.
"""

import gc
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from multiprocessing.context import ForkContext, ForkServerContext
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_WAIT_SECONDS = 0.1

_server: ForkServerContext | None = None
_work: Callable[[Any], Any]  # in a worker


def use_fork_server(preloaded: list[str], starts_now: bool = False) -> None:
    """Not for library calls: the server's workers import the program's main module again."""
    from multiprocessing.forkserver import ensure_running

    global _server
    _server = multiprocessing.get_context("forkserver")
    _server.set_forkserver_preload(preloaded)
    if starts_now and core_count() > 1:
        ensure_running()


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


def worker_context() -> ForkContext | ForkServerContext | None:
    """None where no worker can be started safely. A daemon, such as one of `multiprocessing.Pool`, may have none."""
    if multiprocessing.current_process().daemon:
        return None
    threads = Path("/proc/self/task")
    is_alone = threads.is_dir() and len(list(threads.iterdir())) == 1
    return _server or (multiprocessing.get_context("fork") if is_alone else None)


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], while_waiting: Callable[[], None] = lambda: None
) -> list[Result]:
    """The results in order. The function is pickled once for each worker, so it may carry what the items share."""
    if (workers := min(core_count(), len(items))) < 2 or not (context := worker_context()):
        return [function(item) for item in items]
    with ProcessPoolExecutor(workers, context, _start_worker, (function,)) as pool:
        futures = [pool.submit(_result_for, item) for item in items]
        try:
            while wait(futures, timeout=_WAIT_SECONDS).not_done:
                while_waiting()
        finally:
            pool.shutdown(cancel_futures=True)  # or an interruption would wait for every item
    return [future.result() for future in futures]


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # collecting what it inherited would only copy those pages
    gc.set_threshold(100_000)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would otherwise wait for ever after the parent is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _result_for(item: Any) -> Any:
    return _work(item)
