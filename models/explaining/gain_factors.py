"""A gain's factors: measured where a step changes one cause, modelled where it changes several."""

import math
from collections.abc import Callable, Mapping

from pillars.base.database import Row
from pillars.models.explaining.bridges import CAUSES, Step, is_possible

# The model's factors of throughput per chip for a step, by the model's causes. None where it cannot describe a chip.
ModelSplit = Callable[[Step], Mapping[str, float] | None]

# A cause of the model goes to the first of these that changes in the step, and otherwise stays unexplained.
_OWNERS = {
    "compute": ("hardware",),
    "memory": ("hardware",),
    "interconnect": ("hardware",),
    "power": ("hardware",),
    "precision": ("precision",),
    "scale": ("scale",),
    "parallelism": ("scale",),
    "maturity": ("hardware",),  # a measured ratio of two chips holds their maturity too
}
_MOST_UNEXPLAINED = 1.25  # past this, the model's factors would mislead


def split_columns(steps: list[Step], model_split: ModelSplit) -> Row:
    factors, bases, unexplained = dict.fromkeys(CAUSES, 1.0), dict.fromkeys(CAUSES, "unchanged"), 1.0
    for step in steps:
        parts = parts_of(step, model_split)
        for cause, (factor, basis) in parts.items():
            factors[cause] *= factor
            bases[cause] = basis
        unexplained *= step.factor / math.prod(factor for factor, _ in parts.values())
    return {
        **{f"{cause}_factor": factors[cause] for cause in CAUSES},
        **{f"{cause}_basis": bases[cause] for cause in CAUSES},
        "unexplained_factor": unexplained,
    }


def parts_of(step: Step, model_split: ModelSplit) -> dict[str, tuple[float, str]]:
    """Each cause's factor and basis."""
    if len(step.causes) == 1:
        return {step.causes[0]: (step.factor, "measured") if step.is_measure else (1.0, "unknown")}
    if step.sibling:
        precision = step.sibling.factor
        return {"precision": (precision, "borrowed"), "software": (step.factor / precision, "remainder")}
    if throughput := model_split(step):
        parts = {cause: (factor, "modelled") for cause, factor in _modelled(step, throughput).items()}
        rest = step.factor / math.prod(factor for factor, _ in parts.values())
        if "software" in parts:
            # The model's drift between rounds is no measure of software. On one chip, software is what is left.
            parts["software"], rest = ((1.0, "unknown"), rest) if "hardware" in parts else ((rest, "remainder"), 1)
        fits = abs(math.log(rest)) <= math.log(_MOST_UNEXPLAINED)
        if fits and all(is_possible(cause, factor, step.before, step.after) for cause, (factor, _) in parts.items()):
            return parts
    return dict.fromkeys(step.causes, (1.0, "unknown"))


def _modelled(step: Step, throughput: Mapping[str, float]) -> dict[str, float]:
    parts = dict.fromkeys(step.causes, 1.0)
    for cause, owners in _OWNERS.items():
        if owner := next((owner for owner in owners if owner in parts), None):
            parts[owner] *= throughput[cause]
    if "scale" in parts:
        parts["scale"] *= step.after["accelerator_count"] / step.before["accelerator_count"]
        # More chips take a larger batch, which needs more samples to converge.
        before, after = step.before["samples_to_converge"], step.after["samples_to_converge"]
        if before and after and step.before["global_batch_size"] != step.after["global_batch_size"]:
            parts["scale"] *= before / after
    return parts
