"""Number formats, and which of them are in use. A chip's peak in a format is its figure `<format>_tflops`.

INT8 is never assumed, so it is not among them; its peak is `int8_tops`.
"""

from functools import cache

import msgspec

from pillars.base.catalog.rules import load
from pillars.base.errors import unknown_name

BASE_PRECISION = "bf16"
USUAL_PRECISION = "fp8"  # for work that nobody has run on the chip
BITS = {"fp4": 4, "fp6": 6, "fp8": 8, BASE_PRECISION: 16}  # lowest first
# With INT8, which is never assumed of a result.
FORMAT_BITS = dict(sorted((BITS | {"int8": 8}).items(), key=lambda item: item[1]))
# A format is worth using where its peak is more than this many times the chip's 16-bit one.
LEAST_GAIN = 1.5

_OTHER_SPELLINGS = {"fp16": "bf16", "bfloat16": "bf16", "float16": "bf16", "float8": "fp8", "mxfp8": "fp8"}
_OTHER_SPELLINGS |= {"mxfp6": "fp6", "mxfp4": "fp4", "nvfp4": "fp4"}


class PrecisionUse(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    benchmarks: list[str]
    precision: str
    since: str
    is_usual: bool
    evidence: str


@cache
def precision_uses() -> list[PrecisionUse]:
    return load("assumed_precisions.toml", dict[str, list[PrecisionUse]])["in_use"]


def typed_precision(text: str) -> str:
    name = text.strip().lower()
    name = _OTHER_SPELLINGS.get(name, name)
    if name not in FORMAT_BITS:
        raise unknown_name("precision", text, FORMAT_BITS)
    return name
