"""How long would this chip take, or how many would it take?"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from pillars.base.database import Row
from pillars.base.errors import UsageError, unknown_name
from pillars.questions.answer import Answer, Warn
from pillars.questions.options import AnyPath, as_path, check_text, one_or_several, text, whole_number
from pillars.questions.release import current_release

if TYPE_CHECKING:
    from pillars.models.predicting.predictor import Predictor

SETTABLE = (
    *("bf16_tflops", "fp8_tflops", "fp6_tflops", "fp4_tflops", "int8_tops", "memory_gb", "memory_bandwidth_gb_s"),
    *("scale_up_bandwidth_gb_s", "scale_up_domain"),
)


@dataclass(frozen=True)
class Predictions(Answer):
    unanswered: str | None  # says how many of a file's rows have no answer


def predict(
    *,
    accelerator: str | Iterable[str] | None,
    benchmark: str | Iterable[str] | None,
    count: int | Iterable[int] | None,
    round: str | None,
    precision: str | None,
    set: Mapping[str, float | str] | None,
    against: str | None,
    match: str | None,
    within: float | None,
    input: AnyPath | None,
    home: AnyPath | None = None,
    warn: Warn,
) -> Predictions:
    from pillars.base.catalog.precisions import typed_precision
    from pillars.models.predicting.predictor import COLUMNS, COMPARISON_COLUMNS, MAX_COUNT
    from pillars.questions.predict.requests import read_requests

    accelerators = [text("accelerator", name) for name in one_or_several(accelerator)]
    benchmarks = [text("benchmark", name) for name in one_or_several(benchmark)]
    counts = [whole_number("count", number, MAX_COUNT) for number in one_or_several(count)]
    check_text(round=round, precision=precision, against=against, match=match)
    file = None if input is None else as_path("input", input)
    is_reverse = match is not None or within is not None
    if sum((bool(counts), match is not None, within is not None, bool(file))) != 1:
        raise UsageError("Give one of --count, --match, --within and --input.")
    if any((accelerators, benchmarks)) if file else not all((accelerators, benchmarks)):
        raise UsageError("Give both --accelerator and --benchmark, or --input alone.")
    if against and is_reverse:
        raise UsageError("--against goes with --count or --input.")
    within = None if within is None else _minutes(within)
    changes = {} if set is None else _changes(set)
    defaults = {"round": round, "precision": precision and typed_precision(precision)}
    with current_release(home) as release:
        predictor = release.predictor
        if against:
            against = predictor.accelerator(against)
        asked = [{"accelerator": chip, "benchmark": name} | defaults for name in benchmarks for chip in accelerators]
        if is_reverse:
            rows = [_reverse(predictor, one, changes, match, within) for one in asked]
        elif file:
            requests = [row | {k: row[k] or v for k, v in defaults.items()} for row in read_requests(file, warn)]
            rows = predictor.answer_all(requests, changes, against, is_lenient=True)
        else:
            rows = predictor.answer_all([one | {"count": count} for one in asked for count in counts], changes, against)
    columns = list(rows[0]) if rows else [*COLUMNS, *(COMPARISON_COLUMNS if against or changes else ())]
    lacking = sum(bool(row["reason"]) for row in rows) if file else 0
    unanswered = f"{lacking} of {len(rows)} rows have no answer; each gives its reason." if lacking else None
    return Predictions(rows, columns, unanswered)


def _minutes(within: object) -> float:
    if isinstance(within, bool) or not isinstance(within, Real) or not 0 < float(within) < 1e9:
        raise UsageError("--within takes a number of minutes above 0.")
    return float(within)


def _changes(settings: object) -> dict[str, float]:
    if not isinstance(settings, Mapping):
        raise UsageError(f"set takes figures and their values, such as {{'memory_gb': 192}}, not {settings!r}.")
    changes = {}
    for figure, value in settings.items():
        name, number = str(figure).strip().lower(), str(value).strip().lower()
        if name not in SETTABLE:
            raise unknown_name("figure", name, SETTABLE)
        if not (re.fullmatch(r"\d+(\.\d*)?(e\d)?", number) and 1 <= float(number) <= 1e7):
            raise UsageError(f"--set {figure}={value}: give a plain number from 1 to 10000000, such as {name}=6000.")
        changes[name] = float(number)
    return changes


def _reverse(
    predictor: "Predictor", asked: Row, changes: Mapping[str, float], match: str | None, within: float | None
) -> Row:
    from pillars.models.predicting.predictor import MAX_COUNT
    from pillars.models.predicting.sizing import count_to_reach

    question = predictor.question(asked | {"count": 0}, changes)
    if within:
        return count_to_reach(predictor, question, within)
    chip, _, count = (match or "").rpartition(":")
    if not (chip and re.fullmatch(r"\d{1,18}", count.strip())):
        raise UsageError("--match takes a chip and a count, such as h100:512.")
    target = asked | {"accelerator": chip, "count": whole_number("match", int(count), MAX_COUNT)}
    return count_to_reach(predictor, question, predictor.question(target))
