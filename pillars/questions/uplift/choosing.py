"""Choosing among pairs of results, by the query that also fills `best_uplifts`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import duckdb

from pillars.base.catalog.precisions import typed_precision
from pillars.base.catalog.release_names import Names
from pillars.base.database import Row, literal, rows
from pillars.base.errors import PillarsError
from pillars.questions.options import check_text, whole_number
from pillars.sql.declarations import query_of

OVERALL = (
    *("overall_uplift", "overall_benchmark_count", "overall_best_uplift"),
    *("language_model_uplift", "language_model_best_uplift"),
)

# Within one round, two chips are compared at their smallest count.
_QUESTIONS = """
SELECT
    pairs.* EXCLUDE (sides),
    asked AS question,
    asked.count IS NOT NULL AND basis <> 'same_count' AS is_count_half_met
FROM ({pairs}) AS pairs
JOIN ({asked}) AS asked USING (sides)
WHERE (asked.round IS NULL OR asked.round = pairs.round AND NOT is_cross_round)
    AND (asked.benchmark IS NULL OR asked.benchmark = pairs.benchmark)
    AND (asked.count IS NULL OR asked.count IN (subject_count, baseline_count))
    AND (asked.precision IS NULL OR asked.precision = shared_precision)
    AND (
        asked.round IS NULL OR asked.count IS NOT NULL OR asked.precision IS NOT NULL
        OR sides[1] <> 'chips' OR is_smallest_count
    )
"""
OF_CHIPS = "['chips', subject, baseline]"
OF_ARCHITECTURES = "['architectures', subject_architecture, baseline_architecture]"


def answers_query(pairs: str, asked: str) -> str:
    """Both are queries with the column `sides`. Each row of `asked` also has the options of a `Narrowing`."""
    questions = _QUESTIONS.format(pairs=pairs, asked=asked)
    return f"WITH int_questions AS ({questions}) FROM ({query_of('intermediate', 'int_answers')})"


@dataclass(frozen=True)
class Narrowing:
    """The options that leave out pairs."""

    round: str | None = None
    benchmark: str | None = None
    count: int | None = None
    precision: str | None = None

    def resolved(self, names: Names) -> "Narrowing":
        """From the options as typed."""
        check_text(round=self.round, benchmark=self.benchmark, precision=self.precision)
        round_name = names.round(self.round) if self.round else None
        return Narrowing(
            round_name,
            names.benchmark(self.benchmark, round_name) if self.benchmark else None,
            None if self.count is None else whole_number("count", self.count),
            typed_precision(self.precision) if self.precision else None,
        )

    def answer(self, connection: duckdb.DuckDBPyConnection, pairs: str, compared: str) -> list[Row]:
        """A row per benchmark. Raises PillarsError where no pair is left. `compared` names the two sides."""
        # Bound parameters would make DuckDB import pandas, which takes longer than the whole command.
        options = (
            f"{'NULL' if value is None else literal(value)}::{'BIGINT' if name == 'count' else 'VARCHAR'} AS {name}"
            for name, value in vars(self).items()
        )
        query = answers_query(pairs, f"SELECT DISTINCT sides, {', '.join(options)} FROM ({pairs})")
        if found := rows(connection, f"SELECT * EXCLUDE (question) FROM ({query}) ORDER BY benchmark"):
            return found
        if not (others := rows(connection, pairs)):
            raise PillarsError(
                f"No benchmark has comparable closed-division results for both of {compared}. "
                "`pillars predict` estimates any chip."
            )
        met = _listed(pair["round"] for pair in others if not pair["is_cross_round"])
        benchmarks, counts = (_listed(pair[column] for pair in others) for column in ("benchmark", "subject_count"))
        shared = _listed(filter(None, (pair["shared_precision"] for pair in others))) or "no known precision"
        raise PillarsError(
            f"No pair of {compared} fits those options. They {f'met in {met}' if met else 'never met in one round'}; "
            f"their pairs are on {benchmarks}; at counts of {counts}; both used {shared}."
        )


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(map(str, sorted(set(values))))
