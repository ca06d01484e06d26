"""What a planned run costs, rented or owned, and the power that it needs."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from pillars.base.catalog.release_names import Names
from pillars.base.database import rows
from pillars.base.errors import UsageError
from pillars.base.spreadsheet.numbers import currencies_in, readings
from pillars.questions.answer import Warn
from pillars.questions.options import AnyPath, as_path, one_or_several, text

if TYPE_CHECKING:
    import duckdb

COST_COLUMNS: dict[str, str] = {
    "cost": "DOUBLE",
    "cost_basis": "VARCHAR",
    "rented_cost": "DOUBLE",
    "price_per_hour": "DOUBLE",
    "price_source": "VARCHAR",
    "owned_cost": "DOUBLE",
    "hardware_cost": "DOUBLE",
    "electricity_cost": "DOUBLE",
    "owned_cost_per_hour": "DOUBLE",
    "fleet_purchase_price": "DOUBLE",
    "power_kw": "DOUBLE",
    "energy_mwh": "DOUBLE",
    "is_power_upper_bound": "BOOLEAN",
    "power_source": "VARCHAR",
    "pue": "DOUBLE",
    "facility_power_kw": "DOUBLE",
    "facility_energy_mwh": "DOUBLE",
    "cost_note": "VARCHAR",
}
USUAL_PUE = 1.5
HOURS_PER_YEAR = 365 * 24

# Electricity is normally the smaller part. A price in cents, or a purchase price in thousands, makes it far larger.
_SUSPECT_ELECTRICITY_RATIO = 5
_SUSPECT_WATTS_RATIO = 4  # rated systems come to between 1.4 and 2.1 times their chips' limits
_LONGEST_NUMBER = 40
_RATED_POWER = """
SELECT accelerator, value, basis, source_title, note
FROM accelerator_specs
WHERE field = 'system_power_w' AND is_chosen
"""
_BASES = {"parsed": "parsed", "transcribed": "model-transcribed", "secondary": "model-transcribed"}

Amount = float | str
PerChip = Amount | Mapping[str, Amount] | Sequence[str]


@dataclass(frozen=True)
class CostOptions:
    """As the user gave them. `Costing` reads and checks them."""

    prices: AnyPath | None = None
    purchase_price: PerChip | None = None
    years: Amount | None = None
    electricity_price: Amount | None = None
    pue: Amount | None = None
    watts: PerChip | None = None


class _Quantity(NamedTuple):
    option: str
    meaning: str
    lowest: float
    highest: float
    suffixes: Mapping[str, int]
    is_in_thousands: bool = False  # so that 45,000 is likely, and 45.000 is not

    def read(self, given: object) -> float:
        number = self._typed(given) if isinstance(given, str) else given
        is_number = isinstance(number, Real | Decimal) and not isinstance(number, bool)
        if not is_number or not self.lowest <= (value := _as_float(number)) <= self.highest:
            raise UsageError(
                f"--{self.option} takes {self.meaning}, from {self.lowest:,} to {self.highest:,}, "
                f"not {given!r:.{_LONGEST_NUMBER}}."
            )
        return value

    def _typed(self, typed: str) -> float | None:
        if len(typed) > _LONGEST_NUMBER:
            return None
        if currencies_in(typed):
            raise UsageError(
                f"--{self.option}: write {typed!r} with no currency, and give every price in the same one."
            )
        digits = typed.strip().rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
        if (factor := {"": 1, **self.suffixes}.get(typed.strip().removeprefix(digits).lower())) is None:
            return None
        found = readings(digits)
        unlikely_mark = "." if self.is_in_thousands and factor == 1 else ","
        if found.keys() == {","} or (len(set(found.values())) > 1 and unlikely_mark in digits):
            raise UsageError(
                f"--{self.option}: {typed!r} could be misread. Write it with no thousands mark, "
                "and with a point before any decimals."
            )
        return found["."] * factor if found else None


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf


_PURCHASE_PRICE = _Quantity(
    "purchase-price", "the price of one accelerator with its share of the server", 0, 10**10, {"k": 1000}, True
)
_WATTS = _Quantity(
    "watts", "the watts of one accelerator with its share of the server", 20, 10_000, {"w": 1, "kw": 1000}, True
)
_YEARS = _Quantity("years", "the years of use", 0.1, 30, {"y": 1, "year": 1, "years": 1})
_ELECTRICITY_PRICE = _Quantity("electricity-price", "the price of a kWh", 0, 10_000, {})
_PUE = _Quantity("pue", "the facility's power divided by the servers'", 1, 5, {})


class _Power(NamedTuple):
    kw: float  # for one chip, with its share of the server
    is_upper_bound: bool
    source: str


class _Rates(NamedTuple):
    """One kind of chip's columns, by what each is multiplied with."""

    fixed: dict[str, Any]
    per_chip: dict[str, float]
    per_chip_hour: dict[str, float]


