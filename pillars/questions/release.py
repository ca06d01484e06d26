"""The current release, kept open between questions, since a release never changes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pillars.base.database import attach_release
from pillars.base.errors import PillarsError
from pillars.base.home import Home
from pillars.base.manifest import why_unanswerable
from pillars.base.settings import Settings
from pillars.questions.options import AnyPath, as_path

if TYPE_CHECKING:
    from pillars.models.plans.planner import Planner
    from pillars.models.predicting.predictor import Predictor


class Release:
    def __init__(self, path: Path) -> None:
        if reason := why_unanswerable(path):
            raise PillarsError(reason)
        # In an engine of its own, which nothing that a user does to their connections can touch.
        self.connection = attach_release(path)

    @cached_property
    def predictor(self) -> "Predictor":
        from pillars.models.predicting.predictor import Predictor

        return Predictor(self.connection)

    @cached_property
    def planner(self) -> "Planner":
        from pillars.models.plans.planner import Planner

        return Planner(self.predictor)


_open: dict[tuple[Path, int], Release] = {}  # one at most, so that no pruned release stays on the disk for long
_one_question_at_a_time = threading.RLock()


def current_path(home: AnyPath | None) -> Path:
    folder = Settings.from_environment().home if home is None else Home(as_path("home", home).absolute())
    return folder.current_release()


@contextmanager
def current_release(home: AnyPath | None) -> Iterator[Release]:
    with _one_question_at_a_time:
        path = current_path(home)
        # The time tells a home that was replaced, or a file that was damaged, from what was opened.
        key = path, (path / "warehouse.duckdb").stat().st_mtime_ns
        if key not in _open:
            if _open:
                _open.popitem()[1].connection.close()
            _open[key] = Release(path)
        yield _open[key]
