"""Questions to the model that a release holds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import duckdb

from pillars.base.catalog.precisions import BASE_PRECISION
from pillars.base.catalog.release_names import Names
from pillars.base.catalog.rules import round_order, rounds, series_of, series_span, typed_round
from pillars.base.database import Row
from pillars.base.errors import PillarsError, unknown_name
from pillars.models.fit.inputs import Inputs
from pillars.models.fit.storage import stored_model
from pillars.models.hardware.chips import NARROW_PEAKS, Chip, chip_of, power_share, why_not_modelled
from pillars.models.predicting.curves import Case, Curves
from pillars.models.predicting.evidence import Evidence
from pillars.models.workloads.kinds import job_of, least_memory_gb

MAX_COUNT = 1_000_000
_QUESTIONS_KEPT = 4096
COLUMNS = (
    *("accelerator", "benchmark", "count", "round", "precision"),
    *("time_to_train_minutes", "low_minutes", "high_minutes", "limiting_pillar", "limiting_pillar_probability"),
    *("measured_minutes", "measured_result_id", "fits_in_memory", "is_extrapolation", "caveats", "reason"),
)
COMPARISON_COLUMNS = ("against", "against_count", "against_minutes", "speedup", "low_speedup", "high_speedup")


@dataclass(frozen=True)
class Question:
    """With names resolved, and a case that the model can answer."""

    accelerator: str
    benchmark: str
    case: Case
    is_what_if: bool = False

    def at(self, count: int) -> "Question":
        return replace(self, case=replace(self.case, count=count))

    @property
    def fewest_chips(self) -> int:
        return math.ceil(
            least_memory_gb(self.benchmark, self.case.setting.precision) / self.case.setting.chip.memory_gb
        )

    @property
    def fits_in_memory(self) -> bool:
        return self.case.count >= self.fewest_chips

    def why_it_does_not_fit(self) -> str:
        needed = least_memory_gb(self.benchmark, self.case.setting.precision)
        return (
            f"{self.benchmark} does not fit in the memory of {self.case.count} {self.accelerator}: "
            f"it needs at least {needed:,.0f} GB, which takes {self.fewest_chips} of them"
        )


class Predictor:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.inputs = Inputs.read(connection)
        self.evidence = Evidence(self.inputs)
        self.model = stored_model(connection, self.inputs.evidence)
        self.curves = Curves(self.model)
        self._names = Names(connection)
        # A batch names the same few chips and benchmarks again and again.
        self.accelerator, self.setting = cache(self._names.accelerator), cache(self._resolve_setting)
        self._question = lru_cache(_QUESTIONS_KEPT)(self._resolve_question)

    def question(self, request: Row, changes: Mapping[str, float] | None = None) -> Question:
        """From a typed accelerator, benchmark and count, and perhaps a round and a precision."""
        names = (request["accelerator"], request["benchmark"], request.get("round"), request.get("precision"))
        return self._question(*names, tuple((changes or {}).items())).at(request["count"])

    def answer_all(
        self,
        requests: Sequence[Row],
        changes: Mapping[str, float] | None = None,
        against: str | None = None,
        is_lenient: bool = False,
    ) -> list[Row]:
        """A row for each request. A changed chip is compared with itself unchanged, unless `against` names another.

        If lenient, a request that cannot be answered gets nulls and a reason in place of an error.
        """
        is_comparison = bool(against or changes)
        blank = dict.fromkeys((*COLUMNS, *(COMPARISON_COLUMNS if is_comparison else ())))
        found = [blank | request for request in requests]
        pairs = {}
        for index, request in enumerate(requests):
            if request.get("reason"):
                continue
            try:
                subject = baseline = self.question(request, changes)
                if against or (changes and subject.accelerator in self.inputs.chips):
                    baseline = self.question(request | {"accelerator": against or subject.accelerator})
                pairs[index] = subject, baseline
            except PillarsError as error:
                if not is_lenient:
                    raise
                found[index]["reason"] = str(error)
        subjects = [subject for subject, _ in pairs.values()]
        answers = self.comparisons([*pairs.values()]) if is_comparison else self.answers(subjects)
        for index, answer in zip(pairs, answers, strict=True):
            found[index] = answer
        return found

    def answers(self, questions: Sequence[Question]) -> list[Row]:
        return [dict(row) for row in map(cache(self._answer), questions)]

    def comparisons(self, pairs: Sequence[tuple[Question, Question]]) -> list[Row]:
        """Each subject's answer, with its speedup over the baseline."""
        subjects, baselines = (self.answers([pair[side] for pair in pairs]) for side in (0, 1))
        speedups = [self.curves.speedup(subject.case, baseline.case) for subject, baseline in pairs]
        for subject, baseline, speedup, (one, other) in zip(subjects, baselines, speedups, pairs, strict=True):
            if one is other:  # a chip that only its changes made known has nothing to be compared with
                subject.update(dict.fromkeys(COMPARISON_COLUMNS))
                continue
            is_answered = subject["fits_in_memory"] and baseline["fits_in_memory"]
            against = (baseline["accelerator"], baseline["count"], baseline["time_to_train_minutes"])
            subject.update(zip(COMPARISON_COLUMNS, (*against, *(speedup if is_answered else [None] * 3)), strict=True))
            remarks = [subject["caveats"]]
            if subject["precision"] != baseline["precision"]:
                remarks.append(f"{subject['precision']} against {baseline['precision']}")
            if baseline["accelerator"] != subject["accelerator"] and (
                doubt := baseline["reason"] or baseline["caveats"]
            ):
                remarks.append(f"as for {baseline['accelerator']}: {doubt}")
            subject["caveats"] = "; ".join(filter(None, remarks)) or None
        return subjects

    def _answer(self, question: Question) -> Row:
        accelerator, case = question.accelerator, question.case
        row = dict.fromkeys(COLUMNS) | {
            "accelerator": accelerator,
            "benchmark": question.benchmark,
            "count": case.count,
            "round": case.setting.round.name,
            "precision": case.setting.precision,
            "fits_in_memory": question.fits_in_memory,
        }
        if not question.fits_in_memory:
            return row | {"reason": question.why_it_does_not_fit()}
        prediction = self.curves.predict(case)
        beyond = self.evidence.extrapolations(accelerator, case)
        remarks = beyond + self.evidence.assumptions(accelerator, case, question.is_what_if)
        best = None
        if not question.is_what_if:
            best = self.evidence.best_result(accelerator, case)
            remarks += self.evidence.about_results(accelerator, case, prediction.minutes)
        return row | {
            "time_to_train_minutes": prediction.minutes,
            "low_minutes": prediction.low_minutes,
            "high_minutes": prediction.high_minutes,
            "limiting_pillar": prediction.limiting_pillar,
            "limiting_pillar_probability": prediction.limiting_pillar_probability,
            "measured_minutes": best and best["time_to_train_minutes"],
            "measured_result_id": best and best["result_id"],
            "is_extrapolation": bool(beyond),
            "caveats": "; ".join(remarks) or None,
        }

    def _resolve_question(
        self,
        accelerator: str,
        benchmark: str,
        round_name: str | None,
        precision: str | None,
        changes: tuple[tuple[str, float], ...],
    ) -> Question:
        accelerator = self.accelerator(accelerator)
        benchmark, round_name, series = self.setting(benchmark, round_name)
        chip = self.chip(accelerator, changes)
        if precision:
            self.check_precision(accelerator, chip, precision)
        precision = precision or self.evidence.precision(chip, series, round_name)
        setting, like = self.inputs.setting(chip, benchmark, series, round_name, precision), None
        if (real := self.inputs.chips.get(chip.name, chip)) != chip:
            like = replace(setting, chip=real, precision=precision if real.has_format(precision) else BASE_PRECISION)
        return Question(accelerator, benchmark, Case(setting, 1, like), is_what_if=bool(changes))

    def _resolve_setting(self, benchmark: str, round_name: str | None) -> tuple[str, str, str]:
        """The benchmark, round and series. With no round, the benchmark's newest."""
        if round_name:
            round_name = typed_round(round_name)
            if round_name not in (known := {*rounds(), *(result["round"] for result in self.inputs.results)}):
                raise unknown_name("round", round_name, known)
        benchmark = self._names.benchmark(benchmark, round_name)
        fitted = {
            result["round"]: result["comparable_series"]
            for result in self.inputs.results
            if result["benchmark"] == benchmark and self.model.knows(result["comparable_series"])
        }
        if not fitted and (job := job_of(benchmark)) and job.convergence:
            held = [name for name in rounds() if series_span(benchmark, name)]
            fitted = {name: series_of(benchmark, name) for name in held}
            round_name = round_name or held[0]
        if not fitted:
            raise PillarsError(f"The release has no result of {benchmark} that the model could be fitted to.")
        round_name = round_name or max(fitted, key=round_order)
        if (series := fitted.get(round_name, series_of(benchmark, round_name))) not in fitted.values():
            raise PillarsError(f"No result is comparable with {benchmark} in {round_name}. Try {', '.join(fitted)}.")
        return benchmark, round_name, series

    @staticmethod
    def check_precision(accelerator: str, chip: Chip, precision: str) -> None:
        if not chip.has_format(precision):
            raise PillarsError(f"{accelerator} has no known {precision} throughput above its 16-bit one.")

    def chip(self, accelerator: str, changed: tuple[tuple[str, float], ...] = ()) -> Chip:
        stated, changes = self.inputs.accelerators[accelerator], dict(changed)
        figures = {**stated, **changes}
        if "scale_up_bandwidth_gb_s" in changes:
            figures["server_bandwidth_gb_s"] = changes["scale_up_bandwidth_gb_s"]
        if "scale_up_domain" in changes:
            figures["is_bridge_optional"] = False
        if "bf16_tflops" in changes and stated["bf16_tflops"]:
            # Or the formats that are not set would stand still, and a faster chip would gain nothing at FP8.
            for name in (stated.keys() & NARROW_PEAKS.values()) - changes.keys():
                figures[name] = stated[name] and stated[name] * changes["bf16_tflops"] / stated["bf16_tflops"]
        if reason := why_not_modelled(figures):
            advice = "" if stated["is_memory_on_chip"] else " Give figures in specs.csv, or to `predict` with --set."
            raise PillarsError(f"{reason}.{advice}")
        name = self.evidence.twins.get(accelerator, accelerator)
        return replace(chip_of(figures), name=name, power_share=power_share(stated))