class Costing:
    def __init__(
        self, options: CostOptions, connection: "duckdb.DuckDBPyConnection", accelerators: Collection[str], warn: Warn
    ) -> None:
        from pillars.questions.prices.price_list import read_prices

        names, chips = Names(connection), sorted(set(accelerators))
        self._purchase_prices = _by_chip(_PURCHASE_PRICE, options.purchase_price, names, chips, warn)
        self._years, self._electricity_price = _terms_of_owning(options, is_owned=bool(self._purchase_prices))
        self._pue = USUAL_PUE if options.pue is None else _PUE.read(options.pue)
        watts = _by_chip(_WATTS, options.watts, names, chips, warn)
        self._powers = _rated_powers(connection) | {
            chip: _Power(given / 1000, False, "--watts") for chip, given in watts.items()
        }
        listed = {}
        if options.prices is not None:
            listed = read_prices(as_path("prices", options.prices), names, warn, chips)
        self._rents = {chip: (price.per_hour, price.source) for chip, price in listed.items() if price.per_hour}
        self._doubts = {chip: price.source for chip, price in listed.items() if not price.per_hour}
        self._rates = {chip: self._rates_of(chip) for chip in chips}

        _warn_of_watts({chip: watts[chip] for chip in chips if chip in watts}, connection, warn)
        self._warn_of_prices(chips, warn)
        if options.pue is None and any("owned_cost" in rates.per_chip_hour for rates in self._rates.values()):
            warn(f"Owned costs assume a PUE of {USUAL_PUE}; --pue sets your facility's.")

    def columns(self, accelerator: str, count: int, hours: float | None) -> dict[str, Any]:
        """`hours` is the wall-clock time of the whole run."""
        fixed, per_chip, per_chip_hour = self._rates[accelerator]
        row: dict[str, Any] = fixed | {name: rate * count for name, rate in per_chip.items()}
        if hours is not None:
            return row | {name: rate * count * hours for name, rate in per_chip_hour.items()}
        if row["cost_basis"]:
            row["cost_note"] = " ".join(filter(None, ["No cost, since the run has no time.", row["cost_note"]]))
        return row | {"cost_basis": None}

    def _rates_of(self, chip: str) -> _Rates:
        rates = fixed, per_chip, hourly = _Rates(dict.fromkeys(COST_COLUMNS), {}, {})
        if power := self._powers.get(chip):
            fixed |= {"is_power_upper_bound": power.is_upper_bound, "power_source": power.source, "pue": self._pue}
            per_chip |= {"power_kw": power.kw, "facility_power_kw": power.kw * self._pue}
            hourly |= {"energy_mwh": power.kw / 1000, "facility_energy_mwh": power.kw * self._pue / 1000}
        if chip in self._purchase_prices:
            per_chip["fleet_purchase_price"] = self._purchase_prices[chip]
            hourly["hardware_cost"] = self._purchase_prices[chip] / (self._years * HOURS_PER_YEAR)
            if power:
                hourly["electricity_cost"] = power.kw * self._pue * self._electricity_price
                hourly["cost"] = hourly["owned_cost"] = hourly["hardware_cost"] + hourly["electricity_cost"]
                fixed |= {"cost_basis": "owned", "owned_cost_per_hour": hourly["owned_cost"]}
        if chip in self._rents:
            rent, source = self._rents[chip]
            hourly["cost"] = hourly["rented_cost"] = rent
            fixed |= {"cost_basis": "rented", "price_per_hour": rent, "price_source": source}
        fixed["cost_note"] = self._what_is_missing(chip)
        return rates

    def _what_is_missing(self, chip: str) -> str | None:
        notes = []
        if chip in self._doubts:
            notes.append(f"No rent for {chip}: {self._doubts[chip]}.")
        elif chip not in self._rents and chip not in self._purchase_prices:
            notes.append(f"No price for {chip}: give --prices or --purchase-price.")
        if chip not in self._powers:
            lacking = "power, and so no owned cost," if chip in self._purchase_prices else "power"
            notes.append(f"No {lacking} for {chip}: give --watts {chip}=WATTS, with its share of the server.")
        return " ".join(notes) or None

    def _warn_of_prices(self, chips: list[str], warn: Warn) -> None:
        priced = self._rents.keys() | self._doubts.keys() | self._purchase_prices.keys()
        if priced and (unpriced := [chip for chip in chips if chip not in priced]):
            warn(f"No price is given for {', '.join(unpriced)}, so those fleets have no cost.")
        for chip in filter(self._purchase_prices.__contains__, chips):
            hourly = self._rates[chip].per_chip_hour
            if "owned_cost" not in hourly:
                warn(self._rates[chip].fixed["cost_note"])
            elif 0 < hourly["hardware_cost"] * _SUSPECT_ELECTRICITY_RATIO < hourly["electricity_cost"]:
                warn(
                    f"Electricity costs {hourly['electricity_cost'] / hourly['hardware_cost']:,.0f} times as much as "
                    f"the hardware of {chip}. Check that both prices are in whole units of one currency: "
                    "12 cents a kWh is 0.12."
                )


