"""Choosing the pairs of results that answer "how much faster is this chip than that one?"."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import duckdb

from pillars.base.catalog.release_names import Names
from pillars.base.database import Row, literal, rows
from pillars.base.errors import PillarsError, UsageError

HEADLINE_PAIR = ("b200", "h100-sxm")


@dataclass(frozen=True)
class Narrowing:
    """The options that leave out pairs."""

    round: str | None
    benchmark: str | None
    count: int | None

    @classmethod
    def typed(cls, names: Names, round_name: str | None, benchmark: str | None, count: int | None) -> "Narrowing":
        round_name = names.round(round_name) if round_name else None
        return cls(round_name, names.benchmark(benchmark, round_name) if benchmark else None, count)

    def apply(self, pairs: list[Row], compared: str) -> list[Row]:
        """Raises PillarsError where no pair is left. `compared` names the two sides."""
        if not pairs:
            raise PillarsError(
                f"No benchmark has comparable closed-division results for both of {compared}. "
                "`pillars predict` estimates any chip."
            )
        if wanted := list(filter(self._keeps, pairs)):
            return wanted
        met = _listed(pair["round"] for pair in pairs if not pair.get("is_cross_round"))
        benchmarks, counts = (_listed(pair[column] for pair in pairs) for column in ("benchmark", "subject_count"))
        raise PillarsError(
            f"No pair of {compared} fits those options. They {f'met in {met}' if met else 'never met in one round'}; "
            f"their pairs are on {benchmarks}; at counts of {counts}."
        )

    def _keeps(self, pair: Row) -> bool:
        return (
            (not self.round or (self.round == pair["round"] and not pair.get("is_cross_round")))
            and self.benchmark in (None, pair["benchmark"])
            and self.count in (None, pair["subject_count"], pair["baseline_count"])
        )


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(str, sorted(set(values))))


def has_evidence(connection: duckdb.DuckDBPyConnection) -> bool:
    """Whether the release is recent enough to rank its pairs."""
    return ("uplift_evidence",) in connection.execute("SHOW TABLES").fetchall()


def best_evidence(pairs: list[Row], count: int | None = None) -> list[Row]:
    """A row per benchmark. A count that was asked for is better met on both sides than on one."""

    def order(pair: Row) -> tuple[str, bool, bool, int]:
        is_half_met = bool(count) and pair["basis"] != "same_count"
        return pair["benchmark"], not pair["is_headline"], is_half_met, pair["evidence_order"]

    in_order = sorted(pairs, key=order)
    return [next(of_benchmark) for _, of_benchmark in groupby(in_order, itemgetter("benchmark"))]


def measured_uplifts(
    connection: duckdb.DuckDBPyConnection,
    subject: str,
    baseline: str,
    round_name: str | None = None,
    submitter: str | None = None,
    benchmark: str | None = None,
    count: int | None = None,
) -> list[Row]:
    """A row per benchmark, from names as typed: the best evidence, or a given round's smallest count."""
    names = Names(connection)
    subject, baseline = names.compared_chip(subject), names.compared_chip(baseline)
    if subject == baseline:
        raise UsageError(f"Both names mean {subject}. The software_gains table compares a chip with itself.")
    narrowing, is_ranked = Narrowing.typed(names, round_name, benchmark, count), has_evidence(connection)
    table = "uplift_evidence" if is_ranked else "uplifts"
    if submitter:
        table = f"(FROM submitter_uplifts WHERE submitter IN ({', '.join(map(literal, names.submitters(submitter)))}))"
    # Bound parameters would make DuckDB import pandas, which takes longer than the whole command.
    query = f"FROM {table} WHERE subject = {literal(subject)} AND baseline = {literal(baseline)}"
    pairs = rows(connection, f"{query} ORDER BY round_order, benchmark, subject_count")
    wanted = narrowing.apply(pairs, f"{subject} and {baseline}" + (f" from {submitter}" if submitter else ""))
    if is_ranked and not narrowing.round:
        return best_evidence(wanted, count)
    chosen = default_round(wanted)
    return at_one_count([pair for pair in wanted if pair["round"] == chosen], count)


def at_one_count(pairs_of_a_round: list[Row], count: int | None) -> list[Row]:
    """The smallest, unless the pairs are already those of a count that was asked for."""
    return [pair for pair in pairs_of_a_round if count or pair["is_smallest_count"]]


def default_round(pairs: list[Row]) -> str:
    """Of two chips' rows of `uplifts`, the round with the most same-count pairs, and then the newest."""
    same_counts = Counter(pair["round"] for pair in pairs if pair["basis"] == "same_count")
    return str(max(pairs, key=lambda pair: (same_counts[pair["round"]], pair["round_order"]))["round"])


def where_else(connection: duckdb.DuckDBPyConnection, shown: list[Row]) -> list[str]:
    """Sound comparisons of the same chips that the shown rows leave out."""
    if not has_evidence(connection):
        return ["This release compares within one round only. Run `pillars refresh` for the best evidence of all."]
    pair = f"subject = {literal(shown[0]['subject'])} AND baseline = {literal(shown[0]['baseline'])}"
    sound = rows(connection, f"FROM uplift_evidence WHERE {pair} AND is_headline ORDER BY round_order")
    unsound = {row["benchmark"] for row in shown if not row["is_headline"]}
    hints = [
        "For {benchmark}, quote {uplift:.2f}, which is shown without --round and --count.".format(**row)
        for row in best_evidence(sound)
        if row["benchmark"] in unsound
    ]
    if len(met := dict.fromkeys(row["round"] for row in sound if not row["is_cross_round"])) > 1:
        hints.append(f"--round shows one of {', '.join(met)} alone.")
    return hints


def bests_beside(connection: duckdb.DuckDBPyConnection, shown: list[Row]) -> list[Row]:
    """A row for each best_uplift and best_uplift_on_8 of the shown pairs, with the results behind it."""
    found = []
    for pair in shown:
        if pair.get("best_uplift_on_8") and (pair["subject_count"], pair["baseline_count"]) != (8, 8):
            same = " AND ".join(f"{key} = {literal(pair[key])}" for key in ("comparable_series", "subject", "baseline"))
            on_8 = "subject_count = 8 AND baseline_count = 8 AND best_uplift IS NOT NULL"
            found += rows(connection, f"FROM uplift_evidence WHERE {same} AND {on_8} LIMIT 1")
        if pair.get("best_uplift"):
            found.append(pair)
    return found


def headline_pair(connection: duckdb.DuckDBPyConnection) -> tuple[str, str] | None:
    """Blackwell against Hopper or, in a warehouse without them, the pair that met most often."""
    found = connection.execute(
        f"""
        SELECT subject, baseline FROM uplifts WHERE is_headline
        GROUP BY subject, baseline
        ORDER BY (subject, baseline) = {HEADLINE_PAIR} DESC, count(*) DESC, avg(uplift) DESC, subject, baseline
        """
    ).fetchone()
    return (found[0], found[1]) if found else None
