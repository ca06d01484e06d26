"""Checks of an option's value, whether it was typed in a shell or passed from Python."""

from collections.abc import Iterable
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from pillars.base.errors import UsageError

AnyPath = str | PathLike[str]


def whole_number(option: str, value: object, most: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"--{option} takes a whole number from 1 up, not {value!r}.")
    if int(value) > most:
        raise UsageError(f"--{option} takes a whole number up to {most:,}, not {value!r}.")
    return int(value)


def check_text(**options: object) -> None:
    for option, value in options.items():
        if value is not None:
            text(option, value)


def text(option: str, value: object) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{option} takes text, not {value!r}.")
    return value


def check_flags(**options: object) -> None:
    """Or "no" would mean yes."""
    for option, value in options.items():
        if value not in (True, False):
            raise UsageError(f"{option} takes True or False, not {value!r}.")


def one_or_several(value: object) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def as_path(option: str, value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise UsageError(f"{option} takes a path, not a value of type {type(value).__name__}.")
    return Path(value).expanduser()
