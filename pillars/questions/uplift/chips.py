"""Choosing the pairs of results that answer "how much faster is this chip than that one?"."""

import duckdb

from pillars.base.catalog.release_names import Names
from pillars.base.database import Row, literal, rows
from pillars.base.errors import UsageError
from pillars.questions.uplift.choosing import OF_CHIPS, OVERALL, Narrowing

HEADLINE_PAIR = ("b200", "h100-sxm")
OF_BESTS = "(FROM uplift_evidence WHERE is_best_of_round)"

_LIKE_EVIDENCE = (
    "false AS is_cross_round, true AS is_best_of_round, NULL::DOUBLE AS best_uplift, NULL::VARCHAR AS workload"
)


def measured_uplifts(
    connection: duckdb.DuckDBPyConnection,
    subject: str,
    baseline: str,
    typed: Narrowing,
    submitter: str | None = None,
    table: str = "uplift_evidence",
) -> list[Row]:
    """A row per benchmark, from names as typed: the best evidence, or a given round's smallest count."""
    names = Names(connection)
    subject, baseline = names.compared_chip(subject), names.compared_chip(baseline)
    if subject == baseline:
        raise UsageError(f"Both names mean {subject}. The software_gains table compares a chip with itself.")
    narrowing, compared = typed.resolved(names), f"{subject} and {baseline}"
    if submitter:
        own = f"submitter IN ({', '.join(map(literal, names.submitters(submitter)))})"
        table = f"(SELECT *, {_LIKE_EVIDENCE} FROM submitter_uplifts WHERE {own})"
        compared += f" from {submitter}"
    found = narrowing.answer(connection, _pairs_of(subject, baseline, table), compared)
    return [{column: value for column, value in pair.items() if column not in OVERALL} for pair in found]


def _pairs_of(subject: str, baseline: str, table: str = "uplift_evidence") -> str:
    both = f"subject = {literal(subject)} AND baseline = {literal(baseline)}"
    return f"SELECT *, {OF_CHIPS} AS sides FROM {table} WHERE {both}"


def where_else(connection: duckdb.DuckDBPyConnection, shown: list[Row]) -> list[str]:
    """Sound comparisons of the same chips that the shown rows leave out."""
    pairs = _pairs_of(shown[0]["subject"], shown[0]["baseline"])
    unsound = {row["benchmark"] for row in shown if not row["is_headline"]}
    hints = [
        "For {benchmark}, quote {uplift:.2f}, which is shown without --round, --count and --precision.".format(**row)
        for row in (Narrowing().answer(connection, pairs, "") if unsound else ())
        if row["benchmark"] in unsound and row["is_headline"]
    ]
    sound = rows(
        connection, f"SELECT round FROM ({pairs}) WHERE is_headline AND NOT is_cross_round ORDER BY round_order"
    )
    if len(met := dict.fromkeys(row["round"] for row in sound)) > 1:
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
