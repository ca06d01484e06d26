"""What each row of a price list offers: a chip, its price by the hour, and the terms."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pillars.base.catalog.rules import squeeze
from pillars.base.spreadsheet.headers import Warn, find_table
from pillars.base.spreadsheet.numbers import currencies_in, distinct_currencies, without_currency
from pillars.base.spreadsheet.rows import TRUTH, Row
from pillars.questions.prices import headings
from pillars.questions.prices.chips import TIMES, Identify, Named, chip_named, fraction
from pillars.questions.prices.headings import PriceColumn

MOST_LISTED = 5

_PER = re.compile(r"(.*?\d\D{0,4}?) ?(/.*|per .*)")
_COUNT_IN_AN_INSTANCE = re.compile(r"(?<![a-z\d])(\d{1,2}) ?(?:x|gpus?)(?![a-z])|(?<![a-z\d])gpus?[-_.](\d{1,2})$")


class Offer(NamedTuple):
    named: Named
    row: Row
    column: PriceColumn
    per_hour: float  # for one chip
    chips: float
    has_period: bool
    is_total_assumed: bool  # it was divided by a count, though the heading names neither chips nor instances
    discounts: tuple[str, ...]  # the words that make the row a spot or reserved one
    doubt: str | None  # why the price may not buy one chip with its share of a server


def listed(names: Iterable[str]) -> str:
    found = list(names)
    more = f" and {len(found) - MOST_LISTED:,} more" if len(found) > MOST_LISTED else ""
    return ", ".join(map(repr, found[:MOST_LISTED])) + more


def _leading_number(text: str) -> int:
    digits = re.match(r"\d{1,6}", text)
    return int(digits[0]) if digits else 0


class Sheet:
    """A price list's rows, and its columns by their meaning."""

    def __init__(self, path: Path, identify: Identify, warn: Warn) -> None:
        table = find_table(path, headings.meaning, ("accelerator", "price_per_hour"), warn)
        identify = cache(identify)
        self._chip_named = cache(lambda *cells: chip_named(identify, *cells))
        self._header = [heading for heading in table.header if heading]
        self._currency, self._period = self._headed(headings.CURRENCY), self._headed(headings.PERIOD)
        self._memory, self._cores = self._headed(headings.CHIP_MEMORY), self._headed(headings.HOST_CORES)
        self.sellers, self.dates = self._headed(headings.SELLER), self._headed(headings.DATE)
        read = {*filter(headings.meaning, self._header), *self._currency, *self._period, *self._memory, *self.sellers}
        self.rows = table.rows([heading if heading in read else None for heading in table.header])

        names = self._headed(headings.NAMES_CHIP) + self._headed(headings.NAMES_OFFER)
        self.name = max(names, key=lambda name: sum(bool(self._chip_named(row.text(name))) for row in self.rows))
        self.machines = [heading for heading in self._headed(headings.NAMES_MACHINE) if heading != self.name]
        self._count = next(filter(self._holds_counts, self._headed(headings.COUNT)), None)
        self.labels = [heading for heading in names if heading not in (self.name, self._count)]
        self._details = self.labels + self._headed(headings.VARIANT)
        self._flags = self._flags_of(headings.DISCOUNT_FLAG, True) | self._flags_of(headings.ON_DEMAND_FLAG, False)
        priced = [c for c in map(headings.price_column, self._header) if c and c.heading not in self._flags]
        of_host = list(filter(headings.prices_the_host, self._header))
        of_chips = [column for column in priced if column.heading not in of_host] or priced
        self.columns = self._columns_to_use(of_chips, path, warn)
        self._host_prices = [heading for heading in of_host if heading not in {c.heading for c in of_chips}]
        self._lists_hosts = any(not row.text(self.name) and self._describes_host(row) for row in self.rows)

        understood = set(self.labels) - set(self._headed(headings.NAMES_TERMS))
        understood |= {self.name, self._count or self.name, *self.sellers, *self.dates, *self._flags, *of_host}
        understood |= {*self._currency, *self._period, *self._memory, *(column.heading for column in self.columns)}
        understood |= {column.heading for column in priced if self._holds_prices(column.heading)}
        understood |= {*self._headed(headings.NO_BEARING), *self._headed(headings.VARIANT)}
        self.not_understood = [heading for heading in self._header if heading not in understood]

    def _headed(self, pattern: re.Pattern[str]) -> list[str]:
        return [heading for heading in self._header if squeeze(heading) and pattern.fullmatch(squeeze(heading))]

    def _holds_counts(self, heading: str) -> bool:
        may_hold_names = headings.NAMES_CHIP.fullmatch(squeeze(heading))
        return heading != self.name and (not may_hold_names or any(r.text(heading)[:1].isdigit() for r in self.rows))

    def _holds_prices(self, heading: str) -> bool:
        return any(re.search(r"[2-9]|\d.*\d", row.text(heading)) for row in self.rows)

    def _flags_of(self, pattern: re.Pattern[str], if_discounted: bool) -> dict[str, bool]:
        """A heading such as Spot may stand over prices, or over yes and no."""
        return {
            heading: if_discounted
            for heading in self._headed(pattern)
            if {squeeze(row.any_text(heading)) for row in self.rows} <= {"", *TRUTH}
        }

    def _columns_to_use(self, found: list[PriceColumn], path: Path, warn: Warn) -> list[PriceColumn]:
        """On demand where the list has such prices, and in the currency of its first column."""
        if not (filled := [c for c in found if any(re.search(r"\d", r.text(c.heading)) for r in self.rows)] or found):
            return []
        best = min(filled, key=lambda column: column.preference)
        # Beside a rent, a price with no period may be what the chip costs to buy.
        rents = [c for c in filled if c.is_discounted == best.is_discounted and c.hours == 1]
        best = min(rents or [best], key=lambda column: column.preference)
        alike = [
            column
            for column in filled
            if (column.is_discounted, column.hours) == (best.is_discounted, best.hours)
            and len(distinct_currencies(currencies_in(column.heading) | currencies_in(best.heading))) < 2
        ]
        used = [column for column in alike if not column.other_words] or alike
        if unused := [column.heading for column in filled if column not in used]:
            warn(f"{path}: prices are from {listed(c.heading for c in used)}, not from {listed(unused)}.")
        return sorted(used, key=lambda column: column.preference)

    def chip_of(self, row: Row) -> Named | None:
        memory, count = row.text(self._memory[0]) if self._memory else "", row.text(self._count) if self._count else ""
        is_of_one = bool(self._memory) and headings.is_per_chip(self._memory[0])
        details = " ".join(map(row.any_text, self._details))
        return self._chip_named(
            row.text(self.name), details, _leading_number(memory), 1 if is_of_one else _leading_number(count)
        )

    def offers(self, row: Row, named: Named) -> list[Offer]:
        """Of the most preferred columns that the row fills."""
        for _, columns in groupby(self.columns, key=lambda column: column.preference):
            if found := list(self._offers(row, named, columns)):
                return found
        raise row.error(f"{self.columns[0].heading if self.columns else 'The price'} must be a number above 0.")

    def _offers(self, row: Row, named: Named, columns: Iterable[PriceColumn]) -> Iterator[Offer]:
        for column in columns:
            amount, unit = row.text(column.heading), " ".join(filter(None, map(row.text, self._period)))
            if (parts := _PER.fullmatch(amount[:100])) and headings.is_unit(parts[2]):
                amount, unit = parts[1], parts[2]
            if (price := row.as_number(amount, column.heading)) is None or not 0 < price < 1e9:
                continue
            price /= 100 if column.is_in_cents else 1
            hours = self._hours_paid_for(row, unit) or column.hours
            chips = 1 if headings.is_per_chip(unit) else column.chips or self._chips_paid_for(row, column, named)
            doubt = self._host_apart(row, named) or self._uncounted(row, chips)
            chips = chips or 1
            per_hour = price / chips / (hours or 1)
            is_total_assumed = chips > 1 and not (column.chips or column.is_per_machine)
            yield Offer(named, row, column, per_hour, chips, bool(hours), is_total_assumed, self._discounts(row), doubt)

    def _hours_paid_for(self, row: Row, unit: str) -> float | None:
        if not (words := without_currency(unit).lstrip("0123456789 ")):
            return None
        if not headings.is_unit(words):
            raise row.error(f"the unit {unit[:60]!r} is no period of rent.")
        hours = headings.hours_in(f"per {words}")
        return hours and hours * (_leading_number(unit) or 1)

    def _chips_paid_for(self, row: Row, column: PriceColumn, named: Named) -> float | None:
        """None where nothing counts them."""
        in_column = None
        if self._count:
            text = re.sub(rf"^{TIMES} ?| ?(?:{TIMES}|GPUs?)$", "", row.text(self._count))
            in_column = fraction(text) or row.as_number(text, self._count)
        if named.chips and in_column and named.chips != in_column and not (named.is_slice and in_column == 1):
            raise row.error(f"the name counts {named.chips:g} chips, and {self._count} {in_column:g}.")
        count = named.chips or in_column
        if count is None and (found := _COUNT_IN_AN_INSTANCE.search(" ".join(map(row.text, self.labels)).lower())):
            count = int(found[1] or found[2])
        if count is None and not (self._count or column.is_per_machine):
            return None
        if count is None or count <= 0:
            raise row.error(f"{column.heading} is for an instance, and the row has no count of its chips.")
        return count

    def _uncounted(self, row: Row, chips: float | None) -> str | None:
        if chips is None and (machine := next(filter(None, map(row.text, self.machines)), None)):
            return (
                f"nothing says how many chips {machine[:60]!r} has. Add a column gpu_count, or head the price "
                "price_per_gpu_hour"
            )
        return None

    def _describes_host(self, row: Row) -> bool:
        return any(row.any_text(heading).strip("0.") for heading in (*self.machines, *self._cores))

    def _host_apart(self, row: Row, named: Named) -> str | None:
        """A TPU's price always includes its host."""
        advice = "Give the price of the chips and their host together"
        if apart := [heading for heading in self._host_prices if re.search("[1-9]", row.any_text(heading))]:
            return f"{listed(apart)} prices the host apart. {advice}"
        expects_host = self._lists_hosts or (self.machines and self._cores)
        if expects_host and not named.is_slice and not self._describes_host(row):
            blank = listed([*self.machines, *self._cores])
            return f"the row has no {blank}, so it seems to price the chips without their host. {advice}"
        return None

    def _discounts(self, row: Row) -> tuple[str, ...]:
        flagged = [
            heading if if_discounted else f"not {heading}"
            for heading, if_discounted in self._flags.items()
            if TRUTH.get(squeeze(row.any_text(heading))) == if_discounted
        ]
        cells = (row.any_text(heading) for heading in dict.fromkeys((*self.labels, *self.not_understood)))
        return (*flagged, *(cell for cell in cells if len(cell) < 60 and headings.is_discounted(cell)))

    def currencies(self, offer: Offer) -> set[str]:
        row = offer.row
        stated = {text.upper() for text in map(row.text, self._currency) if text}
        in_cells = currencies_in(row.text(offer.column.heading)).union(*map(currencies_in, map(row.text, self._period)))
        in_row = in_cells.union(*(currencies_in(text) or {text} for text in stated))
        return in_row | currencies_in(offer.column.heading) if in_row <= {"$", "¥"} else in_row
