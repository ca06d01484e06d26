"""What `pillars uplift` and `pillars explain` answer to every choice that the page offers."""

from collections import defaultdict

import duckdb

from pillars.base.database import Row, rows
from pillars.pipelines.publishing.report.selections import query
from pillars.questions.explain.cause_words import main_causes, overall_factors
from pillars.questions.uplift.architectures import as_typed
from pillars.questions.uplift.chips import headline_pair
from pillars.questions.uplift.choosing import OF_ARCHITECTURES, OF_CHIPS, answers_query

Causes = dict[int, list[Row]]  # by the pair's number

_OPENING = ("Blackwell", "Hopper")
_SIDED_PAIRS = f"""
SELECT *, {OF_CHIPS} AS sides FROM pairs
UNION ALL
SELECT *, {OF_ARCHITECTURES} AS sides FROM pairs WHERE is_architecture_pair
"""


def comparison_parts(connection: duckdb.DuckDBPyConnection) -> dict[str, object]:
    connection.execute(f"CREATE TEMP TABLE pairs AS {query('pairs')}")
    pairs = rows(connection, "FROM pairs")
    causes: Causes = defaultdict(list)
    of_bests: Causes = defaultdict(list)
    for cause in rows(connection, query("causes")):
        (of_bests if cause.pop("is_best") else causes)[cause.pop("number")].append(cause)

    architectures = rows(connection, query("architectures"))
    ids = {row["name"]: f"{as_typed(row['name'])}-architecture" for row in architectures}
    shown = {pair["number"]: _shown(pair, causes.get(pair["number"]), of_bests.get(pair["number"])) for pair in pairs}

    # A part for each first side, which holds all that a comparison of it shows.
    parts: dict[str, Row] = defaultdict(lambda: {"answers": defaultdict(list), "pairs": {}, "growth": []})
    for answer in rows(
        connection,
        query("answers").format(answers=answers_query(_SIDED_PAIRS, query("choices").format(pairs=_SIDED_PAIRS))),
    ):
        kind, *sides = answer.pop("sides")
        if kind != "chips":
            if not set(sides) <= ids.keys():
                continue
            sides = [ids[side] for side in sides]
            answer |= _why_overall([shown[number] for number in answer["pairs"]], causes) if answer["overall"] else {}
        part = parts[f"side {sides[0]}"]
        part["answers"][sides[1]].append(answer)
        part["pairs"] |= {number: shown[number] for number in answer["pairs"]}
    for row in rows(connection, query("growth")):
        subject, baseline = row.pop("subject_architecture"), row.pop("baseline_architecture")
        if {subject, baseline} <= ids.keys():
            parts[f"side {ids[subject]}"]["growth"].append(row | {"baseline": ids[baseline]})

    opening = tuple(map(ids.get, _OPENING))
    has_opening = opening[1] in parts.get(f"side {opening[0]}", {}).get("answers", ())
    sides_part = {
        "architectures": [row | {"id": ids[row["name"]]} for row in architectures],
        "opening": opening if has_opening else headline_pair(connection),
    }
    return {"sides": sides_part, **parts}


def _shown(pair: Row, causes: list[Row] | None, of_bests: list[Row] | None) -> Row:
    """Some pairs of two rounds have no stored causes, and those of the user's figures are withheld."""
    known = {name: value for name, value in pair.items() if value is not None and "architecture" not in name}
    if causes is None:
        return known
    return known | _compact(causes) | {"why": main_causes(causes), "best": of_bests and _compact(of_bests)}


def _compact(causes: list[Row]) -> Row:
    return {"path": causes[0]["path"], "causes": [tuple(cause.values())[1:] for cause in causes]}


def _why_overall(chosen: list[Row], causes: Causes) -> Row:
    sound = [pair["number"] for pair in chosen if pair["is_headline"]]
    if not causes.keys() >= set(sound):
        return {}
    overall = overall_factors(cause | {"is_headline": True} for number in sound for cause in causes[number])
    return {"why": main_causes([{"cause": cause, "factor": factor} for cause, factor in overall.items()])}
