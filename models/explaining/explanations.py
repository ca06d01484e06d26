"""Each uplift as factors: the steps that results measure, then the model's split of the step from chip to chip."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from pillars.base.database import Row
from pillars.models.equation.cases import Interval
from pillars.models.explaining.attribution import CAUSES, UNEXPLAINED, Attributor, Split
from pillars.models.explaining.bridges import Step
from pillars.models.explaining.gain_factors import parts_of
from pillars.models.explaining.notes import borrowed_software_note, cause_notes, doubts, path_in_words, step_note
from pillars.models.explaining.pairs import AS_BEST, SIDES, result_ids
from pillars.models.explaining.paths import Leg, Path, Paths, when_run
from pillars.models.fit.inputs import Inputs, format_of, training_share
from pillars.models.fit.model import Model
from pillars.models.hardware.chips import why_not_modelled
from pillars.models.predicting.curves import around

_OF_THE_UPLIFT = (
    *("benchmark", "subject", "baseline", "subject_count", "baseline_count"),
    *("subject_result_id", "baseline_result_id", "uplift", "is_cross_round"),
)
# What each cause that the logs show multiplies a result's time by.
_LOGGED: dict[str, Callable[[Row], float | None]] = {
    "samples": lambda result: result["samples_to_converge"],
    "evaluation": lambda result: (share := training_share(result)) and 1 / share,
    "scaling_factor": lambda result: result["scaling_factor"],
}
_ALL_CAUSES = (*_LOGGED, *CAUSES[:-1], "software", CAUSES[-1])
_DOUBT_OF_A_FILLED_STEP = 0.05  # assumed, on either side of its logarithm


class _Part(NamedTuple):
    """Of one cause, in one step."""

    cause: str
    factor: Interval | None  # None where it is not known
    is_measured: bool
    note: str | None
    is_joint: bool = False


def why_unknown(model: Model, inputs: Inputs, accelerator: str, series: str) -> str | None:
    reason = why_not_modelled(inputs.accelerators[accelerator])
    return reason or (None if model.knows(series) else f"no result of {series} could be fitted")


def attribution_rows(model: Model, inputs: Inputs, uplifts: list[Row]) -> list[Row]:
    """For each pair and cause: its factor, and the one between the two chips' bests."""
    explainer, found = Explainer(model, inputs), []
    for uplift in uplifts:
        shared = {column: uplift[column] for column in _OF_THE_UPLIFT}
        # Only a pair of `uplifts` has a round, so that a filter on round and count finds one pair.
        shared["round"] = uplift["round"] if uplift["is_best_of_round"] and not uplift["is_cross_round"] else None
        shared["best_uplift"] = uplift.get("best_uplift")
        best_ids = {
            f"{side}_best_result_id": shared["best_uplift"] and uplift[f"{side}_best_result_id"] for side in SIDES
        }
        own = explainer.causes(*result_ids(uplift))
        bests = explainer.causes(*best_ids.values()) if shared["best_uplift"] else [{}] * len(own)
        found += [
            shared | row | best_ids | {renamed: best.get(column) for column, renamed in AS_BEST.items()}
            for row, best in zip(own, bests, strict=True)
        ]
    return found


