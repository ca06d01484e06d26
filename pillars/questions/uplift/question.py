"""How much faster is one chip, or one architecture, than another?"""

from dataclasses import dataclass

from pillars.base.database import Row
from pillars.base.errors import UsageError
from pillars.questions.answer import Answer
from pillars.questions.options import AnyPath, check_text, text, whole_number
from pillars.questions.release import Release, current_release
from pillars.questions.uplift.architectures import Architectures, architecture_uplifts, architectures_meant, growth
from pillars.questions.uplift.chips import bests_beside, measured_uplifts, where_else


@dataclass(frozen=True)
class Uplifts(Answer):
    hints: list[str]  # where else the two chips met
    bests: list[Row]
    architectures: Architectures | None
    growth: list[Row]  # of two architectures, where no option narrows the question


def uplift(
    subject: str,
    baseline: str,
    *,
    round: str | None,
    submitter: str | None,
    benchmark: str | None,
    count: int | None,
    home: AnyPath | None = None,
) -> Uplifts:
    with current_release(home) as release:
        return chosen_uplifts(release, subject, baseline, round, submitter, benchmark, count)


def chosen_uplifts(
    release: Release,
    subject: str,
    baseline: str,
    round: str | None,
    submitter: str | None,
    benchmark: str | None,
    count: int | None,
) -> Uplifts:
    names = text("subject", subject), text("baseline", baseline)
    check_text(round=round, submitter=submitter, benchmark=benchmark)
    count = None if count is None else whole_number("count", count)
    connection, hints, grown = release.connection, [], []
    if not (architectures := architectures_meant(connection, *names)):
        pairs = measured_uplifts(connection, *names, round, submitter, benchmark, count)
        hints = [] if submitter else where_else(connection, pairs)
    elif submitter:
        example = " ".join(chips[0] for chips in architectures.chips.values())
        raise UsageError(f"--submitter compares two chips, such as {example}, and not two architectures.")
    else:
        pairs = architecture_uplifts(connection, architectures, round, benchmark, count)
        grown = [] if round or benchmark or count else growth(connection, architectures)
    return Uplifts(pairs, list(pairs[0]), hints, bests_beside(connection, pairs), architectures, grown)
