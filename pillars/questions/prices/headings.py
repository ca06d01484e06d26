"""What the headings of a price list mean."""

import re
from functools import lru_cache
from typing import NamedTuple

from pillars.base.catalog.rules import squeeze
from pillars.base.spreadsheet.numbers import currencies_in, without_currency

_CHIP = "(?:gpu|accelerator|chip|tpu|card|device)"
_MACHINE = "(?:instance|node|server|machine|vm|host|system)"
_DISCOUNTS = r"spot|preemptible|interruptible|low ?priority|bid|reserved|reservation|commit\w*|savings|cud|contract"

# These match a whole heading, squeezed. One such as GPUs may stand over names or over counts; the cells decide.
NAMES_CHIP = re.compile(rf"{_CHIP}s?(?:name|type|model|id)?|model|hardware")
NAMES_MACHINE = re.compile(rf"(?:{_MACHINE}|sku|armsku|shape)(?:name|type|size)?")
NAMES_OFFER = re.compile(rf"{NAMES_MACHINE.pattern}|(?:product|plan|meter|offer)?(?:name|type|size)?")
COUNT = re.compile(
    rf"{_CHIP}s?(?:count|qty|quantity|num|number|amount|(?:per|in)?{_MACHINE})?"
    rf"|(?:n|num|no|nr|number|count|total|qty)?(?:of)?{_CHIP}s?(?:per{_MACHINE})?|count|qty|quantity"
)
CURRENCY = re.compile(r"(?:price|billing)?currency(?:code)?|ccy")
PERIOD = re.compile(r"(?:price|pricing|billing|billed|time)?(?:units?|period|per|interval)(?:ofmeasure)?")
CHIP_MEMORY = re.compile(rf"(?:{_CHIP}?vram|{_CHIP}(?:memory|mem|ram))(?:(?:per)?{_CHIP})?(?:gi?b)?")
VARIANT = re.compile(rf"{_CHIP}?(?:variant|formfactor|socket|interface)")
NAMES_TERMS = re.compile(r"type|plan(?:name|type)?")  # or an offer, so they are not taken to be understood
SELLER = re.compile(
    r"(?:arm)?region(?:name|code)?|location|country|(?:availability)?zone"
    r"|(?:cloud)?(?:provider|vendor|seller|supplier)(?:name)?|cloud"
)
DATE = re.compile(
    r"(?:price|snapshot|quote|effective|effectivestart)?(?:date|datetime|timestamp|day|asof)(?:utc)?"
    r"|(?:last)?(?:updated|scraped|fetched|observed|collected|retrieved|recorded|captured|checked|seen)"
    r"(?:at|on|date)?(?:utc)?"
)
DISCOUNT_FLAG = re.compile(rf"(?:is)?(?:{_DISCOUNTS})")
ON_DEMAND_FLAG = re.compile(r"(?:is)?ondemand")
HOST_CORES = re.compile(r"(?:n|num)?v?cpus?(?:count|cores)?|cores")
# What these say changes neither the chip nor the terms.
NO_BEARING = re.compile(
    rf"{HOST_CORES.pattern}|(?:system|host|cpu|local)?(?:memory|ram|disk|storage|ssd)(?:size)?(?:[gt]i?b)?|cpuarch"
    rf"|{_CHIP}(?:info|vendor|manufacturer)|(?:row|offer)?id|(?:source)?(?:url|link)|(?:n|num)offers|offercount"
)

_HOURS = {
    "hourly|hours?|hrs?|h": 1,
    "minutes?|per mins?": 1 / 60,  # a bare "min" is the minimum
    "seconds?|secs?|per s": 1 / 3600,
    "daily|days?": 24,
    "weekly|weeks?|wk": 168,
    "monthly|months?|mo": 730,
    "yearly|annual|annually|years?|yr": 8760,
}
_TERM = r"\b\d+ (?:y|yrs?|years?|mo|months?)\b"
_PAST = r"\b(?:last|previous|prior|this|next|\d+) (?:days?|weeks?|months?|years?)\b"
_DISCOUNT = re.compile(rf"\b(?:{_DISCOUNTS})\b")
_ON_DEMAND = "on ?demand|pay as you go|payg"
_MONEY = re.compile(rf"\b(?:prices?|pricing|costs?|rates?|{_ON_DEMAND}|spot|reserved)\b")
_OF_THE_HOST = re.compile(r"\b(?:v?cpus?|cores?|ram|memory|host)\b")
_NO_RENT = re.compile(
    r"\b(?:purchase|buy|msrp|capex|storage|disk|egress|network|v?cpus?|cores?|ram|memory|gi?b|tb|tokens?|t?flops?|kwh"
    r"|power|electricity|date|updated|id|code|type|model|tier|url|source|currency|discount|change|notes?"
    r"|description)\b|%"
)
_UNIT_WORDS = rf"per|{_CHIP}s?|{_MACHINE}|{'|'.join(_HOURS)}"
_UNIT = re.compile(rf"(?:(?:{_UNIT_WORDS}|mins?)(?: |$))+")
_PLAIN_WORDS = re.compile(
    rf"\b(?:{_ON_DEMAND}|{_UNIT_WORDS}|prices?|pricing|costs?|rates?|retail|list|unit|cents|in|an?|x|\d+"
    r"|min|minimum|lowest|max|maximum|highest|median|mean|avg|average)\b"
)
_remembered = lru_cache(maxsize=4096)  # a catalog repeats its cells


