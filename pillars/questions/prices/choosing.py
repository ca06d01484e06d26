"""One chip's price among its offers: the lowest, but only of offers that are known to be for the same thing."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from pillars.base.catalog.rules import squeeze
from pillars.questions.prices.dates import Dates
from pillars.questions.prices.offers import Offer, Sheet, listed

_ROUNDING = 0.005  # the price of 8 chips, divided, need not be that of one to the cent


class Price(NamedTuple):
    per_hour: float | None  # for one chip; None where the list leaves it in doubt
    source: str  # its line and what tells that row from the others, or why there is no price
    caution: str | None = None


def chosen_price(sheet: Sheet, offers: Sequence[Offer], readings: Sequence[Dates]) -> Price:
    offers = _preferring(offers, lambda offer: not (offer.discounts or offer.column.is_discounted))
    offers = _preferring(offers, lambda offer: not offer.doubt)
    if offers[0].doubt:
        return Price(None, f"line {offers[0].row.line}: {offers[0].doubt}")
    if sheet.dates and _differ(offers):
        newest = [_newest(sheet, offers, dates) for dates in readings]
        if not newest or newest[0] != newest[-1]:
            fault = "may be read day first or month first" if newest else "holds what is no date"
            return Price(None, f"it has several prices, and {sheet.dates[0]!r} {fault}. Write dates like 2026-07-01")
        offers = newest[0]
    # Beside "H100 SXM", a plain "H100" is likely to be the card.
    offers = _preferring(offers, lambda offer: not offer.named.is_variant_open)
    if doubt := _unexplained_difference(sheet, offers):
        return Price(None, doubt)
    lowest = min(offers, key=lambda offer: offer.per_hour)
    among = f" (lowest of {len(offers):,})" if len(offers) > 1 else ""
    return Price(lowest.per_hour, _source(sheet, lowest) + among, _caution(sheet, offers, lowest))


def _preferring(offers: Sequence[Offer], is_better: Callable[[Offer], bool]) -> Sequence[Offer]:
    return list(filter(is_better, offers)) or offers


def _differ(offers: Sequence[Offer]) -> bool:
    prices = [offer.per_hour for offer in offers]
    return not math.isclose(min(prices), max(prices), rel_tol=_ROUNDING)


def _newest(sheet: Sheet, offers: Sequence[Offer], dates: Dates) -> list[Offer]:
    """Those of the last day, and of an offer that was seen twice that day, the later."""

    def moment(offer: Offer) -> datetime:
        return dates[offer.row.any_text(sheet.dates[0])]

    def what(offer: Offer) -> tuple[object, ...]:
        return offer.chips, *map(offer.row.any_text, (sheet.name, *sheet.sellers, *sheet.labels))

    # A price that takes effect later is not yet the price.
    offers = _preferring(offers, lambda offer: moment(offer) <= datetime.now())
    last_day = max(map(moment, offers)).date()
    of_the_day = sorted((offer for offer in offers if moment(offer).date() == last_day), key=moment)
    last_seen = {what(offer): moment(offer) for offer in of_the_day}
    return [offer for offer in of_the_day if moment(offer) == last_seen[what(offer)]]


def _lowest_by(offers: Sequence[Offer], key: Callable[[Offer], str]) -> list[Offer]:
    groups = defaultdict(list)
    for offer in offers:
        groups[key(offer)].append(offer)
    return sorted((min(group, key=lambda o: o.per_hour) for group in groups.values()), key=lambda o: o.per_hour)


def _separated_by(heading: str, offers: Sequence[Offer]) -> list[Offer]:
    """The lowest offer for each of the column's values, unless those are all the same price."""
    lowest = _lowest_by(offers, lambda offer: squeeze(offer.row.any_text(heading)))
    return lowest if _differ(lowest) else []


def _unexplained_difference(sheet: Sheet, offers: Sequence[Offer]) -> str | None:
    if _differ(by_column := _lowest_by(offers, lambda offer: offer.column.other_words)):
        named = listed(offer.column.heading for offer in by_column)
        return f"{named} give different prices, and Pillars does not know what sets them apart. Keep one column"
    separating = {heading: found for heading in sheet.not_understood if (found := _separated_by(heading, offers))}
    if not separating:
        return None
    heading, (low, *_, high) = next(iter(separating.items()))
    ends = (f"{o.per_hour:.4g} for {o.row.any_text(heading)[:40]!r} on line {o.row.line}" for o in (low, high))
    return (
        f"its prices differ by {listed(separating)}, which Pillars does not understand ({', '.join(ends)}). "
        "Keep the rows that you would buy, or delete a column that does not matter"
    )


def _caution(sheet: Sheet, offers: Sequence[Offer], lowest: Offer) -> str | None:
    if lowest.discounts or lowest.column.is_discounted:
        return "has no price on demand, so this is a spot or reserved one"
    if lowest.named.is_variant_open and (by := [name for name in sheet.machines if _separated_by(name, offers)]):
        return f"is named without its variant, and its prices differ by {listed(by)}. Check that this one is the module"
    return None


def _source(sheet: Sheet, offer: Offer) -> str:
    row = offer.row
    parts = [*map(row.any_text, (*sheet.labels, *sheet.sellers, *sheet.dates[:1])), *offer.discounts]
    if len(sheet.columns) > 1 or offer.column.is_discounted:
        parts.append(offer.column.heading)
    if offer.chips != 1:
        parts.append(f"{row.text(offer.column.heading)} for {offer.chips:g} chips")
    said = ", ".join(dict.fromkeys(part[:60] for part in parts if part))
    return f"line {row.line}: {said}" if said else f"line {row.line}"
