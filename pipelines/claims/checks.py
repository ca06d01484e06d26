"""What the warehouse finds for a claim, and the verdict that follows."""

import math
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import duckdb

from pillars.base.catalog.accelerators import traits
from pillars.base.catalog.release_names import Names
from pillars.base.database import Row, literal, rows
from pillars.base.errors import PillarsError, UsageError, unknown_name
from pillars.models.predicting.predictor import Predictor
from pillars.pipelines.claims.sandbox import Sandbox
from pillars.pipelines.claims.statements import RATIO_UNITS, Claim, Comparison, SpecFigure
from pillars.pipelines.runtime.build import tables_read_by
from pillars.pipelines.specs.figures import FIELDS
from pillars.pipelines.specs.quantities import unit_in
from pillars.questions.uplift.chips import OF_BESTS, measured_uplifts
from pillars.questions.uplift.choosing import Narrowing

TOLERANCE = 0.02
_MOST_FOR_ROUNDING = 0.06
_MODELLED_TABLES = {"model_parameters", "model_predictions", "uplift_attribution"}
_SPARSE_FIELDS = ("tf32_tflops", "bf16_tflops", "fp8_tflops", "int8_tops", "fp6_tflops", "fp4_tflops")
_LONGEST_EVIDENCE = 2000


class Observation(NamedTuple):
    found: float | None
    evidence: str
    flattering: float | None = None  # the figure with sparsity, or across precisions
    is_across_precisions: bool = False
    is_modelled: bool = False


def _is_checked_as_ratio(claim: Claim) -> bool:
    return bool(claim.comparison or (claim.figure and (claim.figure.over or claim.figure.over_field)))


def _in_unit(value: float, field: str, typed: str | None) -> float:
    kind = FIELDS[field.lower()]
    if not typed or typed in (kind.unit, kind.unit.lower()) or kind.dimension == "count":
        return value
    if not (unit := unit_in(typed)) or not unit.measures(kind):
        raise PillarsError(f"{typed!r} is no unit of {field}, which is in {kind.unit}.")
    return value / unit.factor


def agrees(claim: Claim, found: float) -> bool:
    if claim.above is not None:
        return found > claim.above + TOLERANCE * abs(claim.above)
    if claim.below is not None:
        return found < claim.below - TOLERANCE * abs(claim.below)
    assert claim.claimed is not None, "a claim has a figure or a bound"
    margin = TOLERANCE * abs(claim.claimed)
    if _is_checked_as_ratio(claim) or (claim.unit or "").lower() in RATIO_UNITS:
        # Ratios are quoted rounded: "3 times" covers 3.17.
        last_digit = 10.0 ** min(0, int(Decimal(str(claim.claimed)).normalize().as_tuple().exponent))
        margin = max(margin, min(last_digit / 2, _MOST_FOR_ROUNDING * abs(claim.claimed)))
    return abs(found - claim.claimed) <= margin


def verdict(claim: Claim, seen: Observation) -> str:
    if seen.found is None:
        return "unknown"
    if seen.is_modelled:
        return "modelled"
    if agrees(claim, seen.found):
        return "misleading" if seen.is_across_precisions else "confirmed"
    return "misleading" if seen.flattering is not None and agrees(claim, seen.flattering) else "contradicted"


