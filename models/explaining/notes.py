"""What differs between two results, in a few words for each cause. The subject comes first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pillars.base.catalog.accelerators import traits
from pillars.base.catalog.precisions import BASE_PRECISION
from pillars.base.database import Row
from pillars.models.equation.cases import Measurement
from pillars.models.explaining.attribution import Split
from pillars.models.explaining.bridges import COLUMN_OF, Step
from pillars.models.explaining.paths import Path
from pillars.models.fit.inputs import Inputs, is_precision_open, training_share
from pillars.models.hardware.sustained import Share

_BASES = {
    "measured": "",
    "borrowed": ", as a chip of its architecture did",
    "remainder": ", as the rest of a step of several causes",
    "modelled": ", by the model, in a step of several causes",
    "unknown": "",
}


def cause_notes(inputs: Inputs, path: Path, split: Split | None) -> dict[str, str | None]:
    """For the two results where the chips met."""
    results = [path.subject, path.baseline]
    shares = [share and 1 - share for share in map(training_share, results)]
    remarks: dict[str, list[str | None]] = {
        "samples": [_against([r["samples_to_converge"] for r in results], "{} to converge", ",.0f")],
        "evaluation": [_against(shares, "{} of the time not training", ".1%")],
        "scaling_factor": [_against([r["scaling_factor"] for r in results], "{}, set in review", ".3f")],
    }
    if split:
        remarks |= _modelled([inputs.measurements[result["result_id"]] for result in results], results, split)
        for pillar in split.joint:
            remarks[pillar].append(f"hard to tell from {' and '.join(sorted(split.joint - {pillar}))}")
    if (
        any("precision" in leg.step.causes for leg in path.legs)
        and "precision" not in Step(path.subject, path.baseline).causes
    ):
        remarks["precision"] = []
    return {cause: "; ".join(filter(None, found)) or None for cause, found in remarks.items()}


def step_note(step: Step, cause: str, gain: float, basis: str) -> str:
    """One chip's step, with the two results that show it."""
    shown = step.sibling if step.sibling and cause == "precision" else step
    change = "from {} to {}".format(*(result[COLUMN_OF[cause]] for result in (step.before, step.after)))
    amount = "an unknown factor" if basis == "unknown" else "nothing" if gain == 1 else f"{gain:.2f}"
    gained = f"keeps {amount} of its speed per chip {change} chips" if cause == "scale" else f"gained {amount} {change}"
    ids = f"{shown.before['result_id']} to {shown.after['result_id']}"
    return f"{step.after['accelerator']} {gained}{_BASES[basis]} ({ids})"


def borrowed_software_note(old: Row, new: Row, gain: float, steps: int) -> str:
    rounds = f"from {old['run_round']} to {new['run_round']}"
    if not steps:
        return f"no chip shows what software gained {rounds}, so that is in unexplained"
    return f"{old['accelerator']} is taken to have gained {gain:.2f} {rounds}, as other chips did in {steps} steps"


def path_in_words(path: Path, of_legs: Mapping[str, float], outside: float, ends: tuple[Row, Row]) -> str | None:
    """As in "2.13 when they met (v4.1, FP8, 8 chips) x 1.33 software x 1.09 FP4". None if the pair is the meeting."""
    if not path.legs:
        return None
    met = (path.subject, path.baseline)
    precisions = " against ".join(dict.fromkeys(result["assumed_precision"].upper() for result in met))
    new = {
        r["assumed_precision"].upper() for r, old in zip(ends, met, strict=True) if "precision" in Step(r, old).causes
    }
    names = {"software": "software", "precision": new.pop() if len(new) == 1 else "precision", "scale": "scale"}
    factors = {name: of_legs.get(cause, 1) for cause, name in names.items()} | {"not separated": outside}
    where = f"{path.subject['run_round']}, {precisions}, {path.subject['accelerator_count']} chips"
    steps = (f"{factor:.2f} {name}" for name, factor in factors.items() if f"{factor:.2f}" != "1.00")
    return " x ".join([f"{path.uplift:.2f} when they met ({where})", *steps])