class Explainer:
    def __init__(self, model: Model, inputs: Inputs) -> None:
        self._model, self._inputs, self._attributor = model, inputs, Attributor(model)
        self._paths = cache(lambda series: Paths(r for r in inputs.results if r["comparable_series"] == series))
        self.causes, self._split = cache(self._find_causes), cache(self._find_split)

    def model_split(self, step: Step) -> Mapping[str, float] | None:
        if not (step.before["is_comparable"] and step.after["is_comparable"]):
            return None
        split = self._split(step.after["result_id"], step.before["result_id"], precision=None)
        return None if isinstance(split, str) else {cause: factor.value for cause, factor in split.factors.items()}

    def _find_split(self, *ids: str, precision: str | None) -> Split | str:
        """With both at one precision, if that is given. In place of a split, the reason for having none."""
        for result in map(self._inputs.by_id.__getitem__, ids):
            if reason := why_unknown(self._model, self._inputs, result["accelerator"], result["comparable_series"]):
                return reason
        # A pair is split once, so that its two directions mirror each other exactly.
        if ids[0] > ids[1] and isinstance(split := self._split(*ids[::-1], precision=precision), Split):
            return split._replace(factors={cause: _inverse(factor) for cause, factor in split.factors.items()})
        # Both are given the later round's software, so that no drift between rounds enters the split.
        sides = [self._inputs.measurements[result_id] for result_id in ids]
        rounds = max((side.setting for side in sides), key=lambda setting: setting.round.year).rounds
        settings = [
            replace(side.setting, rounds=rounds, precision=precision or side.setting.precision) for side in sides
        ]
        return self._attributor.split(*(replace(s, setting=new) for s, new in zip(sides, settings, strict=True)))

    def _find_causes(self, *ids: str) -> list[Row]:
        subject, baseline = map(self._inputs.by_id.__getitem__, ids)
        uplift = Path(subject, baseline, []).uplift
        paths = self._paths(subject["comparable_series"])
        path = paths.between(subject, baseline)
        borrowed = paths.borrowed_precision(path.subject, path.baseline)
        shared_precision = borrowed and format_of(borrowed.step.before["assumed_precision"])
        split = self._split(path.subject["result_id"], path.baseline["result_id"], precision=shared_precision)
        steps = [part for leg in path.legs for part in self._parts_of_leg(leg)]
        parts = defaultdict(list)
        for part in (*steps, *self._parts_where_they_met(path, split, borrowed)):
            parts[part.cause].append(part)
        found = [_row(cause, parts[cause]) for cause in _ALL_CAUSES]

        rest = uplift / math.prod(row["factor"] for row in found)
        of_legs = {cause: _row(cause, [part for part in steps if part.cause == cause])["factor"] for cause in parts}
        outside = uplift / path.uplift / math.prod(of_legs.values())
        remarks = doubts(self._inputs, path, outside)
        if isinstance(split, str):
            found.append(_row(UNEXPLAINED, [_Part(UNEXPLAINED, None, False, "; ".join([split, *remarks]))]))
            found[-1]["factor"] = rest
        else:
            modelled = split.factors[UNEXPLAINED]
            ends = Interval(*(rest * end / modelled.value for end in modelled))
            found.append(_row(UNEXPLAINED, [_Part(UNEXPLAINED, ends, False, "; ".join(remarks))]))
        shared = {
            "path": path_in_words(path, of_legs, outside, (subject, baseline)),
            "met_uplift": path.uplift,
            "met_subject_result_id": path.subject["result_id"],
            "met_baseline_result_id": path.baseline["result_id"],
        }
        return [row | shared | {"cause_order": order} for order, row in enumerate(found, 1)]

    def _parts_of_leg(self, leg: Leg) -> Iterator[_Part]:
        step = leg.step
        for cause, (factor, basis) in parts_of(step, self.model_split).items():
            # A later entry that is slower shows no loss of software, but a weaker system or less tuning.
            gain = 1 if cause == "software" and factor < 1 else factor
            gain *= step.before["accelerator_count"] / step.after["accelerator_count"] if cause == "scale" else 1
            interval = around(leg.power * math.log(gain), 0 if basis == "measured" else _DOUBT_OF_A_FILLED_STEP)
            note = step_note(step, cause, gain, basis)
            yield _Part(cause, None if basis == "unknown" else interval, basis == "measured", note)

    def _parts_where_they_met(self, path: Path, split: Split | str, borrowed: Leg | None) -> Iterator[_Part]:
        notes = cause_notes(self._inputs, path, None if isinstance(split, str) else split)
        for cause, figure in _LOGGED.items():
            if (own := figure(path.subject)) and (other := figure(path.baseline)):
                yield _Part(cause, Interval(*[other / own] * 3), True, notes.get(cause))
            else:
                yield _Part(cause, None, False, "not in the logs, so any difference is in unexplained")
        if path.subject["run_round"] != path.baseline["run_round"]:
            old, new = sorted((path.subject, path.baseline), key=when_run)
            gain, steps = self._paths(old["comparable_series"]).usual_software_gain(old, new)
            log_gain = math.log(gain) * (1 if new is path.subject else -1)
            factor = around(log_gain, math.hypot(_DOUBT_OF_A_FILLED_STEP, log_gain / 2)) if steps else None
            yield _Part("software", factor, False, borrowed_software_note(old, new, gain, steps))
        if borrowed:
            factor = around(borrowed.power * math.log(borrowed.step.factor), _DOUBT_OF_A_FILLED_STEP)
            note = step_note(borrowed.step, "precision", borrowed.step.factor, "measured")
            yield _Part("precision", factor, False, f"borrowed: {note}")
        for cause in CAUSES:
            if isinstance(split, str):
                yield _Part(cause, None, False, "not modelled")
            else:
                yield _Part(cause, split.factors[cause], False, notes.get(cause), cause in split.joint)


def _inverse(factor: Interval) -> Interval:
    return Interval(1 / factor.value, 1 / factor.high, 1 / factor.low)


def _row(cause: str, parts: list[_Part]) -> Row:
    """A cause is measured where results show it, and the model adds nothing."""
    known = [part.factor for part in parts if part.factor]
    value, low, high = (math.prod(getattr(factor, end) for factor in known) for end in Interval._fields)
    is_known = bool(known or not parts)
    return {
        "cause": cause,
        "factor": float(value),
        "low_factor": float(low) if is_known else None,
        "high_factor": float(high) if is_known else None,
        "is_measured": any(part.is_measured for part in parts) and low == high,
        "is_joint": any(part.is_joint for part in parts),
        "note": "; ".join(part.note for part in parts if part.note) or None,
    }
