"""What the results say around a case: its likely precision, its measured time, and how far it lies from them."""

import math
from functools import cache, cached_property

from pillars.base.catalog.precisions import BASE_PRECISION, FORMAT_BITS, USUAL_PRECISION
from pillars.base.catalog.rules import round_order
from pillars.base.database import Row
from pillars.models.equation.layouts import fewest_chips_with_room
from pillars.models.fit.inputs import Inputs, format_of, is_precision_open
from pillars.models.hardware.chips import NEEDED_FIGURES, Chip
from pillars.models.predicting.curves import NEAR_ENOUGH, Case

_NEAR_COUNT = 2  # times the counts that a chip ran
_NEAR_FIGURE = 1.02
_RANGES = {
    "bf16_tflops": "compute",
    "memory_gb": "memory capacity",
    "memory_bandwidth_gb_s": "memory bandwidth",
    "link_gb_s": "link bandwidth",
}


def never_submitted(note: str | None) -> str:
    return f"never submitted ({note.rstrip('.')})" if note else "never submitted"


def _range(least: float, greatest: float) -> str:
    return f"{least} to {greatest}" if least < greatest else str(least)


def _has_room(case: Case) -> bool:
    setting = case.setting
    return not setting.job or case.count >= fewest_chips_with_room(setting.job, setting.chip, setting.precision)


