"""Each measured uplift as factors: what the logs show first, then the model's split of the throughput."""

import math
from collections.abc import Callable, Iterator

from pillars.base.database import Row
from pillars.models.equation.cases import Interval
from pillars.models.explaining.attribution import CAUSES, UNEXPLAINED, Attributor, Split
from pillars.models.explaining.notes import cause_notes
from pillars.models.explaining.pairs import SIDES, result_ids
from pillars.models.fit.inputs import Inputs, training_share
from pillars.models.fit.model import Model
from pillars.models.hardware.chips import why_not_modelled

_OF_THE_UPLIFT = (
    *("benchmark", "round", "subject", "baseline", "subject_count", "baseline_count"),
    *("subject_result_id", "baseline_result_id", "uplift"),
)
# What each measured cause multiplies a result's time by.
_MEASURED: dict[str, Callable[[Row], float | None]] = {
    "samples": lambda result: result["samples_to_converge"],
    "evaluation": lambda result: (share := training_share(result)) and 1 / share,
    "scaling_factor": lambda result: result["scaling_factor"],
}


def why_unknown(model: Model, inputs: Inputs, accelerator: str, series: str) -> str | None:
    reason = why_not_modelled(inputs.accelerators[accelerator])
    return reason or (None if model.knows(series) else f"no result of {series} could be fitted")


def attribution_rows(model: Model, inputs: Inputs, uplifts: list[Row]) -> list[Row]:
    attributor = Attributor(model)
    splits: dict[tuple[str, str], Split] = {}
    found = []
    for uplift in uplifts:
        reasons = (why_unknown(model, inputs, uplift[side], uplift["comparable_series"]) for side in SIDES)
        reason, (subject, baseline) = next(filter(None, reasons), None), result_ids(uplift)
        if not reason and (subject, baseline) not in splits:
            # A pair is split once, so that its two directions mirror each other exactly.
            first, second = sorted((subject, baseline))
            splits[first, second] = attributor.split(inputs.measurements[first], inputs.measurements[second])
            splits[second, first] = _mirrored(splits[first, second])
        shared = {column: uplift[column] for column in _OF_THE_UPLIFT}
        shared["is_cross_round"] = inputs.by_id[subject]["round"] != inputs.by_id[baseline]["round"]
        if shared["is_cross_round"]:
            shared["round"] = None  # or a filter on one round would take in a pair that is half of another
        causes = _causes(inputs, uplift, reason or splits[subject, baseline])
        found += [shared | {"cause": row["cause"], "cause_order": order} | row for order, row in enumerate(causes, 1)]
    return found


def _mirrored(split: Split) -> Split:
    factors = {cause: Interval(1 / f.value, 1 / f.high, 1 / f.low) for cause, f in split.factors.items()}
    return split._replace(factors=factors)


def _causes(inputs: Inputs, uplift: Row, split: Split | str) -> Iterator[Row]:
    """In place of a split, the reason for having none."""
    subject, baseline = (inputs.by_id[result_id] for result_id in result_ids(uplift))
    measured = {}
    for cause, figure in _MEASURED.items():
        if (own := figure(subject)) and (other := figure(baseline)):
            measured[cause] = other / own
    notes = cause_notes(inputs, uplift, None if isinstance(split, str) else split)
    for cause in _MEASURED:
        if factor := measured.get(cause):
            yield _row(cause, Interval(factor, factor, factor), notes.get(cause)) | {"is_measured": True}
        else:
            yield _row(cause, 1.0, "not in the logs, so any difference is in unexplained")
    throughput = uplift["uplift"] / math.prod(measured.values())
    if isinstance(split, str):
        yield from (_row(cause, 1.0, "not modelled") for cause in CAUSES)
        yield _row(UNEXPLAINED, throughput, split)
        return
    for cause in CAUSES:
        yield _row(cause, split.factors[cause], notes.get(cause)) | {"is_joint": cause in split.joint}
    yield _row(UNEXPLAINED, Interval(*(throughput * end for end in split.factors[UNEXPLAINED])), notes[UNEXPLAINED])


def _row(cause: str, factor: Interval | float, note: str | None) -> Row:
    value, low, high = factor if isinstance(factor, Interval) else (factor, None, None)
    return {
        "cause": cause,
        "factor": value,
        "low_factor": low,
        "high_factor": high,
        "is_measured": False,
        "is_joint": False,
        "note": note,
    }
