"""Parsing many files on all cores."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from math import ceil
from typing import TYPE_CHECKING, Protocol

from pillars.base.workers import core_count, parallel_map, worker_context
from pillars.pipelines.submissions.parsers.facts import Facts, Unreadable
from pillars.pipelines.submissions.parsers.files import Kind, parse_file

if TYPE_CHECKING:
    from multiprocessing.sharedctypes import Synchronized

_FILES_PER_CLAIM = 40
_LAST_CLAIMS = 16
_FILES_WORTH_A_WORKER = 100

Files = Sequence[tuple[str, Kind]]


class Reader(Protocol):
    def read(self, names: Iterable[str], /) -> Iterator[Iterator[bytes]]: ...


def _claims(claimed: "Synchronized[int]", count: int) -> Iterator[int]:
    """The positions that this worker takes. `claimed` is how many all the workers have taken."""
    while True:
        with claimed.get_lock():
            start = claimed.value
            # Fewer towards the end, so that the workers finish together.
            claimed.value = end = start + min(ceil((count - start) / _LAST_CLAIMS), _FILES_PER_CLAIM)
        if start == end:
            return
        yield from range(start, end)


def _parse(reader: Reader, files: Files, claimed: "Synchronized[int]", worker: int) -> dict[int, Facts]:
    parsed: dict[int, Facts] = {}
    to_read, to_parse = tee(_claims(claimed, len(files)))
    for chunks, position in zip(reader.read(files[position][0] for position in to_read), to_parse, strict=True):
        try:
            parsed[position] = parse_file(files[position][1], chunks)
        except OSError as error:
            parsed[position] = Unreadable(f"it cannot be opened ({error.strerror})")
    return parsed


def parse_files(reader: Reader, files: Files, advance: Callable[[int], None] = lambda count: None) -> list[Facts]:
    """The facts of each file, named as the reader names them."""
    if not files:
        return []
    claimed = (worker_context() or multiprocessing.get_context("fork")).Value("q", 0)
    shown = 0

    def show_progress() -> None:
        nonlocal shown
        advance((now := claimed.get_obj().value) - shown)
        shown = now

    # One read for all of a worker's files: git is three times as fast with its cache of deltas kept.
    workers = range(min(max(len(files) // _FILES_WORTH_A_WORKER, 1), core_count()))
    shares = parallel_map(partial(_parse, reader, files, claimed), workers, show_progress)
    show_progress()
    parsed = {position: facts for share in shares for position, facts in share.items()}
    return [parsed[position] for position in range(len(files))]
