"""Great Expectations on all cores, and its import, which takes seconds, out of the way of the first steps."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module

from pillars.base.workers import helper_process, parallel_map
from pillars.expectations.checks import Check, Documents, Subject

_helpers: list[Executor] = []


def validate_tables(subjects: Sequence[Subject]) -> list[tuple[list[Check], Documents]]:
    return _helpers[-1].submit(_validate, subjects).result() if _helpers else _validate(subjects)


def _validate(subjects: Sequence[Subject]) -> list[tuple[list[Check], Documents]]:
    from pillars.expectations.validation import validate_table

    return parallel_map(validate_table, subjects)


def _import_great_expectations() -> None:
    import_module("pillars.expectations.validation")


@contextmanager
def validator_with_head_start() -> Iterator[None]:
    """Within it, tables are validated in another process, which gets ready while this one goes on."""
    with helper_process() as helper:
        helper.submit(_import_great_expectations)
        _helpers.append(helper)
        try:
            yield
        finally:
            _helpers.pop()
