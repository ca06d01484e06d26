"""Amounts as people type them: 2T, 128k, 30d, 10%."""

import re
from collections.abc import Mapping

import numpy as np

from pillars.base.errors import UsageError
from pillars.base.spreadsheet.numbers import readings

Units = Mapping[str, float]  # by suffix; "" where a bare number will do

_NUMBER_AND_UNIT = re.compile(r"([+-]?[\d.,_'\u2019\s]{1,40}(?:e[+-]?\d{1,2})?)\s?([a-z%]{0,9}?)s?(?: tokens)?")


def amount(given: object, units: Units, decimal_mark: str | None = None) -> float | None:
    """None if it is no number, or its unit is none of these. `decimal_mark` is that of the file that holds it."""
    if isinstance(given, int | float | np.integer | np.floating) and not isinstance(given, bool):
        return float(given) * units[""] if "" in units and -1e100 < given < 1e100 else None
    parts = _NUMBER_AND_UNIT.fullmatch(given.strip().lower()) if isinstance(given, str) else None
    if not parts or parts[2] not in units or not (found := readings(parts[1].replace("_", ""))):
        return None
    if len(set(found.values())) == 1:
        return next(iter(found.values())) * units[parts[2]]
    if not (parts[2] or min(found.values()).is_integer()) and min(found.values()) > 1:
        return max(found.values()) * units[""]  # 8.192 and 8,192 can only be thousands, where a whole number is due
    # Outside a file, 2,000 and 70.552B are read as English has them. 2.000 and 1,500B may be either.
    if not decimal_mark and ("," in parts[1]) == bool(parts[2]):
        raise UsageError(f"{given!r} could be misread. Write it with no thousands mark, and a point before decimals.")
    return found[decimal_mark or "."] * units[parts[2]]


def whole_amount(
    name: str, given: object, units: Units, most: float, example: str, decimal_mark: str | None = None
) -> int:
    found = amount(given, units, decimal_mark)
    if found is None or not 1 <= found <= most or abs(found - round(found)) > 1e-9 * found:
        raise UsageError(f"{name} takes a whole number from 1 to {most:,.0f}, such as {example}, not {given!r:.60}.")
    return round(found)
