"""Parsing many files on all cores."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from math import ceil
from typing import Protocol

from pillars.base.workers import parallel_map, worker_count
from pillars.pipelines.submissions.parsers.facts import Facts, Unreadable
from pillars.pipelines.submissions.parsers.files import Kind, parse_file

_FILES_PER_CLAIM = 40
_LAST_CLAIMS = 16
_FILES_WORTH_A_WORKER = 100

Files = Sequence[tuple[str, Kind]]


class Reader(Protocol):
    def read(self, names: Iterable[str], /) -> Iterator[Iterator[bytes]]: ...


def _parse(reader: Reader, files: Files, positions: Iterable[int]) -> dict[int, Facts]:
    parsed: dict[int, Facts] = {}
    to_read, to_parse = tee(positions)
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
    claimed = multiprocessing.get_context("fork").Value("q", 0)  # how many files all the workers have taken
    shown = 0

    def claims() -> Iterator[int]:
        while True:
            with claimed.get_lock():
                start = claimed.value
                # Fewer towards the end, so that the workers finish together.
                claimed.value = end = start + min(ceil((len(files) - start) / _LAST_CLAIMS), _FILES_PER_CLAIM)
            if start == end:
                return
            yield from range(start, end)

    def show_progress() -> None:
        nonlocal shown
        advance((now := claimed.get_obj().value) - shown)
        shown = now

    # One read for all of a worker's files: git is three times as fast with its cache of deltas kept.
    workers = range(min(max(len(files) // _FILES_WORTH_A_WORKER, 1), worker_count()))
    shares = parallel_map(lambda _: _parse(reader, files, claims()), workers, show_progress)
    show_progress()
    parsed = {position: facts for share in shares for position, facts in share.items()}
    return [parsed[position] for position in range(len(files))]
