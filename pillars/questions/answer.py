"""What a question returns, and what it says on the way."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from pillars.base.text import terminal_safe

if TYPE_CHECKING:
    import polars as pl

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Answer:
    rows: list[dict[str, Any]]
    columns: list[str]
    own_types: ClassVar[dict[str, str]] = {}  # of the columns that only this question has

    def frame(self) -> "pl.DataFrame":
        from pillars.questions.frames import typed_frame

        return typed_frame(self.rows, self.columns, self.own_types)


class PillarsWarning(UserWarning):
    """Something in your files bears on the answer, such as a row or a log that was left out."""


# Or a cell that is run again would lose its warnings. Appended, so that the user's own filters come first.
warnings.filterwarnings("always", category=PillarsWarning, append=True)


@contextmanager
def python_warnings() -> Iterator[Warn]:
    """Collects messages and issues them at the end, where they can point at the user's own line."""
    messages: list[str] = []
    try:
        yield messages.append
    finally:
        for message in messages:
            # Above this frame are contextlib, the API's function and its caller.
            warnings.warn(terminal_safe(message), PillarsWarning, stacklevel=4)
