"""A whole list: each chip's price, and what is wrong with the rest."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import median

from pillars.base.catalog.release_names import Names
from pillars.base.errors import PillarsError
from pillars.base.spreadsheet.headers import Warn
from pillars.base.spreadsheet.numbers import distinct_currencies
from pillars.questions.prices.choosing import Price, chosen_price
from pillars.questions.prices.dates import readings_of
from pillars.questions.prices.offers import MOST_LISTED, Offer, Sheet, listed

# A price with no period is a rent by the hour only if it is of that size; no chip is bought for so little.
_HOURLY_RANGE = (0.05, 100)
# Per kW of a chip's limit. Real rents of an hour start above this, in dollars and in any weaker currency.
_LEAST_RENT_PER_KW = 0.55


def read_prices(path: Path, names: Names, warn: Warn, wanted: Collection[str] | None = None) -> dict[str, Price]:
    """By chip. Doubts are told for the `wanted` chips, by default all."""
    sheet = Sheet(path, names.accelerator_or_none, warn)
    offers = _usable_offers(path, sheet, warn)
    _check_currency(path, sheet, offers)
    _check_period(path, offers, warn)
    by_chip = defaultdict(list)
    for offer in _doubting_totals(offers, names.power_limits_kw()):
        by_chip[offer.named.accelerator].append(offer)
    readings = readings_of(offer.row.any_text(sheet.dates[0]) for offer in offers) if sheet.dates else []
    prices = {chip: chosen_price(sheet, by_chip[chip], readings) for chip in sorted(by_chip)}
    for chip, price in prices.items():
        if wanted is None or chip in wanted:
            if price.per_hour is None:
                warn(f"{path} gives {chip} no price: {price.source}.")
            elif price.caution:
                warn(f"{path}, {price.source}: {chip} {price.caution}.")
    return prices


def _usable_offers(path: Path, sheet: Sheet, warn: Warn) -> list[Offer]:
    offers: list[Offer] = []
    unknown: Counter[str] = Counter()
    problems = []
    for row in sheet.rows:
        if (named := sheet.chip_of(row)) is None:
            unknown[row.text(sheet.name)[:60] or "(blank)"] += 1
            continue
        try:
            offers += sheet.offers(row, named)
        except PillarsError as error:
            problems.append(f"{error} The row is not used.")
    for problem in problems[:MOST_LISTED]:
        warn(problem)
    if len(problems) > MOST_LISTED:
        warn(f"{path}: {len(problems) - MOST_LISTED:,} more rows have no usable price.")
    if unknown:
        names = listed(name for name, _ in unknown.most_common())
        warn(f"{path}: left out {unknown.total():,} of its rows, which name no one known chip or variant: {names}.")
    if not offers:
        raise PillarsError(f"{path} has no usable price for a known chip.")
    return offers


def _doubting_totals(offers: list[Offer], limits_kw: Mapping[str, float]) -> list[Offer]:
    """Some lists give the price of one chip beside the count of a whole server."""
    divided = [offer for offer in offers if offer.is_total_assumed and offer.named.accelerator in limits_kw]
    per_kw = [offer.per_hour / limits_kw[offer.named.accelerator] for offer in divided if not offer.discounts]
    if not per_kw or median(per_kw) >= _LEAST_RENT_PER_KW:
        return offers
    doubt = (
        f"{divided[0].column.heading!r} is too low to be for all of an instance's chips. "
        "Head it price_per_gpu_hour or price_per_instance_hour"
    )
    return [offer._replace(doubt=doubt) if offer.is_total_assumed else offer for offer in offers]


def _check_currency(path: Path, sheet: Sheet, offers: Sequence[Offer]) -> None:
    lines = {name: offer.row.line for offer in reversed(offers) for name in sheet.currencies(offer)}
    if len(currencies := distinct_currencies(set(lines))) > 1:
        named = ", ".join(f"{name} (line {lines[name]})" for name in sorted(currencies, key=lambda n: (lines[n], n)))
        raise PillarsError(f"{path} mixes currencies: {named}. Convert the prices to one.")


def _check_period(path: Path, offers: Sequence[Offer], warn: Warn) -> None:
    if not (bare := [offer for offer in offers if not offer.has_period]):
        return
    heading, typical = bare[0].column.heading, median(offer.per_hour for offer in bare)
    if not _HOURLY_RANGE[0] <= typical <= _HOURLY_RANGE[1]:
        raise PillarsError(
            f"{path}: {heading!r} names no period, and {typical:,g} a chip may be a purchase price or another "
            "period's rent. Head the column price_per_hour, price_per_month or price_per_second."
        )
    warn(f"{path}: {heading!r} names no period, and is taken to be per hour.")
