"""The way from one result to another through other results, changing one thing at a time where the results allow."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from operator import itemgetter
from typing import NamedTuple

from pillars.base.database import Row

COLUMN_OF = {
    "hardware": "accelerator",
    "scale": "accelerator_count",
    "precision": "assumed_precision",
    "software": "run_round",
}
CAUSES = tuple(COLUMN_OF)

# What a chip or a round brings on far fewer chips says little about the two results.
FARTHEST_COUNT_RATIO = 16
# Equal setups differ by about this much, so a step may go this far against what its cause can do.
_NOISE = 1.03

Setup = tuple[object, ...]


class Step(NamedTuple):
    before: Row
    after: Row
    sibling: "Step | None" = None  # the same change of precision, alone, on another chip of the architecture

    @property
    def causes(self) -> list[str]:
        return [cause for cause, column in COLUMN_OF.items() if self.before[column] != self.after[column]]

    @property
    def factor(self) -> float:
        return float(self.before["time_to_train_minutes"] / self.after["time_to_train_minutes"])

    @property
    def is_possible(self) -> bool:
        """For a step of one cause."""
        return is_possible(self.causes[0], self.factor, self.before, self.after)

    @property
    def is_measure(self) -> bool:
        """Whether a step of one cause measures it. A later round does even where it is slower."""
        return self.causes == ["software"] or self.is_possible


def steps_between(old: Row, new: Row, of_the_series: Iterable[Row]) -> list[Step]:
    """The way that measures the most causes alone. At worst it is the one step from `old` to `new`."""
    bridges = best_of_each_setup(of_the_series) | {setup_of(old): old, setup_of(new): new}
    ways = [
        [Step(*pair) for pair in pairwise(way)] for way in (*_ways(old, new, bridges), *_detours(old, new, bridges))
    ]
    return [_with_sibling(step, bridges) for step in min(filter(_is_credible, ways), key=_weakness)]


def best_of_each_setup(results: Iterable[Row]) -> dict[Setup, Row]:
    """Of the sound results. Runs that were entered again stand where they were first entered."""
    bests: dict[Setup, Row] = {}
    for result in sorted(
        filter(is_sound, results), key=itemgetter("time_to_train_minutes", "round_order", "result_id")
    ):
        bests.setdefault(setup_of(result), result)
    return bests


def is_possible(cause: str, factor: float, old: Row, new: Row) -> bool:
    """A newer round or format is no slower, and more chips are neither slower nor faster than in proportion."""
    if cause == "scale":
        least, most = sorted((1, (new["accelerator_count"] or 1) / (old["accelerator_count"] or 1)))
        return bool(least / _NOISE <= factor <= most * _NOISE)
    return cause == "hardware" or factor >= 1 / _NOISE


def setup_of(result: Row) -> Setup:
    return tuple(result[column] for column in COLUMN_OF.values())


def is_sound(result: Row) -> bool:
    is_precision_settled = result["assumed_precision"] == result["lowest_possible_precision"]
    return bool(result["is_comparable"] and is_precision_settled and not result["is_far_behind"])


def _ways(start: Row, end: Row, bridges: dict[Setup, Row]) -> Iterator[list[Row]]:
    """Every way on which each cause changes once."""
    yield [start, end]
    columns = [COLUMN_OF[cause] for cause in Step(start, end).causes]
    for size in range(1, len(columns)):
        for changed in combinations(columns, size):
            if bridge := bridges.get(setup_of(start | {column: end[column] for column in changed})):
                yield from ([start, *rest] for rest in _ways(bridge, end, bridges))


def _detours(old: Row, new: Row, bridges: dict[Setup, Row]) -> Iterator[list[Row]]:
    """Two setups on different counts can be compared at a third count that both ran."""
    ends = {old["accelerator_count"], new["accelerator_count"]}
    if len(ends) == 1 or not all(ends):
        return
    for count in sorted({bridge["accelerator_count"] for bridge in bridges.values()} - ends):
        start, end = (bridges.get(setup_of(result | {"accelerator_count": count})) for result in (old, new))
        if start and end and count * FARTHEST_COUNT_RATIO >= min(ends):
            yield from ([old, *way, new] for way in _ways(start, end, bridges))


def _is_credible(steps: list[Step]) -> bool:
    """A weak system among the bridges shows as a factor that its cause cannot bring."""
    measured: dict[str, float] = {}
    for step in steps:
        if len(steps) > 1 and len(step.causes) == 1:
            measured[step.causes[0]] = measured.get(step.causes[0], 1) * step.factor
    return all(is_possible(cause, factor, steps[0].before, steps[-1].after) for cause, factor in measured.items())


def change_of_precision(result: Row, precision: str, bridges: dict[Setup, Row]) -> Step | None:
    """From that precision to the result's, measured in its round and at its count on a chip of its architecture."""
    for after in bridges.values():
        if after["architecture"] and after["architecture"] == result["architecture"]:
            before = bridges.get(setup_of(after | {"assumed_precision": precision}))
            if before and Step(result, after).causes == ["hardware"] and Step(before, after).is_possible:
                return Step(before, after)
    return None


def _with_sibling(step: Step, bridges: dict[Setup, Row]) -> Step:
    """A new format comes with a new round, and a chip seldom runs the old one again. Its sibling may."""
    if step.causes != ["precision", "software"]:
        return step
    sibling = change_of_precision(step.after, step.before["assumed_precision"], bridges)
    return step._replace(sibling=sibling) if sibling and step.factor / sibling.factor >= 1 / _NOISE else step


def _weakness(steps: list[Step]) -> tuple[int, float, int]:
    """The causes left to the model, then the distance travelled in counts, then the changes of submitter."""
    counts = [math.log(step.after["accelerator_count"] or 1) for step in steps]
    counts.insert(0, math.log(steps[0].before["accelerator_count"] or 1))
    return (
        sum(len(step.causes) for step in steps if len(step.causes) > 1),
        round(sum(abs(after - before) for before, after in pairwise(counts)), 9),
        sum(step.before["organization"] != step.after["organization"] for step in steps),
    )