class PriceColumn(NamedTuple):
    heading: str
    hours: float | None  # that the price pays for
    chips: int | None  # that the price pays for, where the heading says
    is_per_machine: bool
    is_discounted: bool
    is_in_cents: bool
    other_words: str  # those of the heading that are not understood

    @property
    def preference(self) -> tuple[bool, bool, bool]:
        """Lowest for on demand, then by the hour, then per chip."""
        return self.is_discounted, self.hours not in (1, None), self.chips is None


def _spaced(text: str) -> str:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=GPU)(?=[A-Z][a-z])|(?<=\d)(?=[A-Za-z])", " ", text).lower()
    text = re.sub(rf"(price|cost|usd|eur|spot)?per({_CHIP})?(hour|hr|month)", r" \1 per \2 \3", text)
    text = re.sub(r"(?<=[a-z])(price)", r" \1", text)
    return " ".join(re.findall(r"[^\W_]+|%", text.replace("/", " per ")))


@_remembered
def hours_in(text: str) -> float | None:
    spaced = _spaced(text)
    return next((hours for words, hours in _HOURS.items() if re.search(rf"\b(?:{words})\b", spaced)), None)


@_remembered
def is_per_chip(text: str) -> bool:
    spaced = _spaced(text)
    return bool(re.search(rf"\bper {_CHIP}\b(?! {_MACHINE})|\b{_CHIP} (?:hours?|hrs?|h)\b", spaced))


@_remembered
def is_discounted(text: str) -> bool:
    spaced = _spaced(text)
    return bool(_DISCOUNT.search(spaced)) and not re.search(rf"\b(?:no|not|non|without|{_ON_DEMAND})\b", spaced)


@_remembered
def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(_spaced(text)))


def prices_the_host(heading: str) -> bool:
    """As where a cloud bills processors and memory beside the chips."""
    spaced = _spaced(heading)
    return bool(_OF_THE_HOST.search(spaced) and (_MONEY.search(spaced) or currencies_in(heading)))


def price_column(heading: str) -> PriceColumn | None:
    spaced = _spaced(heading)
    is_rate = is_unit(heading) and re.search(r"\bper\b|ly\b", spaced) and hours_in(heading)
    is_money = _MONEY.search(spaced) or currencies_in(heading) or is_rate
    if not is_money or _NO_RENT.search(spaced) or PERIOD.fullmatch(squeeze(heading)) or len(heading) > 100:
        return None
    # In "1 year reserved" and "last month", the period is not what the price pays for.
    has_term = bool(re.search(_TERM, spaced))
    is_per_machine = bool(re.search(rf"\b{_MACHINE}\b", spaced))
    several = re.search(rf"\b([1-9]\d?) (?:x )?{_CHIP}s?\b", spaced)
    is_for_one = is_per_chip(heading) or (re.search(rf"\b{_CHIP}\b", spaced) and not is_per_machine)
    return PriceColumn(
        heading,
        hours=hours_in(re.sub(f"{_TERM}|{_PAST}", "", spaced)),
        chips=int(several[1]) if several else 1 if is_for_one else None,
        is_per_machine=is_per_machine,
        is_discounted=has_term or is_discounted(heading),
        is_in_cents="cents" in spaced,
        other_words=" ".join([*re.findall(_TERM, spaced), *_PLAIN_WORDS.sub("", without_currency(spaced)).split()]),
    )


def meaning(heading: str) -> str | None:
    key = squeeze(heading)
    if key and (NAMES_CHIP.fullmatch(key) or NAMES_OFFER.fullmatch(key)):
        return "accelerator"
    if price_column(heading):
        return "price_per_hour"
    return "count" if COUNT.fullmatch(key) else None
