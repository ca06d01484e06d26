"""The model in reverse: how many chips does it take?"""

from bisect import bisect_left
from collections.abc import Sequence

from pillars.base.database import Row
from pillars.base.errors import PillarsError
from pillars.models.equation.cases import Interval
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER
from pillars.models.predicting.predictor import Predictor, Question


def _in_whole_servers(count: int) -> int:
    """Rounded up, unless it is a part of one server."""
    return count if count <= CHIPS_IN_A_SERVER else count + -count % CHIPS_IN_A_SERVER


# About 4% apart: the counts at which a search for the smallest sufficient one looks first.
_SEARCHED_COUNTS = sorted({_in_whole_servers(round(2 ** (step / 16))) for step in range(16 * 17 + 1)})


def count_to_reach(predictor: Predictor, question: Question, target: Question | float) -> Row:
    """The answer at the fewest servers that are as fast as another system, or finish within some minutes."""
    if isinstance(target, Question) and not target.fits_in_memory:
        raise PillarsError(f"{target.why_it_does_not_fit()}.")

    def speedups(counts: Sequence[int]) -> list[Interval]:
        cases = [question.at(count).case for count in counts]
        if isinstance(target, Question):
            return [predictor.curves.speedup(case, target.case) for case in cases]
        times = map(predictor.curves.predict, cases)
        return [Interval(target / t.minutes, target / t.high_minutes, target / t.low_minutes) for t in times]

    fewest = _in_whole_servers(max(1, question.fewest_chips))
    counts = [fewest, *(count for count in _SEARCHED_COUNTS if count > fewest)]
    coarse = speedups(counts)

    def first(end: str) -> int | None:
        def suffices(speedup: Interval) -> bool:
            return bool(getattr(speedup, end) >= 1 - 1e-9)

        if (index := next((i for i, speedup in enumerate(coarse) if suffices(speedup)), None)) is None:
            return None
        start = _in_whole_servers(counts[index - 1] + 1) if index else fewest
        between = range(start, counts[index] + 1, CHIPS_IN_A_SERVER)
        return between[bisect_left(between[:-1], True, key=lambda count: suffices(speedups([count])[0]))]

    if (count := first("value")) is None:
        raise PillarsError(
            f"No count of {question.accelerator} up to {counts[-1]:,} is predicted to be that fast on "
            f"{question.benchmark}: each added chip brings less."
        )
    found = question.at(count)
    [row] = predictor.comparisons([(found, target)]) if isinstance(target, Question) else predictor.answers([found])
    return row | {"low_count": first("high"), "high_count": first("low")}
