"""A plan for one fleet, as a row: its layout, throughput and days, or the reason that it has none."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from pillars.base.database import Row
from pillars.base.errors import PillarsError
from pillars.models.equation.cases import Interval
from pillars.models.equation.loads import PILLARS
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER, Chip, stand_in
from pillars.models.plans.caveats import Caveats, described
from pillars.models.plans.runs import FEWEST_MEASURED_TOKENS_FOR_A_CHIP, Recipe, Run, usual_batch, usual_precision
from pillars.models.plans.search import Found
from pillars.models.plans.throughput import Throughput, Throughputs, newest_year
from pillars.models.predicting.curves import around
from pillars.models.predicting.predictor import Predictor
from pillars.models.workloads.shapes import Job, Shape

_LARGEST_FLEET_SEARCHED = 200_000
_SECONDS_IN_A_DAY = 86_400
_LARGEST_RACK = 576
_RUNS_KEPT = 4096


@dataclass(frozen=True)
class Request:
    shape: Shape
    accelerator: str  # as typed
    count: int | None  # None where a deadline is to decide it
    tokens: int | None
    task: str
    precision: str | None
    sequence_length: int
    global_batch_sequences: int | None
    software: str
    restart_allowance: float  # a share of the steady time, added to it


class _Outcome(NamedTuple):
    run: Run
    layout: Found
    throughput: Throughput | None  # None where it does not fit

    @property
    def is_starved(self) -> bool:
        """Whether the batch leaves most of the fleet with next to nothing to do."""
        run = self.run
        has_crumbs = run.batch < run.count and run.tokens_for_a_chip < FEWEST_MEASURED_TOKENS_FOR_A_CHIP / 2
        return has_crumbs or bool(self.throughput and 2 * self.layout.figures.chips < run.count)


class Planner:
    def __init__(self, predictor: Predictor) -> None:
        if not predictor.model.parameters:
            raise PillarsError("The release has no fitted model, so it cannot plan a run.")
        self._predictor, self._evidence = predictor, predictor.inputs.evidence
        self._throughputs = Throughputs(predictor.model, newest_year(self._evidence))
        self._chip, self._outcome = cache(self._find_chip), lru_cache(_RUNS_KEPT)(self._find_outcome)

    def plan(self, request: Request) -> Row:
        """Raises where the question makes no sense. A fleet that is too small is an answer, with a `reason`."""
        accelerator = self._predictor.accelerator(request.accelerator)
        outcome = run, layout, throughput = self._outcome(self._run(request))
        row = _asked(request, accelerator) | {
            "precision": run.recipe.precision,
            "fits_in_memory": throughput is not None,
            "memory_needed_gb": layout.memory_gb,
        }
        if outcome.is_starved:
            raise PillarsError(
                f"A batch of {run.batch:,} sequences of {request.sequence_length:,} tokens is too small for "
                f"{run.count:,} {accelerator}: they would have too little to do. Use fewer chips, or a larger "
                "--global-batch-sequences."
            )
        if throughput is None:
            return row | {"reason": self._why_it_does_not_fit(request, accelerator, layout)}
        if request.tokens and request.tokens < layout.batch * request.sequence_length:
            raise PillarsError(
                f"{request.tokens:,.0f} tokens are less than one step of {layout.batch * request.sequence_length:,}. "
                "Give more tokens, as in 2T or 500B, or a smaller --global-batch-sequences."
            )
        speed = self._speed(throughput)
        beyond = self._caveats.extrapolations(accelerator, run)
        remarks = beyond + self._caveats.assumptions(accelerator, run, layout, request.tokens, request.task)
        row |= _layout_columns(layout) | {
            "tokens_per_second_per_accelerator": speed.value,
            "low_tokens_per_second_per_accelerator": speed.low,
            "high_tokens_per_second_per_accelerator": speed.high,
            "share_of_peak": speed.value * run.operations_per_token / run.peak_operations_per_second,
            "limiting_pillar": max(PILLARS, key=throughput.shares.__getitem__),
            **{f"{part}_share": share for part, share in throughput.shares.items()},
            "nearest_runs": "; ".join(map(described, self._throughputs.nearest(run))),
            "is_extrapolation": bool(beyond),
            "caveats": "; ".join(remarks) or None,
        }
        if days := self._days(request):
            row |= {"days": days.value, "low_days": days.low, "high_days": days.high}
            row["accelerator_hours"] = 24 * days.value * run.count
        return row

    def plan_within(self, request: Request, deadline_days: float) -> Row:
        """For the smallest fleet that meets the deadline. The request's count is the most that can be had."""

        def fewest(end: str) -> int | None:
            def is_in_time(sized: Request) -> bool:
                return (days := self._days(sized)) is not None and getattr(days, end) <= deadline_days

            found = self._fewest(request, self._unit(request), is_in_time)
            # The fleet in hand may be a part of a server or rack.
            return min(request.count, found or request.count) if request.count and is_in_time(request) else found

        needed, counts = fewest("value"), {"low_count": fewest("low"), "high_count": fewest("high")}
        if needed and needed <= (request.count or needed):
            return self.plan(replace(request, count=needed)) | counts | {"meets_deadline": True}
        if not request.count:
            return self._none_in_time(request) | counts
        row = self.plan(request) | counts
        advice = f"{needed:,} would" if needed else f"no fleet of up to {_LARGEST_FLEET_SEARCHED:,} would"
        missed = f"{request.count:,} {row['accelerator']} miss the deadline, and {advice} meet it"
        return row | {"meets_deadline": False, "reason": row.get("reason", missed)}

    def unanswered(self, request: Request, reason: str) -> Row:
        return _asked(request, self._predictor.accelerator(request.accelerator)) | {"reason": reason}

    def _none_in_time(self, request: Request) -> Row:
        accelerator = self._predictor.accelerator(request.accelerator)
        reason = f"no fleet of up to {_LARGEST_FLEET_SEARCHED:,} {accelerator} meets the deadline"
        timed = [
            (days.value, n) for n in _ladder(self._unit(request)) if (days := self._days(replace(request, count=n)))
        ]
        if timed:
            reason += "; the fastest tried, {1:,} chips, takes {0:,.3g} days".format(*min(timed))
        return self.unanswered(request, reason) | {"meets_deadline": False}

    def _fewest(self, request: Request, unit: int, suffices: Callable[[Request], bool]) -> int | None:
        """The fewest chips, in whole units, that suffice."""
        too_few = 0
        for count in _ladder(unit):
            if suffices(replace(request, count=count)):
                between = range(too_few + unit, count + 1, unit)
                return between[bisect_left(between[:-1], True, key=lambda n: suffices(replace(request, count=n)))]
            too_few = count
        return None

    def _unit(self, request: Request) -> int:
        """The chips that are bought together: a rack where switches join one, or else a server."""
        accelerator = self._predictor.accelerator(request.accelerator)
        domain = self._chip(accelerator).domain
        is_mesh = self._predictor.inputs.accelerators[accelerator]["scale_up_topology"] == "torus"
        return domain if CHIPS_IN_A_SERVER < domain <= _LARGEST_RACK and not is_mesh else CHIPS_IN_A_SERVER

    def _run(self, request: Request) -> Run:
        assert request.count, "a fleet is sized before it is planned"
        accelerator = self._predictor.accelerator(request.accelerator)
        chip = self._chip(accelerator)
        if request.precision:
            self._predictor.check_precision(accelerator, chip, request.precision)
        job = Job(request.shape, request.sequence_length, is_lora=request.task == "lora")
        recipe = Recipe(job, chip, request.precision or usual_precision(chip), request.software == "typical")
        if request.global_batch_sequences:
            return Run(recipe, request.count, request.global_batch_sequences)
        return Run(
            recipe, request.count, usual_batch(job, request.task, request.count, request.tokens), is_batch_free=True
        )

    def _find_chip(self, accelerator: str) -> Chip:
        return stand_in(accelerator, self._predictor.inputs.accelerators) or self._predictor.chip(accelerator)

    def _find_outcome(self, run: Run) -> _Outcome:
        layout = self._throughputs.layout(run)
        return _Outcome(run, layout, None if layout.loads is None else self._throughputs.at(run, layout.loads))

    def _speed(self, throughput: Throughput) -> Interval:
        margin = self._predictor.model.plan_interval_width * throughput.standard_error
        return around(math.log(throughput.tokens_per_second), margin)

    def _days(self, request: Request) -> Interval | None:
        outcome = self._outcome(self._run(request))
        if not (request.tokens and outcome.throughput) or outcome.is_starved:
            return None
        speed = self._speed(outcome.throughput)
        work = request.tokens * (1 + request.restart_allowance) / (outcome.run.count * _SECONDS_IN_A_DAY)
        return Interval(work / speed.value, work / speed.high, work / speed.low)

    def _why_it_does_not_fit(self, request: Request, accelerator: str, layout: Found) -> str:
        def fits(sized: Request) -> bool:
            return self._outcome(self._run(sized)).throughput is not None

        enough = next((count for count in (1, 2, 4) if fits(replace(request, count=count))), None)
        enough = enough or self._fewest(request, CHIPS_IN_A_SERVER, fits)
        return (
            f"it does not fit: the leanest layout needs {layout.memory_gb:,.0f} GB on a chip, and {accelerator} has "
            f"{self._chip(accelerator).memory_gb:g}; " + (f"it fits on {enough:,}" if enough else "no fleet holds it")
        )

    @cached_property
    def _caveats(self) -> Caveats:
        return Caveats(self._predictor, self._evidence)


