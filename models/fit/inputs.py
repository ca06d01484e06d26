"""Rows of the warehouse as the model's measurements. A build and a release are read alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from operator import itemgetter
from statistics import median

import duckdb

from pillars.base.catalog.accelerators import traits
from pillars.base.catalog.precisions import BASE_PRECISION, FORMAT_BITS
from pillars.base.catalog.rules import round_order, rounds
from pillars.base.database import Row, rows
from pillars.models.equation.cases import UNKNOWN_LAYOUT, Layout, Measurement, Round, Setting
from pillars.models.fit.published import as_measurement, published
from pillars.models.hardware.chips import ACCELERATORS, Chip, chip_of, stand_in, why_not_modelled
from pillars.models.workloads.kinds import is_transformer, job_of

LAYOUT_COLUMNS = (*(f"{kind}_parallelism" for kind in Layout._fields[:4]), "micro_batch_size")

_YEARS_BETWEEN_ROUNDS = 0.5
_SETTING = itemgetter("accelerator", "benchmark", "comparable_series", "run_round", "assumed_precision")

_RESULTS = f"""
SELECT
    p.*,
    architecture,
    coalesce(resubmission_of, result_id) AS runs_id,
    {", ".join(LAYOUT_COLUMNS)},
    scaling_factor,
    training_minutes
FROM per_accelerator_performance AS p
JOIN results AS r USING (result_id)
JOIN accelerators ON accelerators.accelerator = p.accelerator
LEFT JOIN result_phases USING (result_id)
WHERE is_comparable
ORDER BY p.round_order, is_resubmission, p.result_id
"""


def is_precision_open(result: Row) -> bool:
    """Whether the result may have used a lower format than the one assumed."""
    return bool(result["assumed_precision"] != result["lowest_possible_precision"])


def format_of(precision: str) -> str:
    """To the model, FP16 and wider formats are BF16."""
    return precision if precision in FORMAT_BITS else BASE_PRECISION


def training_share(result: Row) -> float | None:
    """Of the time on the clock."""
    training: float | None = result["training_minutes"]
    return training * result["scaling_factor"] / result["time_to_train_minutes"] if training else None


def _half(order: int) -> float:
    """0 for a year's first round (x.0) and 1 for its second; any further ones follow closely."""
    minor = order % 100
    return min(minor, 1 + minor / 101) if minor > 1 else minor


