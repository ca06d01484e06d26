"""How long would the user's own model take on each fleet, and what would it cost?"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from pillars.base.database import Row
from pillars.base.errors import PillarsError, UsageError
from pillars.questions.answer import Answer, Warn
from pillars.questions.options import AnyPath, as_path
from pillars.questions.plan.costs import COST_COLUMNS, Costing, CostOptions
from pillars.questions.release import current_release

if TYPE_CHECKING:
    from pillars.models.plans.planner import Planner, Request

_SPEED = "tokens_per_second_per_accelerator"
PLAN_COLUMNS = {
    **dict.fromkeys(("model", "task", "accelerator"), "VARCHAR"),
    "count": "BIGINT",
    **dict.fromkeys(("precision", "software"), "VARCHAR"),
    **dict.fromkeys(("total_parameters", "active_parameters", "tokens"), "BIGINT"),
    **dict.fromkeys(("sequence_length", "global_batch_sequences"), "BIGINT"),
    "fits_in_memory": "BOOLEAN",
    "memory_needed_gb": "DOUBLE",
    **{f"{kind}_parallelism": "BIGINT" for kind in ("tensor", "pipeline", "context", "expert", "data")},
    "micro_batch_size": "BIGINT",
    **dict.fromkeys(("has_sharded_weights", "recomputes_activations"), "BOOLEAN"),
    **dict.fromkeys((_SPEED, f"low_{_SPEED}", f"high_{_SPEED}", "share_of_peak"), "DOUBLE"),
    "limiting_pillar": "VARCHAR",
    **{f"{part}_share": "DOUBLE" for part in ("compute", "memory", "interconnect", "overhead")},
    **dict.fromkeys(("restart_allowance", "days", "low_days", "high_days", "accelerator_hours"), "DOUBLE"),
    "meets_deadline": "BOOLEAN",
    **dict.fromkeys(("low_count", "high_count"), "BIGINT"),
    **COST_COLUMNS,
    **dict.fromkeys(("low_cost", "high_cost"), "DOUBLE"),
    "nearest_runs": "VARCHAR",
    "is_extrapolation": "BOOLEAN",
    **dict.fromkeys(("caveats", "reason"), "VARCHAR"),
}


@dataclass(frozen=True)
class Plans(Answer):
    own_types = PLAN_COLUMNS
    unanswered: str | None  # says how many of a file's rows have no answer


def plan(
    *,
    model: AnyPath | None,
    parameters: float | str | None,
    on: str | Iterable[str] | Mapping[str, int] | None,
    within: str | timedelta | None,
    input: AnyPath | None,
    terms: Mapping[str, object],
    costs: CostOptions,
    home: AnyPath | None = None,
    warn: Warn,
) -> Plans:
    """`terms` holds what is the same for every fleet, from the tokens to the restart allowance."""
    from pillars.questions.plan.requests import USUAL_TERMS, read_plan_requests, typed_deadline, typed_terms

    read = USUAL_TERMS | typed_terms(terms)
    deadline = None if within is None else typed_deadline(within)
    asked: list[tuple[Row, Request | str]]
    if input is None:
        asked = [({}, request) for request in _requests(model, parameters, on, read, deadline)]
    elif model or parameters or on:
        raise UsageError("--input takes the place of --model, --parameters and --on.")
    else:
        asked = list(read_plan_requests(as_path("input", input), read, bool(deadline), warn))
    with current_release(home) as release:
        planner = release.planner
        if input is None:
            rows = _side_by_side(planner, [request for _, request in asked if not isinstance(request, str)], deadline)
        else:
            rows = [_row_of_file(planner, typed, request, deadline) for typed, request in asked]
        sized = [row for row in rows if row.get("fits_in_memory")]
        costing = Costing(costs, release.connection, {row["accelerator"] for row in rows if "task" in row}, warn)
    for row in sized:
        row |= _costs(costing, row)
    blank = dict.fromkeys(PLAN_COLUMNS)
    lacking = sum(_SPEED not in row for row in rows) if input else 0
    unanswered = f"{lacking} of {len(rows)} rows have no answer; each gives its reason." if lacking else None
    return Plans([blank | row for row in rows], list(PLAN_COLUMNS), unanswered)


def _requests(
    model: AnyPath | None, parameters: object, on: object, terms: Row, deadline: float | None
) -> list["Request"]:
    from pillars.models.plans.planner import Request
    from pillars.questions.plan.requests import sized_model, typed_fleets, typed_model

    if (model is None) == (parameters is None):
        raise UsageError("Give one of --model, --parameters and --input.")
    if not (fleets := typed_fleets(on)):
        raise UsageError("Give at least one fleet, such as --on b200:512.")
    if model is None:
        shape = sized_model(parameters)
    else:
        shape = typed_model(model if isinstance(model, str) else as_path("model", model))
    found = []
    for chip, count in fleets:
        if not (count or deadline):
            raise UsageError(f"--on {chip} needs a count, as in {chip}:512, unless --within is to find one.")
        found.append(Request(shape, chip, count, **terms))
    return found


def _plan(planner: "Planner", request: "Request", deadline: float | None) -> Row:
    if deadline is None:
        return planner.plan(request)
    if not request.tokens:
        raise UsageError("--within needs the tokens to train on.")
    return planner.plan_within(request, deadline)


def _side_by_side(planner: "Planner", requests: list["Request"], deadline: float | None) -> list[Row]:
    """A fleet that cannot do what is asked does not stop the others. If none can, the question is wrong."""
    rows, errors = [], []
    for request in requests:
        try:
            rows.append(_plan(planner, request, deadline))
        except UsageError:
            raise
        except PillarsError as error:
            errors.append(error)
            rows.append(planner.unanswered(request, str(error)))
    if len(errors) == len(requests):
        raise errors[0]
    return rows


def _row_of_file(planner: "Planner", typed: Row, request: "Request | str", deadline: float | None) -> Row:
    if isinstance(request, str):
        return typed | {"reason": request}
    try:
        return _plan(planner, request, deadline)
    except UsageError as error:
        return typed | {"reason": str(error)}
    except PillarsError as error:
        return planner.unanswered(request, str(error))


def _costs(costing: Costing, row: Row) -> Row:
    days = row.get("days")
    found = costing.columns(row["accelerator"], row["count"], days and 24 * days)
    if days and found["cost"] is not None:
        found |= {f"{end}_cost": found["cost"] * row[f"{end}_days"] / days for end in ("low", "high")}
    return found
