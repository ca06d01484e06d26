"""A pair's way through other results: where its two chips met like for like, and each chip's steps from there."""

import math
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pillars.base.catalog.precisions import FORMAT_BITS
from pillars.base.catalog.rules import round_order
from pillars.base.database import Row
from pillars.models.explaining.bridges import (
    FARTHEST_COUNT_RATIO,
    Step,
    best_of_each_setup,
    change_of_precision,
    is_sound,
    setup_of,
    steps_between,
)
from pillars.models.fit.inputs import format_of


class Leg(NamedTuple):
    step: Step  # from the older result to the newer
    power: int  # 1 where the step's gain raises the uplift, and -1 where it lowers it


class Path(NamedTuple):
    subject: Row  # the two results where the chips met
    baseline: Row
    legs: list[Leg]

    @property
    def uplift(self) -> float:
        return float(self.baseline["accelerator_minutes"] / self.subject["accelerator_minutes"])


class Paths:
    def __init__(self, results: Iterable[Row]) -> None:
        """The comparable results of one series."""
        self._by_id = {result["result_id"]: result for result in results}
        self._all_bests = best_of_each_setup(self._by_id.values())
        self._bests, self._legs = cache(self._find_bests), cache(self._find_legs)

    def between(self, subject: Row, baseline: Row) -> Path:
        """The way that leaves least to the model; then the nearest to the pair's counts, and the earliest."""
        counts = [math.log2(result["accelerator_count"]) for result in (subject, baseline)]

        def weakness(path: Path) -> tuple[object, ...]:
            met = (path.subject, path.baseline)
            unmeasured = len(Step(*met).causes) + sum(_unmeasured(leg.step) for leg in path.legs)
            travelled = sum(abs(math.log2(r["accelerator_count"]) - own) for r, own in zip(met, counts, strict=True))
            ids = sorted(result["result_id"] for result in met)
            return unmeasured, round(travelled, 9), max(map(when_run, met)), len(path.legs), ids

        return min([Path(subject, baseline, []), *self._by_way_of_others(subject, baseline)], key=weakness)

    def borrowed_precision(self, one: Row, other: Row) -> Leg | None:
        """Where two chips differ in precision, what the narrower one brought to a sibling of the chip that used it."""
        for narrow, wide, power in ((one, other, 1), (other, one, -1)):
            if FORMAT_BITS[format_of(narrow["assumed_precision"])] < FORMAT_BITS[format_of(wide["assumed_precision"])]:
                sibling = change_of_precision(narrow, wide["assumed_precision"], self._all_bests)
                return sibling and Leg(sibling, power)
        return None

    def usual_software_gain(self, old: Row, new: Row) -> tuple[float, int]:
        """The throughput that software gained between two results' rounds, and the steps that show it.

        From each round to the next, it is the median of all chips that ran in both.
        """
        between = [
            steps for steps in self._software_steps if when_run(old) <= when_run(steps[0].before) < when_run(new)
        ]
        gain = math.prod(median(map(_throughput_gain, steps)) for steps in between)
        return max(1, gain), sum(map(len, between))

    @cached_property
    def _software_steps(self) -> list[list[Step]]:
        """For each two rounds in a row, the steps of every chip, count and precision that ran in both."""
        bests, found = self._all_bests, []
        for earlier, later in pairwise(sorted({best["run_round"] for best in bests.values()}, key=round_order)):
            twins = ((best, bests.get(setup_of(best | {"run_round": later}))) for best in bests.values())
            found.append([Step(best, twin) for best, twin in twins if twin and best["run_round"] == earlier])
        return [steps for steps in found if steps]

    def _by_way_of_others(self, subject: Row, baseline: Row) -> Iterator[Path]:
        if not (is_sound(subject) and is_sound(baseline)):
            return
        # Later rounds are left out, so that they do not change which results explain this pair.
        until = max(subject["round_order"], baseline["round_order"])
        fewest = min(subject["accelerator_count"], baseline["accelerator_count"]) / FARTHEST_COUNT_RATIO
        for one in self._bests(subject["accelerator"], until):
            for other in self._bests(baseline["accelerator"], until):
                if one["accelerator_count"] >= fewest and {"scale", "software"}.isdisjoint(Step(one, other).causes):
                    own = self._legs(one["result_id"], subject["result_id"], until)
                    theirs = self._legs(other["result_id"], baseline["result_id"], until)
                    if own or theirs:
                        yield Path(one, other, [*own, *(Leg(step, -power) for step, power in theirs)])

    def _find_bests(self, accelerator: str, until: int) -> list[Row]:
        known = (r for r in self._by_id.values() if r["accelerator"] == accelerator and r["round_order"] <= until)
        return [*best_of_each_setup(known).values()]

    def _find_legs(self, met_id: str, end_id: str, until: int) -> list[Leg]:
        """They end at the best result of the end's setup. What a slower entry lacks of that is no cause's doing."""
        met, end = self._by_id[met_id], self._by_id[end_id]
        end = next(best for best in self._bests(end["accelerator"], until) if setup_of(best) == setup_of(end))
        if end is met:
            return []
        kin = [
            r for r in self._by_id.values() if r["architecture"] == end["architecture"] and r["round_order"] <= until
        ]
        if when_run(end) < when_run(met):
            return [Leg(step, -1) for step in steps_between(end, met, kin)]
        return [Leg(step, 1) for step in steps_between(met, end, kin)]


def when_run(result: Row) -> int:
    return round_order(result["run_round"])


def _throughput_gain(step: Step) -> float:
    before, after = (result["samples_per_second_per_accelerator"] for result in (step.before, step.after))
    return float(after / before) if before and after else step.factor


def _unmeasured(step: Step) -> float:
    if step.sibling:
        return 0.5
    return len(step.causes) if len(step.causes) > 1 else not step.is_measure
