"""Claims, from the catalog and from the user's file."""

from pathlib import Path

import msgspec

from pillars.base.catalog.rules import load
from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.headers import read_table
from pillars.base.spreadsheet.rows import Row
from pillars.pipelines.runtime.findings import Finding, user_file_finding
from pillars.pipelines.specs.quantities import UNIT, split_unit, unit_in
from pillars.questions.predict.requests import whole_count

MAX_USER_CLAIMS = 1000
RATIO_UNITS = ("x", "\u00d7", "times", "ratio")

_COMPARISON = ("subject", "baseline", "benchmark", "round", "submitter")
_FIGURE = ("accelerator", "field", "over", "over_field")
_NUMBERS = ("claimed", "above", "below")
_COLUMNS = ("claim_id", "made_by", "unit", "query", "count", *_NUMBERS, *_COMPARISON, *_FIGURE)


class Comparison(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    subject: str
    baseline: str
    benchmark: str
    round: str | None = None
    submitter: str | None = None
    count: int | None = None


class SpecFigure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    accelerator: str
    field: str
    over: str | None = None
    over_field: str | None = None


class Claim(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    statement: str
    made_by: str | None = None
    unit: str | None = None
    claimed: float | None = None
    above: float | None = None
    below: float | None = None
    comparison: Comparison | None = None
    figure: SpecFigure | None = None
    query: str | None = None
    problem: str | None = None  # why a user's row cannot be checked


def bundled_claims() -> dict[str, Claim]:
    return load("claims.toml", dict[str, Claim])


def user_claims(path: Path) -> tuple[dict[str, Claim], list[Finding]]:
    """A faulty row stays, with its problem; only an unreadable file gives no claims."""
    if not path.exists():
        return {}, []
    notices: list[str] = []
    try:
        rows = read_table(path, ["statement"], _COLUMNS, notices.append)
        if len(rows) > MAX_USER_CLAIMS:
            raise PillarsError(f"{path} has more than the limit of {MAX_USER_CLAIMS:,} claims.")
    except PillarsError as error:
        return {}, [user_file_finding(path, "user_claims_unreadable", f"{error} None of its claims is checked.")]
    findings = [user_file_finding(path, "user_tab_ignored", notice) for notice in notices]
    findings += [
        user_file_finding(
            path, "user_column_ignored", f"The column {heading!r} is ignored. These are read: {', '.join(_COLUMNS)}."
        )
        for heading in sorted({heading for row in rows for heading in row.other_cells})
    ]
    claims, taken = {}, set(bundled_claims())
    for position, row in enumerate(rows, start=1):
        claim_id = wanted = row.text("claim_id") or f"user-{position}"
        while claim_id in taken:
            claim_id = f"{claim_id}-{position}"
        if claim_id != wanted:
            problem = row.error(f"{wanted} is taken, so it is {claim_id}.")
            findings.append(user_file_finding(path, "user_claim_renamed", problem))
        taken.add(claim_id)
        claim = Claim(row.text("statement") or claim_id, row.text("made_by") or None, row.text("unit") or None)
        try:
            claims[claim_id] = _with_check(claim, row)
        except PillarsError as error:
            claims[claim_id] = msgspec.structs.replace(claim, problem=str(error).replace(str(path), path.name))
    return claims, findings


def _amount(row: Row, column: str) -> tuple[float | None, str | None]:
    """The number and its unit: that of the unit column, or else the one in the cell."""
    text, in_cell = split_unit(row.text(column), f"{UNIT}|%|(?i:{'|'.join(RATIO_UNITS)})")
    number, stated = row.as_number(text, column), row.text("unit") or None
    if number is None or not in_cell or not stated or in_cell == stated:
        return number, stated or in_cell
    if in_cell.lower() in RATIO_UNITS and stated.lower() in RATIO_UNITS:
        return number, stated
    given, wanted = unit_in(in_cell), unit_in(stated)
    if not (given and wanted and given.dimension and given.dimension == wanted.dimension):
        raise row.error(f"{column} is in {in_cell}, but unit says {stated}.")
    return round(number * given.factor / wanted.factor, 9), stated


def _with_check(claim: Claim, row: Row) -> Claim:
    amounts = {name: _amount(row, name) for name in _NUMBERS}
    numbers = {name: number for name, (number, _) in amounts.items()}
    if sum(number is not None for number in numbers.values()) != 1:
        raise row.error("fill one of claimed, above and below.")
    comparison, figure = (
        {name: row.text(name) for name in names if row.text(name)} for names in (_COMPARISON, _FIGURE)
    )
    if sum(map(bool, (comparison, figure, row.text("query")))) != 1:
        raise row.error("give one check: subject, baseline and benchmark; or accelerator and field; or a query.")
    try:
        return msgspec.structs.replace(
            claim,
            **numbers,
            unit=next(unit for number, unit in amounts.values() if number is not None),
            comparison=msgspec.convert(comparison | {"count": whole_count(row)}, Comparison) if comparison else None,
            figure=msgspec.convert(figure, SpecFigure) if figure else None,
            query=row.text("query") or None,
        )
    except msgspec.ValidationError as error:
        raise row.error(f"{str(error).replace('Object missing required field', 'the check lacks its')}.") from None