def _terms_of_owning(options: CostOptions, is_owned: bool) -> tuple[float, float]:
    """The years of use and the price of electricity, which only an owned fleet has."""
    given = {
        "--purchase-price": is_owned,
        "--years": options.years is not None,
        "--electricity-price": options.electricity_price is not None,
    }
    if not any(given.values()):
        return math.nan, math.nan
    if missing := [option for option, is_given in given.items() if not is_given]:
        raise UsageError(f"An owned cost also needs {' and '.join(missing)}.")
    return _YEARS.read(options.years), _ELECTRICITY_PRICE.read(options.electricity_price)


def _by_chip(quantity: _Quantity, given: object, names: Names, chips: list[str], warn: Warn) -> dict[str, float]:
    option = f"--{quantity.option}"
    amounts: dict[str, float] = {}
    for name, typed in given.items() if isinstance(given, Mapping) else map(_named, one_or_several(given)):
        amount = quantity.read(typed)
        if name is None and len(chips) != 1:
            raise UsageError(
                f"The plan has {len(chips)} kinds of chip, so {option} must name one, as in CHIP={amount:.10g}."
            )
        chip = chips[0] if name is None else names.accelerator(text(f"A chip's name in {option}", name))
        if amounts.setdefault(chip, amount) != amount:
            raise UsageError(f"{option} gives {chip} both {amounts[chip]:,.10g} and {amount:,.10g}. Keep one.")
    if outside := [chip for chip in amounts if chip not in chips]:
        warn(f"{option} names {', '.join(outside)}, which the plan does not have.")
    return amounts


def _named(given: object) -> tuple[str | None, object]:
    parts = re.fullmatch(r"([^=:]*)[=:](.*)", given) if isinstance(given, str) else None
    return (parts[1].strip(), parts[2]) if parts else (None, given)


def _warn_of_watts(watts: dict[str, float], connection: "duckdb.DuckDBPyConnection", warn: Warn) -> None:
    limits = dict(connection.execute("SELECT accelerator, tdp_w FROM accelerators WHERE tdp_w > 0").fetchall())
    for chip, given in watts.items():
        if chip in limits and (given == limits[chip] or given >= _SUSPECT_WATTS_RATIO * limits[chip]):
            warn(
                f"--watts gives {chip} {given:,g} W, and the chip's own limit is {limits[chip]:,g} W. The option is "
                "for one accelerator with its share of the server: neither the chip alone nor the whole server."
            )


def _rated_powers(connection: "duckdb.DuckDBPyConnection") -> dict[str, _Power]:
    powers = {}
    for row in rows(connection, _RATED_POWER):
        document = f"{row['source_title']} ({_BASES[row['basis']]})" if row["basis"] in _BASES else "specs.csv"
        source = " ".join(filter(None, [f"Rated, from {document}.", row["note"]]))
        powers[row["accelerator"]] = _Power(row["value"] / 1000, True, source)
    return powers
