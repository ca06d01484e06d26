"""Vendor against vendor, at equal counts."""

from pillars.base.database import Row
from pillars.questions.digest import wording
from pillars.questions.digest.document import Section, Table, Text
from pillars.questions.digest.facts import Facts

_PRECISION = {
    "same": "Same",
    "assumed_same": "Assumed the same",
    "may_differ": "May differ, so perhaps not the chips alone",
    "differs": "Differs, so not the chips alone",
}


def _sides(facts: Facts, pair: Row) -> tuple[Row, Row]:
    return facts.by_id[pair["subject_result_id"]], facts.by_id[pair["baseline_result_id"]]


def _fastest_pairs(facts: Facts) -> list[Row]:
    """For each benchmark, count and two vendors, the fastest result of each. The faster is the subject."""
    fastest: dict[tuple[str, int, tuple[str, ...]], Row] = {}
    for pair in sorted(facts.pairs, key=lambda pair: (pair["subject_minutes"], pair["baseline_minutes"])):
        one, other = _sides(facts, pair)
        if one["vendor"] and other["vendor"] and one["vendor"] != other["vendor"]:
            vendors = tuple(sorted((one["vendor"], other["vendor"])))
            fastest.setdefault((one["benchmark_name"], pair["subject_count"], vendors), pair)
    return [fastest[key] for key in sorted(fastest)]


def section(facts: Facts) -> Section:
    pairs, blocks = _fastest_pairs(facts), list[Text | Table]()
    if rows := [_row(facts, pair) for pair in pairs if pair["is_headline"]]:
        opening = (
            "Each vendor's fastest result, wherever two vendors ran a benchmark on as many chips. "
            "That need not be its newest chip."
        )
        blocks += [Text(opening), Table(["Benchmark", "Faster", "Slower", "Ratio (derived)", "Precision"], rows)]
    if left_out := [_place(facts, pair) for pair in pairs if not pair["is_headline"]]:
        blocks.append(
            Text(f"Left out, since a result falls well short of what its chip can do: {'; '.join(left_out)}.")
        )
    return Section("Vendor against vendor", blocks or [Text("No two vendors ran a benchmark on as many chips.")])


def _row(facts: Facts, pair: Row) -> list[Text]:
    sides = _sides(facts, pair)
    return [
        Text(sides[0]["benchmark_name"]),
        *(facts.cite(f"{side['vendor']}: {wording.timed(side, wording.precision(side))}", side) for side in sides),
        Text(wording.times(pair["uplift"])),
        Text(_PRECISION[pair["precision_match"]]),
    ]


def _place(facts: Facts, pair: Row) -> str:
    one, other = _sides(facts, pair)
    chips = wording.counted(pair["subject_count"], "chip")
    return f"{one['chip_name']} against {other['chip_name']} on {one['benchmark_name']}, {chips}"
