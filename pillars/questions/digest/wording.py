"""Figures and results in an analyst's words."""

from collections.abc import Iterable

from pillars.base.database import Row

NOT_ON_SALE = ("preview", "research")


def minutes(value: float) -> str:
    """To three figures, or to the minute."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def gain(ratio: float) -> str:
    """One that is small still shows as a gain."""
    return times(ratio) if ratio >= 1.005 else "under 1.01x"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def precision(result: Row) -> str:
    if result["precision"]:
        return str(result["precision"]).upper()
    possible = dict.fromkeys((result["assumed_precision"], result["lowest_possible_precision"]))
    return " or ".join("16-bit" if name == "bf16" else name.upper() for name in possible) + " assumed"


def hardware(result: Row) -> str:
    if result["accelerator_count"]:
        return f"{result['accelerator_count']:,} \u00d7 {result['chip_name'] or 'unnamed chip'}"
    return "CPUs" if result["accelerator_count"] == 0 else "unstated hardware"


def entrant(result: Row) -> str:
    return f"{result['organization']} with {result['partners']}" if result["partners"] else str(result["organization"])


def status(result: Row) -> list[str]:
    """What MLCommons asks to be shown wherever results are compared."""
    marks = [f"{result['availability']} system"] if result["availability"] in NOT_ON_SALE else []
    if result["run_round"] != result["round"]:
        marks.append(f"resubmitted from {result['run_round']}")
    return marks


def system(result: Row, *more: str) -> str:
    return f"{hardware(result)} ({'; '.join([entrant(result), *more, *status(result)])})"


def timed(result: Row, *more: str) -> str:
    return f"{minutes(result['time_to_train_minutes'])} min on {system(result, *more)}"