class Checker:
    def __init__(self, connection: duckdb.DuckDBPyConnection, sandbox: Sandbox) -> None:
        self._connection, self._sandbox, self._names = connection, sandbox, Names(connection)

    def observe(self, claim: Claim) -> Observation:
        """Raises PillarsError where the check is at fault, or the warehouse lacks what it needs."""
        if claim.unit and _is_checked_as_ratio(claim) and claim.unit.lower() not in RATIO_UNITS:
            raise PillarsError(f"The check finds a ratio, not {claim.unit}. Give it as one: 44% faster is 1.44 x.")
        if claim.comparison:
            return self._comparison(claim.comparison)
        if claim.figure:
            return self._figure(claim.figure, claim.unit)
        if claim.query:
            return self._query(claim.query)
        raise PillarsError(claim.problem)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self._connection)

    def _comparison(self, asked: Comparison) -> Observation:
        try:
            # A claim is about a chip's best result, whatever its precision.
            options = Narrowing(asked.round, asked.benchmark, asked.count)
            pairs = measured_uplifts(
                self._connection, asked.subject, asked.baseline, options, asked.submitter, OF_BESTS
            )
        except PillarsError as error:
            if asked.submitter or isinstance(error, UsageError):
                raise
            return self._modelled(asked)
        pair = pairs[0]
        evidence = (
            "{subject_result_id} took {subject_minutes:.2f} minutes on {subject_count} chips, and "
            "{baseline_result_id} {baseline_minutes:.2f} on {baseline_count}."
        ).format(**pair) + (f" Caveats: {pair['caveats']}." if pair["caveats"] else "")
        if not pair["is_headline"]:
            return Observation(None, f"The measured {pair['uplift']:.2f} is no fair comparison. {evidence}")
        return Observation(pair["uplift"], evidence, is_across_precisions=pair["precision_match"] == "differs")

    def _modelled(self, asked: Comparison) -> Observation:
        if not asked.count:
            raise PillarsError("No such pair was measured. Give a count, and the model will estimate it.")
        request = {
            "accelerator": asked.subject,
            "benchmark": asked.benchmark,
            "round": asked.round,
            "count": asked.count,
        }
        [row] = self._predictor.answer_all([request], against=asked.baseline)
        if row["speedup"] is None:
            raise PillarsError(row["reason"] or row["caveats"])
        evidence = (
            "No such pair was measured. For {benchmark} on {count} chips in {round}, the model gives {speedup:.2f} "
            "(80% interval {low_speedup:.2f} to {high_speedup:.2f})."
        ).format(**row) + (f" Caveats: {row['caveats']}." if row["caveats"] else "")
        return Observation(row["speedup"], evidence, is_modelled=True)

    def _figure(self, asked: SpecFigure, unit: str | None) -> Observation:
        value, evidence = self._spec(asked.accelerator, asked.field)
        if not (asked.over or asked.over_field):
            value = _in_unit(value, asked.field, unit)
            vendor = self._predictor.inputs.accelerators[self._names.accelerator(asked.accelerator)]["vendor"]
            if asked.field.lower() not in _SPARSE_FIELDS or vendor not in traits().vendors_that_quote_sparsity:
                return Observation(value, evidence)
            return Observation(
                value,
                f"{evidence} That is dense; figures with sparsity are usually twice as high.",
                flattering=2 * value,
            )
        divisor, more = self._spec(asked.over or asked.accelerator, asked.over_field or asked.field)
        fields = {asked.field.lower(), (asked.over_field or asked.field).lower()}
        chips = {self._names.accelerator(name) for name in (asked.accelerator, asked.over) if name}
        is_mixed = len(fields & set(_SPARSE_FIELDS)) == 2 and len(chips) == 2
        return Observation(value / divisor, f"{evidence} {more}", is_across_precisions=is_mixed)

    def _spec(self, typed: str, field: str) -> tuple[float, str]:
        accelerator, field = self._names.accelerator(typed), field.lower()
        if field not in FIELDS:
            raise unknown_name("field", field, FIELDS)
        chosen = f"accelerator = {literal(accelerator)} AND field = {literal(field)}"
        figures = rows(self._connection, f"FROM accelerator_specs WHERE {chosen} ORDER BY NOT is_chosen, source")
        if not (figures and figures[0]["is_chosen"]):
            raise PillarsError(f"{accelerator} has no known {field}.")
        first = figures[0]
        evidence = f"{accelerator} has {_cited(first)}."
        if others := [other for other in figures if abs(other["value"] / first["value"] - 1) > TOLERANCE]:
            evidence += f" Other sources give {'; '.join(map(_cited, others))}."
        if field == "memory_gb":
            evidence += self._submitted_memory(accelerator)
        return first["value"], evidence

    def _submitted_memory(self, accelerator: str) -> str:
        described = f"FROM systems WHERE accelerator = {literal(accelerator)} AND submitted_memory_gb > 0"
        query = f"SELECT round(submitted_memory_gb), count(*) {described} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3"
        sizes = [f"{size:.0f} GB ({systems})" for size, systems in self._connection.execute(query).fetchall()]
        return f" Submitted systems most often say {', '.join(sizes)}." if sizes else ""

    def _query(self, query: str) -> Observation:
        row = self._sandbox.row(query)
        if row and "found" not in row and len(row) > 1:
            raise PillarsError("The query must give one column, or name one of them found.")
        found = _number(row.get("found", next(iter(row.values())))) if row else None
        if row is None or found is None:
            return Observation(None, "The warehouse lacks the results or figures that the check needs.")
        evidence = str(row.get("evidence") or f"The query gives {found:g}.")[:_LONGEST_EVIDENCE]
        is_modelled = not _MODELLED_TABLES.isdisjoint(tables_read_by(query.lower()))
        return Observation(found, evidence, _number(row.get("flattering")), is_modelled=is_modelled)


def _cited(figure: Row) -> str:
    page = f", page {figure['page']}" if figure["page"] else ""
    basis = {"secondary": "second-hand: ", "user": "the user's own: "}.get(figure["basis"], "")
    return f"{figure['field']} {figure['value']:g} ({basis}{figure['source_title']}{page})"


def _number(value: object) -> float | None:
    if value is not None and not (isinstance(value, int | float | Decimal) and math.isfinite(value)):
        raise PillarsError(f"The query gives {str(value)[:60]!r}, which is not a finite number.")
    return None if value is None else float(value)
