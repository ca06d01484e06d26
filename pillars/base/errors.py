"""Failures that are reported to the user as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class PillarsError(Exception):
    """Something failed: exit status 1."""


class UsageError(PillarsError):
    """The request itself is wrong: exit status 2."""


def unknown_name(kind: str, typed: str, valid: Iterable[str]) -> UsageError:
    by_lowercase = {name.lower(): name for name in valid}
    nearest = get_close_matches(typed.lower(), by_lowercase, n=4, cutoff=0.5)
    nearest = nearest or get_close_matches(typed.lower(), by_lowercase, n=8, cutoff=0)
    advice = f" Nearest: {', '.join(by_lowercase[name] for name in nearest)}." if nearest else ""
    return UsageError(f"Unknown {kind} {typed!r}.{advice}")
