"""Which chip a row of a price list rents out, and how many."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pillars.base.catalog.accelerator_names import leaves_variant_open, slice_named, variant_words

Identify = Callable[[str], str | None]

TIMES = "[xX*\u00d7]"
_AMOUNT = r"(?P<count>\d{1,4}(?:[./]\d{1,3})?)"
_COUNTED_NAMES = (
    re.compile(rf"(?:gpu_)?{_AMOUNT} ?{TIMES}?[ _]?(?P<name>[A-Za-z].*)"),
    re.compile(rf"(?P<name>.+?)(?:[ (]+{TIMES} ?|: ?|[*\u00d7]){_AMOUNT}\)?"),
    re.compile(rf"(?P<name>.+?)[ (]+{_AMOUNT} ?(?:{TIMES}|GPUs?)\)?"),
)


class Named(NamedTuple):
    accelerator: str
    chips: float | None  # their count, where the name has one, as in 8x H100
    is_variant_open: bool = False  # as with H100, which is taken for the SXM module
    is_slice: bool = False


def fraction(text: str) -> float | None:
    parts = re.fullmatch(r"(\d+)/([1-9]\d*)", text)
    return int(parts[1]) / int(parts[2]) if parts else None


def chip_named(
    identify: Identify, name: str, details: str = "", memory_gb: int = 0, chips_with_that_memory: int = 0
) -> Named | None:
    """`details` is the text that may name the variant, such as the instance's name."""
    if tpu_slice := slice_named(name):
        return Named(*tpu_slice, is_slice=True)
    counted = (match for pattern in _COUNTED_NAMES if (match := pattern.fullmatch(name[:200])))
    for text, written in ((name, None), *((match["name"], match["count"]) for match in counted)):
        count = (fraction(written) or float(written.partition("/")[0])) if written else None
        # The memory tells variants apart, but may be that of one chip or of them all.
        sizes = {memory_gb, memory_gb / (chips_with_that_memory or count or 1)} - {0}
        in_full = f"{text} {variant_words(details)}".strip()
        by_memory = {identify(spelling): spelling for spelling in (f"{in_full} {size:g}GB" for size in sizes)}
        by_memory.pop(None, None)
        spelling = next(iter(by_memory.values())) if len(by_memory) == 1 else in_full
        if chip := identify(spelling):
            return Named(chip, count, leaves_variant_open(spelling))
    return None
