"""How much faster is one chip, or one architecture, than another?"""

from dataclasses import dataclass
from typing import Any

from pillars.base.database import Row
from pillars.base.errors import UsageError
from pillars.questions.answer import Answer
from pillars.questions.options import AnyPath, check_text, text
from pillars.questions.release import Release, current_release
from pillars.questions.uplift.architectures import Architectures, architecture_uplifts, architectures_meant, growth
from pillars.questions.uplift.chips import bests_beside, measured_uplifts, where_else
from pillars.questions.uplift.choosing import Narrowing


@dataclass(frozen=True)
class Uplifts(Answer):
    hints: list[str]  # where else the two chips met
    bests: list[Row]
    architectures: Architectures | None
    growth: list[Row]  # of two architectures, where no option narrows the question


def uplift(subject: str, baseline: str, *, home: AnyPath | None = None, **options: Any) -> Uplifts:
    with current_release(home) as release:
        return chosen_uplifts(release, subject, baseline, **options)


def chosen_uplifts(release: Release, subject: str, baseline: str, submitter: str | None, **options: Any) -> Uplifts:
    """The other options are those of a `Narrowing`."""
    names, typed = (text("subject", subject), text("baseline", baseline)), Narrowing(**options)
    check_text(submitter=submitter)
    connection, hints, grown = release.connection, [], []
    if not (architectures := architectures_meant(connection, *names)):
        pairs = measured_uplifts(connection, *names, typed, submitter)
        hints = [] if submitter else where_else(connection, pairs)
    elif submitter:
        example = " ".join(chips[0] for chips in architectures.chips.values())
        raise UsageError(f"--submitter compares two chips, such as {example}, and not two architectures.")
    else:
        pairs = architecture_uplifts(connection, architectures, typed)
        grown = growth(connection, architectures) if typed == Narrowing() else []
    return Uplifts(pairs, list(pairs[0]), hints, bests_beside(connection, pairs), architectures, grown)
