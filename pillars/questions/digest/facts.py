"""What the tables say of a round, and the footnotes of the results that are named."""

from functools import cached_property

import duckdb

from pillars.base.citation import CITED_RESULTS, TRADEMARK, UNVERIFIED_AGAINST_VERIFIED, footnote
from pillars.base.database import Row, literal, rows
from pillars.questions.digest.document import Footnote, Text

SERVER_COUNT = 8  # chips in the usual server

_RESULTS = f"""
SELECT
    cited.*,
    partners,
    coalesce(a.name, chip) AS chip_name,
    a.vendor,
    assumed_precision,
    lowest_possible_precision,
    run_round
FROM ({CITED_RESULTS}) AS cited
JOIN (SELECT system_id, partners FROM systems) USING (system_id)
LEFT JOIN accelerators AS a USING (accelerator)
LEFT JOIN per_accelerator_performance AS p USING (result_id)
"""
_HISTORY = """
SELECT
    round,
    round_order,
    benchmark,
    coalesce(b.name, benchmark) AS benchmark_name,
    accelerator,
    organization,
    availability
FROM results
JOIN benchmarks AS b USING (benchmark)
"""
_SHOWN = f"(contest = 'any_count' OR accelerator_count = {SERVER_COUNT})"


class Facts:
    def __init__(self, connection: duckdb.DuckDBPyConnection, name: str) -> None:
        self._connection, self.name, self._is_its = connection, name, f"round = {literal(name)}"
        self._numbers: dict[str, int] = {}
        loaded = rows(connection, "FROM rounds ORDER BY round_order")
        self.round = next(row for row in loaded if row["round"] == name)
        self.earlier_rounds: list[str] = [row["round"] for row in loaded[: loaded.index(self.round)]]
        self.records = self._rows(f"FROM records WHERE {self._is_its} AND {_SHOWN}")
        self.gains = self._rows(f"FROM round_gains WHERE {self._is_its} AND {_SHOWN} ORDER BY gain DESC, result_id")
        self.steps = self._rows(
            f"FROM round_gain_steps SEMI JOIN (FROM round_gains WHERE {self._is_its} AND {_SHOWN}) "
            "USING (result_id, contest) ORDER BY step_order"
        )
        self.pairs = self._rows(
            f"FROM uplifts WHERE {self._is_its} AND basis = 'same_count' ORDER BY subject_result_id, baseline_result_id"
        )
        self.earlier = self._rows(f"{_HISTORY} WHERE round_order < {self.round['round_order']}")

    def _rows(self, query: str) -> list[Row]:
        return rows(self._connection, query)

    @cached_property
    def by_id(self) -> dict[str, Row]:
        """The round's results, and the earlier ones that it is compared with."""
        named = {record["previous_result_id"] for record in self.records} | {
            result_id for step in self.steps for column, result_id in step.items() if column.endswith("_result_id")
        }
        is_named = f"cited.result_id IN ({', '.join(map(literal, filter(None, named))) or 'NULL'})"
        found = self._rows(f"{_RESULTS} WHERE cited.{self._is_its} OR {is_named} ORDER BY result_id")
        return {result["result_id"]: result for result in found}

    @cached_property
    def results(self) -> list[Row]:
        return [result for result in self.by_id.values() if result["round"] == self.name]

    @cached_property
    def rescored(self) -> list[Row]:
        """By series, the resubmitted runs whose score fell furthest, where that was by over 1%."""
        return self._rows(f"""
            SELECT
                again.result_id,
                again.comparable_series,
                original.round AS original_round,
                original.time_to_train_minutes / again.time_to_train_minutes AS ratio
            FROM results AS again
            JOIN results AS original ON original.result_id = again.resubmission_of
            WHERE again.{self._is_its} AND original.round <> again.round AND again.division = 'closed'
                AND original.comparable_series = again.comparable_series AND ratio > 1.01
            QUALIFY row_number() OVER (PARTITION BY again.comparable_series ORDER BY ratio DESC, again.result_id) = 1
        """)

    def cite(self, text: str, *results: Row) -> Text:
        """Footnotes are numbered in the order of these calls."""
        numbers = (self._numbers.setdefault(result["result_id"], len(self._numbers) + 1) for result in results)
        return Text(text, tuple(dict.fromkeys(numbers)))

    def footnotes(self) -> list[Footnote]:
        return [_footnote(number, self.by_id[result_id]) for result_id, number in self._numbers.items()]


def _footnote(number: int, result: Row) -> Footnote:
    """Without the sentences that the digest's notice gives once for all."""
    text = footnote(result).removesuffix(f" {TRADEMARK}").removesuffix(f" {UNVERIFIED_AGAINST_VERIFIED}")
    return Footnote(number, result["result_id"], text, result["source_url"])
