"""Numbers and amounts of money, as any locale writes them."""

import math
import re
from collections.abc import Iterable

_CODES = "USD|EUR|GBP|JPY|CNY|RMB|INR|KRW|CHF|CAD|AUD|NZD|SGD|HKD|TWD|BRL|MXN|SEK|NOK|DKK|PLN|CZK|RUB|AED|ZAR"
_SIGNS = {"US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "S$": "SGD", "HK$": "HKD", "R$": "BRL"}
_SIGNS |= {"$": "$", "€": "EUR", "£": "GBP", "¥": "¥", "₹": "INR", "₩": "KRW", "₽": "RUB"}
_SIGNS |= {"DOLLAR": "$", "DOLLARS": "$", "EURO": "EUR", "EUROS": "EUR"}
_CURRENCY = re.compile(
    rf"(?<![a-z])(?:(?:US|CA?|AU?|S|HK|R)\$|(?:{_CODES}|dollars?|euros?)(?![a-z]))|[$€£¥₹₩₽]", re.IGNORECASE
)
_NUMBER_BY_MARK = {
    mark: re.compile(
        rf"[+-]?(?=[.,]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{2,3}})*[{group} '\u2019]\d{{3}})"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
# Full-width forms and the minus sign. NFKC would also turn a footnote mark into a digit.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: ord("-")}
_UNIT_AFTER = re.compile(r"(?<=\d) ?[a-zA-Z\u00d7/][a-zA-Z/ ]*$")


class StoredNumber(str):
    """A workbook's numeric cell, whose point is a decimal point in any locale."""

    number_format = ""


def without_currency(text: str) -> str:
    return _CURRENCY.sub("", text).strip()


def currencies_in(text: str) -> set[str]:
    """Codes, and the signs $ and ¥, which several currencies share."""
    if isinstance(text, StoredNumber):
        # A format writes its currency and locale as [$€-407].
        text = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r" \1 ", text.number_format)
    return {_SIGNS.get(found.upper(), found.upper()) for found in _CURRENCY.findall(text)}


def distinct_currencies(currencies: set[str]) -> set[str]:
    """A shared sign is no further currency beside a code that it may stand for."""
    shared = {"$": {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"}, "¥": {"JPY", "CNY", "RMB"}}
    return {name for name in currencies if not shared.get(name, set()) & currencies}


def readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that can explain the text."""
    if isinstance(text, StoredNumber):
        return dict.fromkeys(".,", float(text))
    bare = without_currency(" ".join(text.split()).translate(_PLAIN).removeprefix("'"))
    found = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", bare).replace(mark, "."))
        for mark, pattern in _NUMBER_BY_MARK.items()
        if pattern.fullmatch(bare)
    }
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


def decimal_mark_of(cells: Iterable[str], separator: str) -> str | None:
    """The mark that the file's unambiguous numbers use. Failing any, commas between cells imply a point."""
    marked = {cell for cell in cells if ("." in cell or "," in cell) and not isinstance(cell, StoredNumber)}
    bare = (_UNIT_AFTER.sub("", cell) for cell in marked if len(cell) < 60)
    shown = {next(iter(found)) for found in map(readings, bare) if len(found) == 1}
    if not shown and separator == ",":
        return "."
    return shown.pop() if len(shown) == 1 else None