def _ladder(unit: int) -> list[int]:
    """Counts of chips in whole units, about 40% apart."""
    most = _LARGEST_FLEET_SEARCHED // unit
    return sorted({unit * min(most, round(2 ** (step / 2))) for step in range(2 * most.bit_length() + 1)})


def _asked(request: Request, accelerator: str) -> Row:
    return {
        "model": request.shape.model,
        "total_parameters": round(request.shape.total_parameters),
        "active_parameters": round(request.shape.active_parameters),
        "task": request.task,
        "tokens": request.tokens,
        "accelerator": accelerator,
        "count": request.count,
        "precision": request.precision,
        "software": request.software,
        "sequence_length": request.sequence_length,
        "global_batch_sequences": request.global_batch_sequences,
        "restart_allowance": request.restart_allowance,
    }


def _layout_columns(layout: Found) -> Row:
    figures = layout.figures
    return {
        "global_batch_sequences": layout.batch,
        "tensor_parallelism": int(figures.tensor),
        "pipeline_parallelism": int(figures.pipeline),
        "context_parallelism": int(figures.context),
        "expert_parallelism": int(figures.expert),
        "data_parallelism": int(figures.replicas),
        "micro_batch_size": int(figures.micro_batch),
        "has_sharded_weights": bool(figures.is_sharded),
        "recomputes_activations": bool(figures.is_recomputed),
    }
