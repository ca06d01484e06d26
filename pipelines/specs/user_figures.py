"""The user's specs.csv: chips under evaluation, and overrides of the catalog's figures."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pillars.base.catalog.accelerator_names import identify, namesakes, variants, with_same_id
from pillars.base.catalog.accelerators import accelerators
from pillars.base.catalog.rules import squeeze
from pillars.base.errors import PillarsError, unknown_name
from pillars.base.spreadsheet.headers import read_table
from pillars.base.spreadsheet.rows import SUMMARY_LABELS, TRUTH, Row
from pillars.pipelines.runtime.findings import Finding, user_file_finding
from pillars.pipelines.specs.figures import FIELDS, Figure
from pillars.pipelines.specs.quantities import split_unit, unit_in

_TEXTS = ("name", "vendor", "architecture")
_FLAGS = ("is_bridge_optional", "is_memory_on_chip")
_DESCRIPTIONS = (*_TEXTS, *_FLAGS, "release_year", "scale_up_topology")
_SETTABLE = {squeeze(name): name for name in (*FIELDS, *_DESCRIPTIONS)}
_TOPOLOGIES = {squeeze(name): name for name in ("switched", "point_to_point", "torus", "pcie")}
_MODEL_INPUTS = ("bf16_tflops", "memory_gb", "memory_bandwidth_gb_s", "scale_up_bandwidth_gb_s")


@dataclass
class UserSpecs:
    path: Path
    chips: dict[str, dict[str, Any]] = field(default_factory=dict)  # what the user says of each chip
    figures: list[tuple[Figure, str | None]] = field(default_factory=list)  # each with its source's address
    findings: list[Finding] = field(default_factory=list)

    def report(self, kind: str, problem: object) -> None:
        self.findings.append(user_file_finding(self.path, kind, problem))


def read_user_specs(path: Path) -> UserSpecs:
    """A bad cell gives a finding and leaves the rest in use."""
    specs = UserSpecs(path)
    if not path.exists():
        return specs
    try:
        optional = [*_SETTABLE.values(), "field", "value", "source_url", "note"]
        rows = read_table(path, ["accelerator"], optional, lambda notice: specs.report("user_tab_ignored", notice))
    except PillarsError as error:
        specs.report("user_specs_unreadable", f"{error} None of its figures is used.")
        return specs
    for heading in sorted({heading for row in rows for heading in row.other_cells}):
        specs.report("user_column_ignored", unknown_name("column", heading, _SETTABLE.values()))

    given: dict[tuple[str, str], list[tuple[Any, Row]]] = {}
    for row in rows:
        try:
            accelerator, cells = _accelerator(row, {chip for chip, _ in given}), _cells(row)
        except PillarsError as error:
            specs.report("user_row_ignored", error)
            continue
        for name, text in cells.items():
            try:
                value = _figure(accelerator, name, text, row) if name in FIELDS else _description(name, text, row)
            except PillarsError as error:
                specs.report("user_figure_ignored", error)
            else:
                if value is not None:
                    given.setdefault((accelerator, name), []).append((value, row))

    for (accelerator, name), [(value, row), *repeats] in given.items():
        if lines := [str(at.line) for other, at in repeats if _plain(other) != _plain(value)]:
            problem = f"{name} of {accelerator} differs on line {', '.join(lines)}, so none is used. Keep one."
            specs.report("user_figure_ignored", row.error(problem))
            continue
        chip = specs.chips.setdefault(accelerator, {} if accelerator in accelerators() else _new_chip(row))
        if isinstance(value, Figure):
            specs.figures.append((value, row.text("source_url") or None))
        else:
            chip[name] = value
    _report_new_chips(specs)
    return specs


def _accelerator(row: Row, earlier: set[str]) -> str:
    typed = unicodedata.normalize("NFC", row.text("accelerator"))
    if not (new_id := "-".join(re.findall(r"[^\W_]+", typed.lower().replace("+", " plus ")))):
        raise row.error("the accelerator is blank.")
    if squeeze(typed) in SUMMARY_LABELS:
        raise row.error(f"{typed!r} sums up other rows, and is no chip.")
    if known := identify(typed) or with_same_id(typed, earlier):
        return known
    if len(possible := variants(typed, accelerators())) > 1:
        raise row.error(f"{typed!r} could be {', '.join(possible)}. Name one of them, or a new chip.")
    return new_id


def _cells(row: Row) -> dict[str, str]:
    """Either form: a column per figure, or `field` and `value` as in accelerator_specs."""
    cells = {name: row.text(name) for name in _SETTABLE.values() if row.text(name)}
    if row.text("field") or row.text("value"):
        if (name := _SETTABLE.get(squeeze(row.text("field")))) is None:
            raise row.error(str(unknown_name("field", row.text("field"), _SETTABLE.values())))
        cells[name] = row.text("value")
    if not any(cells.values()):
        raise row.error(f"{row.text('accelerator')[:60]!r} has no figure.")
    return cells


def _figure(accelerator: str, name: str, text: str, row: Row) -> Figure | None:
    wanted = FIELDS[name]
    amount, suffix = split_unit(text)
    unit = unit_in(suffix or "")
    if unit and not unit.measures(wanted):
        raise row.error(f"{name} is {text!r}. Give it in {wanted.unit}.")
    if (number := row.as_number(amount, name)) is None:
        return None
    factor = unit.factor / own.factor if unit and (own := unit_in(wanted.unit)) else unit.factor if unit else 1
    value = round(number * factor, 6)
    if not wanted.admits(value) or (wanted.dimension == "count" and value % 1):
        raise row.error(
            f"{name} is {text!r}, which no chip has. "
            f"Give it per chip in {wanted.unit}, from {wanted.lowest:g} to {wanted.highest:g}."
        )
    conversion = f"{suffix} to {wanted.unit}" if factor != 1 else None
    return Figure(accelerator, name, value, printed=str(text), conversion=conversion, note=row.text("note") or None)


def _description(name: str, text: str, row: Row) -> str | int | bool | None:
    if name in _TEXTS:
        return str(text)
    if name == "release_year":
        year = row.as_number(text, name)
        if year is not None and year not in range(1990, 2101):
            raise row.error(f"release_year is {text!r}. Write it like 2026.")
        return None if year is None else int(year)
    choices: Mapping[str, str | bool] = TRUTH if name in _FLAGS else _TOPOLOGIES
    if squeeze(text) not in choices:
        raise row.error(f"{name} is {text!r}. Write one of: {', '.join(map(str, dict.fromkeys(choices.values())))}.")
    return choices[squeeze(text)]


def _plain(value: object) -> object:
    return value.value if isinstance(value, Figure) else value


def _new_chip(row: Row) -> dict[str, Any]:
    return {"name": str(row.text("accelerator")), "is_user_defined": True} | dict.fromkeys(_FLAGS, False)


def _report_new_chips(specs: UserSpecs) -> None:
    given = {(figure.accelerator, figure.field) for figure, _ in specs.figures}
    for accelerator in sorted(specs.chips.keys() - accelerators().keys()):
        if missing := [name for name in _MODEL_INPUTS if (accelerator, name) not in given]:
            problem = f"{accelerator} is added as a new chip, but the model also needs its {', '.join(missing)}."
            specs.report("user_chip_incomplete", problem)
        if close := namesakes(accelerator):
            problem = f"{accelerator} is added as a new chip, but is close to {', '.join(close)}."
            specs.report("user_chip_near_known", f"{problem} To override a known chip, use its name.")