def doubts(inputs: Inputs, path: Path, outside: float) -> list[str]:
    """What may lie in the unexplained rest. `outside` is its part that is not in the step from chip to chip."""
    met = (path.subject, path.baseline)
    remarks = {
        "one result is far behind what its chip can do": any(result["is_far_behind"] for result in met),
        "a precision may not be the one assumed": any(map(is_precision_open, met)),
        "two vendors, whose chips and software differ in ways that rates do not show": (
            len({inputs.accelerators[result["accelerator"]]["vendor"] for result in met}) > 1
        ),
        f"{outside:.2f} of it arose since they met, in a slower entry or a step of several causes": (
            f"{outside:.2f}" != "1.00"
        ),
    }
    return [remark for remark, applies in remarks.items() if applies]


def _sustained(rates: Sequence[tuple[float | None, Share]], words: str) -> str | None:
    """From each chip's peak and its share of that."""
    one, other = (
        peak and f"{'' if share.is_measured else 'about '}{peak * share.value:,.0f} sustained of {peak:,.0f}"
        for peak, share in rates
    )
    return words.format(f"{one} against {other}") if one and other and one != other else None


def _against(values: Sequence[float | None], words: str, spec: str = ",.0f") -> str | None:
    """None where the two are unknown or look the same."""
    one, other = ("" if value is None else format(value, spec) for value in values)
    return words.format(f"{one} against {other}") if one and other and one != other else None


def _modelled(sides: list[Measurement], results: list[Row], split: Split) -> dict[str, list[str | None]]:
    settings = [side.setting for side in sides]
    chips, is_counted = [setting.chip for setting in settings], bool(settings[0].job)
    common = settings[0].precision if settings[0].precision == settings[1].precision else BASE_PRECISION
    degrees = [
        _against([one, other], f"{name.replace('_', '-')} {{}}")
        for name, one, other in zip(sides[0].layout._fields, sides[0].layout, sides[1].layout, strict=True)
    ]
    layout = ", ".join(filter(None, degrees)) if is_counted else ""
    spared = (
        f"{max(chips, key=lambda chip: chip.memory_gb).name} has to split the model less ({layout or 'as modelled'})"
    )
    is_softmax_known = is_counted and all(chip.architecture in traits().softmax for chip in chips)
    latest = max(settings, key=lambda setting: setting.round.year).rounds
    assumed = " (assumed)" if any(chip.is_network_assumed for chip in chips) else ""
    is_networked = any(side.count > side.setting.chip.domain or not side.setting.chip.link_gb_s for side in sides)
    return {
        "compute": [
            _sustained([(chip.peak(common), chip.matrix_share(common)) for chip in chips], f"{{}} TFLOPS at {common}"),
            _sustained([(chip.bf16_tflops, chip.sustained.attention) for chip in chips], "{} in attention")
            if is_counted
            else None,
            _against([chip.softmax_tera_s for chip in chips], "softmax {} T/s", ".1f") if is_softmax_known else None,
        ],
        "precision": [" against ".join(r["precision"] or f"{r['assumed_precision']} (assumed)" for r in results)],
        "memory": [
            _sustained([(chip.memory_bandwidth_gb_s, chip.sustained.memory) for chip in chips], "{} GB/s"),
            _against([chip.memory_gb for chip in chips], "{} GB"),
            spared if split.is_layout_spared else None,
        ],
        "interconnect": [
            _sustained([(chip.link_gb_s, chip.sustained.link) for chip in chips], "links of {} GB/s"),
            _against([chip.domain for chip in chips], "domains of {}") if is_networked else None,
            _against([chip.network_gbit_s for chip in chips], f"ports of {{}} Gb/s{assumed}", "g")
            if is_networked
            else None,
        ],
        "scale": [_against([s.count for s in sides], "{} chips"), _against([s.batch for s in sides], "batch {}")],
        "parallelism": [None if split.is_layout_spared else layout],
        "power": [_against([chip.power_share for chip in chips], "{} of the power that the chip could use", ".0%")],
        "maturity": [
            _against([replace(s, rounds=latest).chip_age for s in settings], "architectures {} years old", ".1f")
        ],
    }