class Evidence:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._results: dict[str, dict[str, list[Row]]] = {}  # by series and chip, fastest first
        self._far_behind: dict[tuple[str, str], Row] = {}
        for result in sorted(inputs.results, key=lambda result: result["time_to_train_minutes"]):
            if result["is_far_behind"]:
                self._far_behind.setdefault((result["comparable_series"], result["accelerator"]), result)
            else:
                by_chip = self._results.setdefault(result["comparable_series"], {})
                by_chip.setdefault(result["accelerator"], []).append(result)
        self._submitted = {result["accelerator"] for result in inputs.results}
        self._span, self._so_far = cache(self._find_span), cache(self._find_so_far)

    def results(self, series: str, accelerator: str) -> list[Row]:
        """Fastest first, without those far behind."""
        return self._results.get(series, {}).get(accelerator, [])

    @cached_property
    def twins(self) -> dict[str, str]:
        """For a chip that was never submitted, a submitted one that differs in its links alone."""
        chips = self._inputs.chips
        return {
            name: twin
            for name in chips.keys() - self._submitted
            for twin in sorted(chips.keys() & self._submitted)
            if chips[name].architecture == chips[twin].architecture
            and all(
                math.isclose(getattr(chips[name], f), getattr(chips[twin], f), rel_tol=0.01) for f in NEEDED_FIGURES
            )
        }

    def best_result(self, accelerator: str, case: Case) -> Row | None:
        """Of those that the fit took: at that count and precision, up to that round."""
        found = [
            r for r in self._at_count(accelerator, case) if format_of(r["assumed_precision"]) == case.setting.precision
        ]
        return next((result for result in found if result["result_id"] in self._inputs.fitted), None)

    def about_results(self, accelerator: str, case: Case, minutes: float) -> list[str]:
        """What a reader should know of the chip's results at this count."""
        named = "{time_to_train_minutes:.3g} minutes at {assumed_precision} in {round}"
        if not (best := self.best_result(accelerator, case)):
            return [f"measured: {named.format(**other)}" for other in self._at_count(accelerator, case)[:1]]
        if self.is_set_aside(best, minutes):
            return [f"its result here, {named.format(**best)}, is slower than it should be now, and is set aside"]
        is_older = best["run_round"] != case.setting.round.name
        remarks = {
            f"measured in {best['run_round']}, with that round's software": is_older,
            f"{best['availability']} system": best["availability"] in ("preview", "research"),
            "precision not stated": is_precision_open(best),
        }
        return [remark for remark, applies in remarks.items() if applies]

    @staticmethod
    def is_set_aside(result: Row, predicted_minutes: float) -> bool:
        return bool(result["time_to_train_minutes"] > predicted_minutes * NEAR_ENOUGH * (1 + 1e-9))

    def _at_count(self, accelerator: str, case: Case) -> list[Row]:
        results = self._so_far(accelerator, case.setting.series, case.setting.round.name)
        return [result for result in results if result["accelerator_count"] == case.count]

    def precision(self, chip: Chip, series: str, round_name: str) -> str:
        """The lowest that the chip has used; else the lowest that its vendor had come to use, or the field's usual."""
        used = [result["assumed_precision"] for result in self._so_far(chip.name, series, round_name)]
        if not used:
            for name, other in self._inputs.accelerators.items():
                theirs = (result["assumed_precision"] for result in self._so_far(name, series, round_name))
                used += (one for one in theirs if other["vendor"] == chip.vendor or one == USUAL_PRECISION)
            used += [] if series in self._results else [USUAL_PRECISION]
        return next((name for name in FORMAT_BITS if name in used and chip.has_format(name)), BASE_PRECISION)

    def extrapolations(self, accelerator: str, case: Case) -> list[str]:
        setting = case.setting
        if self._inputs.chips.keys().isdisjoint(self._results.get(setting.series, ())):
            return ["no result of this benchmark yet, so predicted from its shape and the reference's convergence"]
        found = []
        counts = [result["accelerator_count"] for result in self.results(setting.series, accelerator)]
        if not counts:
            found.append(self._why_no_results(accelerator, setting.series))
        fewest, most = self._span(setting.series, "accelerator_count")
        if not fewest <= case.count <= most:
            found.append(f"the benchmark's results are on {_range(fewest, most)} chips")
        elif counts and not min(counts) / _NEAR_COUNT <= case.count <= max(counts) * _NEAR_COUNT:
            found.append(f"the chip's results are on {_range(min(counts), max(counts))} chips")
        first, last = self._span(setting.series, "round_order")
        if not first <= round_order(setting.round.name) <= last:
            found.append("a round outside those with results")
        outside = [
            label
            for figure, label in _RANGES.items()
            for least, greatest in [self._span(setting.series, figure)]
            if (value := getattr(setting.chip, figure)) and not least / _NEAR_FIGURE <= value <= greatest * _NEAR_FIGURE
        ]
        return [*found, f"{', '.join(outside)} outside the range that ran this benchmark"] if outside else found

    def assumptions(self, accelerator: str, case: Case, is_what_if: bool) -> list[str]:
        setting = case.setting
        remarks = {
            "figures changed with --set": is_what_if,
            **dict.fromkeys(self.chip_assumptions(accelerator, setting.chip, case.count), True),
            "by its shape, no layout fits this little memory without offloading": not _has_room(case),
            "taken to be new in this round": setting.chip.launch_year is None,
            "the chip is newer than this round": (setting.chip.launch_year or 0) > setting.round.year,
        }
        return [remark for remark, applies in remarks.items() if applies]

    def chip_assumptions(self, accelerator: str, chip: Chip, count: int) -> list[str]:
        remarks = {
            "figures from specs.csv": self._inputs.accelerators[accelerator]["has_user_figures"],
            f"taken as {chip.name} with its own links": chip.name != accelerator,
            "no scale-up link is known, so all traffic crosses the network": not chip.link_gb_s and count > 1,
        }
        return [remark for remark, applies in remarks.items() if applies]

    def _find_so_far(self, accelerator: str, series: str, round_name: str) -> list[Row]:
        order = round_order(round_name)
        return [result for result in self.results(series, accelerator) if round_order(result["run_round"]) <= order]

    def _why_no_results(self, accelerator: str, series: str) -> str:
        if behind := self._far_behind.get((series, accelerator)):
            return (
                "its best result, {time_to_train_minutes:.1f} minutes on {accelerator_count} chips in {round}, "
                "is far behind its specs and was left out of the fit"
            ).format(**behind)
        if accelerator in self._submitted:
            return "no result of the chip on this benchmark"
        return never_submitted(self._inputs.accelerators[accelerator]["note"])

    def _find_span(self, series: str, name: str) -> tuple[float, float]:
        """The range of a chip's figure or a result's column among the series' modelled results."""
        chips = self._inputs.chips
        values = [
            getattr(chips[accelerator], name) if name in _RANGES else result[name]
            for accelerator, results in self._results[series].items()
            if accelerator in chips
            for result in results
        ]
        return min(filter(None, values), default=math.inf), max(filter(None, values), default=0)
