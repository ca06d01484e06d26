"""What differs between two results, in a few words for each cause. The subject comes first."""

from collections.abc import Sequence

from pillars.base.catalog.accelerators import traits
from pillars.base.catalog.precisions import BASE_PRECISION
from pillars.base.database import Row
from pillars.models.equation.cases import Measurement
from pillars.models.explaining.attribution import UNEXPLAINED, Split
from pillars.models.explaining.pairs import result_ids
from pillars.models.fit.inputs import Inputs, training_share


def cause_notes(inputs: Inputs, uplift: Row, split: Split | None) -> dict[str, str | None]:
    results = [inputs.by_id[result_id] for result_id in result_ids(uplift)]
    shares = [share and 1 - share for share in map(training_share, results)]
    remarks = {
        "samples": [_against([r["samples_to_converge"] for r in results], "{} to converge", ",.0f")],
        "evaluation": [_against(shares, "{} of the time not training", ".1%")],
        "scaling_factor": [_against([r["scaling_factor"] for r in results], "{}, set in review", ".3f")],
    }
    if split:
        sides = [inputs.measurements[result_id] for result_id in result_ids(uplift)]
        remarks |= _modelled(sides, results, split)
        remarks[UNEXPLAINED] = _doubts(uplift, sides)
        for pillar in split.joint:
            remarks[pillar].append(f"hard to tell from {' and '.join(sorted(split.joint - {pillar}))}")
    return {cause: "; ".join(filter(None, found)) or None for cause, found in remarks.items()}


def _against(values: Sequence[float | None], words: str, spec: str = ",.0f") -> str | None:
    """None where the two are unknown or look the same."""
    one, other = ("" if value is None else format(value, spec) for value in values)
    return words.format(f"{one} against {other}") if one and other and one != other else None


def _modelled(sides: list[Measurement], results: list[Row], split: Split) -> dict[str, list[str | None]]:
    settings = [side.setting for side in sides]
    chips, is_counted = [setting.chip for setting in settings], bool(settings[0].job)
    common = settings[0].precision if settings[0].precision == settings[1].precision else BASE_PRECISION
    peaks = [chip.peak(common) for chip in chips]
    degrees = [
        _against([one, other], f"{name.replace('_', '-')} {{}}")
        for name, one, other in zip(sides[0].layout._fields, sides[0].layout, sides[1].layout, strict=True)
    ]
    layout = ", ".join(filter(None, degrees)) if is_counted else ""
    spared = f"which spares parallelism ({layout or 'as modelled'})" if split.is_layout_spared else ""
    is_softmax_known = is_counted and all(chip.architecture in traits().softmax for chip in chips)
    is_networked = any(side.count > side.setting.chip.domain or not side.setting.chip.link_gb_s for side in sides)
    return {
        "compute": [
            _against(peaks, f"{{}} TFLOPS at {common}"),
            _against([chip.softmax_tera_s for chip in chips], "softmax {} T/s", ".1f") if is_softmax_known else None,
        ],
        "precision": [" against ".join(r["precision"] or f"{r['assumed_precision']} (assumed)" for r in results)],
        "memory": [
            _against([chip.memory_bandwidth_gb_s for chip in chips], "{} GB/s"),
            _against([chip.memory_gb for chip in chips], ", ".join(filter(None, ["{} GB", spared]))),
        ],
        "interconnect": [
            _against([chip.link_gb_s for chip in chips], "links of {} GB/s"),
            _against([chip.domain for chip in chips], "domains of {}") if is_networked else None,
            _against([4 * chip.network_gb_s for chip in chips], "ports of {} Gb/s (assumed)") if is_networked else None,
        ],
        "scale": [_against([s.count for s in sides], "{} chips"), _against([s.batch for s in sides], "batch {}")],
        "parallelism": [None if split.is_layout_spared else layout],
        "power": [_against([chip.power_share for chip in chips], "{} of the power that the chip could use", ".0%")],
        "software": [
            "runs of {} against runs of {}".format(*(s.round.name for s in settings))
            if settings[0].round != settings[1].round
            else None
        ],
        "maturity": [_against([setting.chip_age for setting in settings], "architectures {} years old", ".1f")],
    }


def _doubts(uplift: Row, sides: list[Measurement]) -> list[str | None]:
    doubts = {
        "one result is far behind what its chip can do": uplift["has_far_behind_result"],
        "a precision may not be the one assumed": any(side.other_precision for side in sides),
        "two vendors, whose chips and software differ in ways that specs do not show": (
            sides[0].setting.chip.vendor != sides[1].setting.chip.vendor
        ),
    }
    return [doubt for doubt, applies in doubts.items() if applies]
