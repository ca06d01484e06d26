"""The page's data, in parts that it unpacks one at a time."""

from datetime import date

import duckdb

from pillars.base import citation
from pillars.base.database import rows
from pillars.base.text import FORMULA_START
from pillars.pipelines.publishing.freshness import freshness
from pillars.pipelines.publishing.report.comparisons import comparison_parts
from pillars.pipelines.publishing.report.selections import by_first_column, table
from pillars.questions.digest.writing import digest_of
from pillars.questions.explain.cause_words import cause_words

_TABLES = {
    "core": ("rounds", "series", "chips", "names", "results", "scaling", "validation", "stale"),
    "progress": ("records", "gains"),
    "claims": ("claims",),
    "about": ("findings", "checks", "predictions"),
}
_OF_A_RESULT = ("details", "runs", "curves")


def parts_of(connection: duckdb.DuckDBPyConnection, release: str, published_on: date) -> dict[str, object]:
    parts: dict[str, dict[str, object]] = {
        part: {name: table(connection, name) for name in names} for part, names in _TABLES.items()
    }
    parts["core"] |= {
        "release": release,
        "publishedOn": published_on,
        "freshness": freshness(connection),
        "causeWords": cause_words(),
        "formulaStart": FORMULA_START,
        "wording": {
            "suite": citation.SUITE,
            "verified": citation.VERIFIED,
            "unverified": citation.UNVERIFIED,
            "notice": citation.FULL_NOTICE,
        },
    }
    parts["progress"]["digest"] = digest_of(connection)
    cited = rows(connection, f"{citation.CITED_RESULTS} ORDER BY result_id")
    parts["citations"] = {result["result_id"]: citation.footnote(result) for result in cited}
    for name in _OF_A_RESULT:
        for round_order, of_round in by_first_column(table(connection, name)).items():
            parts.setdefault(f"round {round_order}", {})[name] = of_round
    return {**parts, **comparison_parts(connection)}
