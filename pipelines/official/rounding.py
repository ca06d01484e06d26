"""When a computed time is the one that MLCommons published."""

from collections.abc import Iterable
from decimal import Decimal

USUAL_DECIMALS = 2


def decimals_of(times: Iterable[float]) -> int:
    """To which a table rounds. A single time may end in zeros, so the longest decides."""
    return max((-int(Decimal(repr(time)).as_tuple().exponent) for time in times), default=USUAL_DECIMALS)


def rounding(published: float, decimals: int) -> float:
    """How far the true time may lie from the printed one."""
    return max(0.51 * 10.0**-decimals, 1e-6 * published)


def is_as_published(minutes: float | None, published: float | None, decimals: int) -> bool | None:
    """None where either time is lacking."""
    if minutes is None or published is None:
        return None
    return abs(minutes - published) <= rounding(published, decimals)
