"""Each chip's speed in a series, fitted to all sound pairs together by least squares on logarithms."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import duckdb
import numpy as np

from pillars.base.database import Row, rows
from pillars.models.explaining.pairs import SIDES

REFERENCE = "h100-sxm"

# A link this light moves nothing that heavier ones have settled, and still joins what they leave apart.
_LAST_RESORT = 1e-7
_LIKE_PRECISION = ("same", "assumed_same")
_AS_GOOD_AS_EQUAL = 0.05

_CHIPS = """
    SELECT benchmark, comparable_series, accelerator, vendor, architecture, release_year,
        list({count: accelerator_count, round_order: round_order, minutes: time_to_train_minutes}) AS results
    FROM per_accelerator_performance JOIN accelerators USING (accelerator)
    WHERE is_comparable
    GROUP BY ALL ORDER BY comparable_series, accelerator
"""
# Runs that were entered again are one measurement. Where two bests differ in precision, a shared one stands in.
_HARDWARE_PAIRS = """
    SELECT DISTINCT ON (comparable_series, subject, baseline, subject_run_round, subject_count, baseline_count) *
    FROM uplift_evidence
    WHERE subject < baseline AND is_headline AND subject_run_round = baseline_run_round
    ORDER BY evidence_order
"""
_BEST_PAIRS = """
    SELECT DISTINCT e.comparable_series, subject, baseline, subject_count, baseline_count, best_uplift,
        s.round_order AS subject_round_order, b.round_order AS baseline_round_order
    FROM uplift_evidence AS e
    JOIN results AS s ON s.result_id = subject_best_result_id
    JOIN results AS b ON b.result_id = baseline_best_result_id
    WHERE subject < baseline AND best_uplift IS NOT NULL
    ORDER BY ALL
"""


class Link(NamedTuple):
    subject: str
    baseline: str
    uplift: float
    weight: float


def joined_to(chip: str, links: Sequence[Link]) -> set[str]:
    """The chip, and all that links lead to from it."""
    found = {chip}
    while more := {end for link in links if not found.isdisjoint(link[:2]) for end in link[:2]} - found:
        found |= more
    return found


def speeds_over(anchor: str, links: Sequence[Link]) -> dict[str, float]:
    """The speeds whose ratios come nearest to the links' uplifts, for every chip that is joined to the anchor."""
    others = sorted(joined_to(anchor, links) - {anchor})
    signs = np.array([[(chip == link.subject) - (chip == link.baseline) for chip in others] for link in links])
    if not others:
        return {anchor: 1.0}
    roots = np.sqrt([link.weight for link in links])
    logs = np.linalg.lstsq(signs * roots[:, None], np.log([link.uplift for link in links]) * roots, rcond=None)[0]
    return {anchor: 1.0} | dict(zip(others, np.exp(logs).tolist(), strict=True))


def generation_rows(connection: duckdb.DuckDBPyConnection) -> list[Row]:
    chips, bests = (_by_series(rows(connection, query)) for query in (_CHIPS, _BEST_PAIRS))
    hardware = _by_series(rows(connection, _HARDWARE_PAIRS))
    by_series = [_rated(chips[series], hardware[series], bests[series]) for series in chips]
    overall = overall_speeds([speeds for rated in by_series if (speeds := _over_the_reference(rated))])
    return [row | {"overall_speed": overall.get(row["accelerator"])} for rated in by_series for row in rated]


def _over_the_reference(rated: list[Row]) -> dict[str, float]:
    speeds = {row["accelerator"]: speed for row in rated if (speed := row["best_speedup_over_anchor"])}
    return {chip: speed / speeds[REFERENCE] for chip, speed in speeds.items()} if REFERENCE in speeds else {}