@cache
def _year(round_name: str) -> float:
    """When a round was published. One with no date follows the nearest dated round at the usual pace."""
    dated = {round_order(name): rule.published_on for name, rule in rounds().items() if rule.published_on}
    order = round_order(round_name)
    nearest = min(dated, key=lambda known: abs(known - order))
    rounds_apart = 2 * (order // 100 - nearest // 100) + _half(order) - _half(nearest)
    return dated[nearest].year + dated[nearest].timetuple().tm_yday / 365 + rounds_apart * _YEARS_BETWEEN_ROUNDS


@dataclass
class Inputs:
    accelerators: Mapping[str, Row]
    results: list[Row]  # the comparable ones, oldest round first

    @classmethod
    def read(cls, connection: duckdb.DuckDBPyConnection) -> "Inputs":
        return cls({row["accelerator"]: row for row in rows(connection, ACCELERATORS)}, rows(connection, _RESULTS))

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process works out the rest for itself."""
        return Inputs, (self.accelerators, self.results)

    @cached_property
    def by_id(self) -> dict[str, Row]:
        return {result["result_id"]: result for result in self.results}

    @cached_property
    def chips(self) -> dict[str, Chip]:
        return {name: chip_of(row) for name, row in self.accelerators.items() if not why_not_modelled(row)}

    @cached_property
    def chips_to_plan(self) -> dict[str, Chip]:
        stand_ins = {name: stand_in(name, self.accelerators) for name in traits().stand_ins}
        return self.chips | {name: chip for name, chip in stand_ins.items() if chip}

    def setting(self, chip: Chip, benchmark: str, series: str, round_name: str, precision: str) -> Setting:
        asked = Round(round_name, _year(round_name))
        earlier = [known for known in self._rounds_of_series.get(series, []) if known.year < asked.year]
        # Results that do not say how many samples they took cannot be set against counted work.
        is_countable = series in self._usual_samples or series not in self._series_with_evidence
        job = job_of(benchmark) if is_countable else None
        return Setting(chip, series, (*earlier, asked), format_of(precision), job, is_transformer(benchmark))

    @cached_property
    def measurements(self) -> dict[str, Measurement]:
        """By result id, for the chips that the model can describe."""
        return {r["result_id"]: self._measurement(r) for r in self.results if r["accelerator"] in self.chips}

    @cached_property
    def fitted(self) -> dict[str, Measurement]:
        """The best result of each setting and count, with runs counted once and those far behind left out."""
        place = itemgetter("comparable_series", "round", "accelerator", "accelerator_count")
        stated = {place(result) for result in self.results if result["precision"]}
        first_entries: dict[str, Row] = {}
        for result in self.results:
            # An FP4 run taken for FP8 would hide what FP4 brings, so it gives way to one that says which it is.
            if not (result["is_far_behind"] or (is_precision_open(result) and place(result) in stated)):
                first_entries.setdefault(result["runs_id"], result)
        best: dict[tuple[Setting, int], str] = {}
        for result in sorted(first_entries.values(), key=itemgetter("time_to_train_minutes", "result_id")):
            if measurement := self.measurements.get(result["result_id"]):
                best.setdefault((measurement.setting, measurement.count), result["result_id"])
        return {result_id: self.measurements[result_id] for result_id in sorted(best.values())}

    @cached_property
    def evidence(self) -> list[Measurement]:
        """All that the fit sees."""
        return [*self.fitted.values(), *filter(None, (as_measurement(row, self.chips_to_plan) for row in published()))]

    @cached_property
    def _setting_of(self) -> Callable[..., Setting]:
        """Many results share one."""
        return cache(lambda accelerator, *rest: self.setting(self.chips[accelerator], *rest))

    def _measurement(self, result: Row) -> Measurement:
        chip, series, count = (
            self.chips[result["accelerator"]],
            result["comparable_series"],
            result["accelerator_count"],
        )
        share = training_share(result) or self._usual_training_share.get(series, 1)
        samples = result["samples_to_converge"] or self._usual_samples.get(series, 1)
        seconds = 60 * result["time_to_train_minutes"] / result["scaling_factor"] * share
        return Measurement(
            self._setting_of(*_SETTING(result)),
            count,
            result["global_batch_size"],
            seconds * count / samples,
            result["time_to_train_minutes"],
            UNKNOWN_LAYOUT
            if chip.vendor in traits().vendors_with_mesh_layouts
            else Layout(*map(result.get, LAYOUT_COLUMNS)),
            format_of(result["lowest_possible_precision"]) if is_precision_open(result) else None,
            result["result_id"],
        )

    @cached_property
    def _rounds_of_series(self) -> dict[str, list[Round]]:
        names: dict[str, set[str]] = {}
        for result in self.results:
            names.setdefault(result["comparable_series"], set()).add(result["run_round"])
        return {
            series: [Round(name, _year(name)) for name in sorted(found, key=round_order)]
            for series, found in names.items()
        }

    @cached_property
    def _series_with_evidence(self) -> set[str]:
        usable = (r for r in self.results if r["accelerator"] in self.chips and not r["is_far_behind"])
        return {result["comparable_series"] for result in usable}

    @cached_property
    def _usual_samples(self) -> dict[str, float]:
        return self._medians(itemgetter("samples_to_converge"))

    @cached_property
    def _usual_training_share(self) -> dict[str, float]:
        return self._medians(training_share)

    def _medians(self, figure: Callable[[Row], float | None]) -> dict[str, float]:
        values: dict[str, list[float]] = {}
        for result in self.results:
            if value := figure(result):
                values.setdefault(result["comparable_series"], []).append(value)
        return {series: median(found) for series, found in values.items()}
