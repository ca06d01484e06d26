"""The terms of a plan, read alike from options and from the rows of a file."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import cache
from pathlib import Path

from pillars.base.catalog.precisions import typed_precision
from pillars.base.catalog.rules import squeeze
from pillars.base.database import Row
from pillars.base.errors import PillarsError, UsageError
from pillars.base.spreadsheet.headers import Warn
from pillars.models.plans.planner import Request
from pillars.models.plans.runs import USUAL_SEQUENCE
from pillars.models.predicting.predictor import MAX_COUNT
from pillars.models.workloads.named_models import find_shape, usual_dense
from pillars.models.workloads.shapes import Shape
from pillars.questions.options import one_or_several, text
from pillars.questions.plan.amounts import Units, amount, whole_amount
from pillars.questions.predict.requests import question_rows, whole_count

USUAL_TERMS: Row = {
    "tokens": None,
    "task": "pretraining",
    "precision": None,
    "sequence_length": USUAL_SEQUENCE,
    "global_batch_sequences": None,
    "software": "tuned",
    "restart_allowance": 0.1,
}

_REQUIRED = ("model", "accelerator", "count")
_OPTIONAL = tuple(name for name in USUAL_TERMS if name != "restart_allowance")
_CHOICES = {
    "task": {
        "pretraining": "pretraining",
        "pretrain": "pretraining",
        "sft": "sft",
        "fullfinetuning": "sft",
        "lora": "lora",
    },
    "software": {"tuned": "tuned", "typical": "typical"},
}
_MAGNITUDES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}
_MAGNITUDES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9, "trillion": 1e12, "tn": 1e12}
_LENGTHS = {"": 1, "k": 2**10, "m": 2**20}  # a context of 128k has 131,072 tokens
_DAYS = {"h": 1 / 24, "hour": 1 / 24, "d": 1, "day": 1, "w": 7, "week": 7, "month": 30, "y": 365, "year": 365}
_WHOLE_TERMS: dict[str, tuple[Units, float, str]] = {  # the units, the most, and an example
    "tokens": (_MAGNITUDES, 1e18, "2T or 500B"),
    "sequence_length": (_LENGTHS, 2**24, "8192 or 128k"),
    "global_batch_sequences": ({"": 1}, 2**24, "2048"),
}


def typed_deadline(given: object) -> float:
    """In days."""
    days = given / timedelta(days=1) if isinstance(given, timedelta) else amount(given, _DAYS)
    if days is None or not 0 < days < 1e5:
        raise UsageError(f"--within takes a time with its unit, such as 30d, 12h or 6w, not {given!r:.60}.")
    return days


def _allowance(given: object) -> float:
    share = amount(given, {"%": 0.01, "": 1})
    is_percent = isinstance(given, str) and "%" in given
    if share is None or not 0 <= share <= (10 if is_percent else 0.999):
        raise UsageError(f"--restart-allowance takes a share such as 10% or 0.1, not {given!r:.60}.")
    return share


def _choice(name: str, given: object) -> str:
    spellings = _CHOICES[name]
    if (typed := squeeze(text(name, given))) not in spellings:
        raise UsageError(f"{name} takes {' or '.join(dict.fromkeys(spellings.values()))}, not {given!r:.60}.")
    return spellings[typed]


def _term(name: str, given: object, decimal_mark: str | None) -> object:
    if name in _WHOLE_TERMS:
        return whole_amount(name, given, *_WHOLE_TERMS[name], decimal_mark)
    if name in _CHOICES:
        return _choice(name, given)
    return typed_precision(text(name, given)) if name == "precision" else _allowance(given)


def typed_terms(given: Mapping[str, object], decimal_mark: str | None = None) -> Row:
    """Those that are given."""
    return {name: _term(name, value, decimal_mark) for name, value in given.items() if value is not None}


def sized_model(parameters: object) -> Shape:
    return usual_dense(whole_amount("parameters", parameters, _MAGNITUDES, 1e15, "70B"))


def typed_model(model: str | Path, folder: Path | None = None) -> Shape:
    """A name, the path of a config, or a size such as 70B."""
    return sized_model(model) if amount(model, _MAGNITUDES) is not None else find_shape(model, folder)


def typed_fleets(given: object) -> list[tuple[str, int | None]]:
    """From texts such as b200:512, or from chips and their counts."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        parts = (text("--on", fleet).replace("=", ":").partition(":") for fleet in one_or_several(given))
        pairs = [(chip, count if colon else None) for chip, colon, count in parts]
    return [(text("--on", chip).strip(), None if count is None else _count(count)) for chip, count in pairs]


def _count(given: object) -> int:
    return whole_amount("The count of --on", given, {"": 1}, MAX_COUNT, "b200:512")


def read_plan_requests(path: Path, terms: Row, has_deadline: bool, warn: Warn) -> Iterator[tuple[Row, Request | str]]:
    """Each row as it was typed, and its request or why it makes none. `terms` fill the blanks."""
    shape_of = cache(typed_model)
    required = _REQUIRED[:2] if has_deadline else _REQUIRED
    for row in question_rows(path, required, _REQUIRED[len(required) :] + _OPTIONAL, warn):
        typed: Row = {name: row.text(name) or None for name in ("model", "accelerator")}
        try:
            count = typed["count"] = whole_count(row)
            if blank := [name for name in required if not typed[name]]:
                raise row.error(f"no {' or '.join(blank)} is given.")
            own = typed_terms({name: row.filled(name) for name in _OPTIONAL}, row.decimal_mark)
            yield typed, Request(shape_of(typed["model"], path.parent), typed["accelerator"], count, **terms | own)
        except PillarsError as error:
            yield typed, str(error).removeprefix(f"{row.path}, ")