def _by_series(found: Iterable[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in found:
        grouped[row["comparable_series"]].append(row)
    return grouped


def _rated(chips: list[Row], hardware_pairs: list[Row], best_pairs: list[Row]) -> list[Row]:
    runners = Counter(count for chip in chips for count in {result["count"] for result in chip["results"]})
    usual = max(runners, key=lambda count: (runners[count], -abs(math.log(count / 8)), count))
    hardware = [_hardware_link(pair, usual) for pair in hardware_pairs]
    alike = [link for link, pair in zip(hardware, hardware_pairs, strict=True) if _is_alike(pair)]
    at_usual = {chip["accelerator"]: [r for r in chip["results"] if r["count"] == usual] for chip in chips}
    bests = [_best_link(pair, usual, at_usual) for pair in best_pairs]
    anchor = _anchor(chips, hardware, bests)
    speeds, best_speeds = (speeds_over(anchor, links) if links else {} for links in (hardware, bests))
    return [
        {column: value for column, value in chip.items() if column != "results"}
        | {
            "anchor": anchor if name in speeds | best_speeds else None,
            "speedup_over_anchor": speeds.get(name),
            "precision_group": min(joined_to(name, alike)) if name in speeds else None,
            "pair_count": sum(name in link[:2] for link in hardware),
            "best_speedup_over_anchor": best_speeds.get(name),
            "best_pair_count": sum(name in link[:2] for link in bests),
            "usual_count": usual,
        }
        for chip in chips
        for name in [chip["accelerator"]]
    ]


def _is_alike(pair: Row) -> bool:
    return pair["precision_match"] in _LIKE_PRECISION


def _nearness(pair: Row, usual: int) -> float:
    """1 at the usual count, and less with each doubling away, since a gap between two chips changes with scale."""
    doublings = max(abs(math.log2(pair[count] / usual)) for count in ("subject_count", "baseline_count"))
    return (1 if pair["subject_count"] == pair["baseline_count"] else 0.5) / (1 + doublings) ** 2


def _hardware_link(pair: Row, usual: int) -> Link:
    """The best of several submitters says more about a chip than a lone one does."""
    submitters = 2 / (1 / pair["subject_submitter_count"] + 1 / pair["baseline_submitter_count"])
    weight = submitters * _nearness(pair, usual) * (1 if _is_alike(pair) else _LAST_RESORT)
    return Link(pair["subject"], pair["baseline"], pair["uplift"], weight)


def _best_link(pair: Row, usual: int, at_usual: Mapping[str, list[Row]]) -> Link:
    """A chip is rated by its best at the usual count, so an older best at another is first brought up to date."""
    own, other = (_gain_since(pair[f"{side}_round_order"], at_usual[pair[side]]) for side in SIDES)
    is_usual = pair["subject_count"] == pair["baseline_count"] == usual
    weight = 1 if is_usual else _nearness(pair, usual) * _LAST_RESORT
    return Link(pair["subject"], pair["baseline"], pair["best_uplift"] * own / other, weight)


def _gain_since(round_order: int, results: list[Row]) -> float:
    if not (until_then := [result["minutes"] for result in results if result["round_order"] <= round_order]):
        return 1
    return float(min(until_then) / min(result["minutes"] for result in results))


def _anchor(chips: list[Row], hardware: list[Link], bests: list[Link]) -> str:
    """Among the chips that lead to most others, the oldest of the vendor with most results."""
    by_vendor: Counter[str] = Counter()
    for chip in chips:
        by_vendor[chip["vendor"]] += len(chip["results"])

    def order(chip: Row) -> tuple[float, ...]:
        reach = (-len(joined_to(chip["accelerator"], links)) for links in (bests, hardware))
        return (*reach, -by_vendor[chip["vendor"]], chip["release_year"] or math.inf, -len(chip["results"]))

    return str(min(chips, key=order)["accelerator"])


def overall_speeds(by_series: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """One speed a chip, from its speeds over the reference chip in the series that it ran.

    Some benchmarks spread chips further apart than others, and a plain mean would favour the chips that ran only
    those. So a chip is scaled from the chips that ran all its series, and most from those nearest to it in speed.
    None is rated above its own best speed. Nor then is a chip that it beat on all they shared, if that is at least
    half of that chip's series.
    """
    logs: dict[str, dict[int, float]] = defaultdict(dict)
    for series, speeds in enumerate(by_series):
        for chip, speed in speeds.items():
            logs[chip][series] = math.log(speed)
    overall = {REFERENCE: 0.0} if logs else {}
    for chip in sorted(logs.keys() - {REFERENCE}, key=lambda chip: (-len(logs[chip]), chip)):
        peers = [peer for peer in overall if logs[chip].keys() <= logs[peer].keys()]
        gaps = np.array([[own - logs[peer][series] for series, own in logs[chip].items()] for peer in peers])
        distances = np.sqrt((gaps**2).mean(axis=1)) + _AS_GOOD_AS_EQUAL
        overall[chip] = float(np.average(gaps.mean(axis=1) + [overall[peer] for peer in peers], weights=distances**-2))
    for chip, own in logs.items():
        if overall[chip] > (best := max(own.values())):
            for other, theirs in logs.items():
                shared = own.keys() & theirs.keys()
                if 2 * len(shared) >= len(theirs) and all(theirs[series] <= own[series] for series in shared):
                    overall[other] = min(overall[other], best)
    return {chip: math.exp(log) for chip, log in overall.items()}
