"""New chips, benchmarks and organizations."""

import math
from collections import defaultdict
from statistics import median

from pillars.base.database import Row
from pillars.questions.digest import wording
from pillars.questions.digest.document import Section, Table, Text
from pillars.questions.digest.facts import Facts


def _first_seen(facts: Facts, column: str) -> list[list[Row]]:
    """The results of each value that no earlier round has, those with the most first."""
    known, groups = {None} | {result[column] for result in facts.earlier}, defaultdict(list)
    for result in facts.results:
        if result[column] not in known:
            groups[result[column]].append(result)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0][column]))


def new_chips(facts: Facts) -> list[list[Row]]:
    return _first_seen(facts, "accelerator")


def unknown_chips(facts: Facts) -> list[str]:
    """As submitted. They may be new, or a known chip in a new spelling."""
    return sorted(
        {r["chip_name"] for r in facts.results if not r["accelerator"] and r["accelerator_count"] and r["chip_name"]}
    )


def new_benchmarks(facts: Facts) -> list[str]:
    return sorted(group[0]["benchmark_name"] for group in _first_seen(facts, "benchmark"))


def chip_name(result: Row) -> str:
    return " ".join(filter(None, (result["vendor"], result["chip_name"])))


def chip_with_marks(results: list[Row]) -> str:
    marks = []
    if (kinds := {result["availability"] for result in results}) <= set(wording.NOT_ON_SALE):
        marks += sorted(kinds)
    if all(result["division"] == "open" for result in results):
        marks.append("open division")
    name = chip_name(results[0])
    return f"{name} ({'; '.join(marks)})".replace(") (", "; ") if marks else name


def earlier_chip_pairs(facts: Facts, results: list[Row]) -> list[Row]:
    """Against its vendor's earlier chip that it met on the most benchmarks, and of those the nearest in speed."""
    chip, older, by_rival = results[0], {result["accelerator"] for result in facts.earlier}, defaultdict(list)
    for pair in facts.pairs:
        is_sound = pair["is_headline"] and pair["precision_match"] in ("same", "assumed_same")
        is_sound &= pair["subject_run_round"] == pair["baseline_run_round"]  # or software gains are mixed in
        is_sibling = facts.by_id[pair["baseline_result_id"]]["vendor"] == chip["vendor"] and pair["baseline"] in older
        if pair["subject"] == chip["accelerator"] and is_sound and is_sibling:
            by_rival[pair["baseline"]].append(pair)
    nearest = min(
        by_rival.values(),
        key=lambda met: (-len(_benchmarks(facts, met)), abs(math.log(median_uplift(met)))),
        default=[],
    )
    return sorted(nearest, key=lambda pair: pair["uplift"])


def against_earlier_chip(facts: Facts, pairs: list[Row], opening: str = "") -> Text:
    if not pairs:
        return Text("No quotable pair at equal counts and precision.")
    ends = (pairs[0], pairs[-1])
    span = " to ".join(dict.fromkeys(wording.times(pair["uplift"]) for pair in ends))
    rival, benchmarks = facts.by_id[pairs[0]["baseline_result_id"]], _benchmarks(facts, pairs)
    where = wording.listed(benchmarks) if len(benchmarks) < 3 else f"{len(benchmarks)} benchmarks"
    text = f"{opening}{span} as fast as {rival['chip_name']} on {where}, at equal counts and precision"
    text += (
        " (derived)."
        if all(p["precision_match"] == "same" for p in pairs)
        else " (derived; precision assumed where not stated)."
    )
    if len(pairs) > 2:
        text += f" The median of {len(pairs)} pairs is {wording.times(median_uplift(pairs))}."
    return facts.cite(text, *(facts.by_id[p[f"{side}_result_id"]] for p in ends for side in ("subject", "baseline")))


def median_uplift(pairs: list[Row]) -> float:
    return float(median(pair["uplift"] for pair in pairs))


def _benchmarks(facts: Facts, pairs: list[Row]) -> list[str]:
    return sorted({facts.by_id[pair["subject_result_id"]]["benchmark_name"] for pair in pairs})


def section(facts: Facts) -> Section:
    if not facts.earlier_rounds:
        return Section("Who and what took part", _sentences(_everything(facts)))
    chips = [
        [
            Text(chip_with_marks(group)),
            Text(f"{len(group):,}"),
            against_earlier_chip(facts, earlier_chip_pairs(facts, group)),
        ]
        for group in new_chips(facts)
    ]
    table = Table(["New chip", "Results", "Against an earlier chip of its vendor"], chips)
    return Section(
        "What is new", [table if chips else Text("No chip that Pillars knows is new."), *_sentences(_changes(facts))]
    )


def _sentences(names_after: dict[str, list[str]]) -> list[Text | Table]:
    return [Text(f"{opening}: {wording.listed(names)}.") for opening, names in names_after.items() if names]


def _new_organizations(facts: Facts) -> list[str]:
    return sorted((group[0]["organization"] for group in _first_seen(facts, "organization")), key=str.casefold)


def _everything(facts: Facts) -> dict[str, list[str]]:
    return {
        "Chips": [chip_with_marks(group) for group in new_chips(facts)],
        "Benchmarks": new_benchmarks(facts),
        "Organizations": _new_organizations(facts),
    }


def _changes(facts: Facts) -> dict[str, list[str]]:
    last_round, run = facts.earlier_rounds[-1], {result["benchmark_name"] for result in facts.results}
    dropped = {result["benchmark_name"] for result in facts.earlier if result["round"] == last_round} - run
    never_on_sale = {r["accelerator"] for r in facts.earlier} - {r["accelerator"] for r in _on_sale(facts.earlier)}
    return {
        "Out of preview or research, and now in available systems": sorted(
            {chip_name(r) for r in _on_sale(facts.results) if r["accelerator"] and r["accelerator"] in never_on_sale}
        ),
        "New benchmarks": new_benchmarks(facts),
        f"Run in {last_round}, and not in this round": sorted(dropped),
        "New organizations": _new_organizations(facts),
    }


def _on_sale(results: list[Row]) -> list[Row]:
    return [result for result in results if (result["availability"] or "").startswith("available")]
