"""What `pillars uplift` and `pillars explain` answer to every choice that the page offers."""

from collections import defaultdict
from collections.abc import Iterator

import duckdb

from pillars.base.database import Row, rows
from pillars.pipelines.publishing.report.selections import query
from pillars.questions.explain.cause_words import main_causes
from pillars.questions.uplift.architectures import as_typed, overall
from pillars.questions.uplift.chips import Narrowing, at_one_count, best_evidence, headline_pair

Causes = dict[int, list[Row]]  # by the pair's number

_OPENING = ("Blackwell", "Hopper")


def comparison_parts(connection: duckdb.DuckDBPyConnection) -> dict[str, object]:
    pairs = rows(connection, query("pairs"))
    causes: Causes = defaultdict(list)
    for cause in rows(connection, query("causes")):
        causes[cause.pop("number")].append(cause)

    architectures = rows(connection, query("architectures"))
    ids = {row["name"]: f"{as_typed(row['name'])}-architecture" for row in architectures}
    of_chips, of_architectures = defaultdict(list), defaultdict(list)
    for pair in pairs:
        of_chips[pair["subject"], pair["baseline"]].append(pair)
        sides = pair["subject_architecture"], pair["baseline_architecture"]
        if pair["is_architecture_pair"] and set(sides) <= ids.keys():
            of_architectures[ids[sides[0]], ids[sides[1]]].append(pair)

    # A part for each first side, which holds all that a comparison of it shows.
    parts: dict[str, Row] = defaultdict(lambda: {"answers": {}, "pairs": {}, "growth": []})
    shown = {pair["number"]: _shown(pair, causes.get(pair["number"])) for pair in pairs}
    for (subject, baseline), met in (of_chips | of_architectures).items():
        part, is_of_chips = parts[f"side {subject}"], (subject, baseline) in of_chips
        part["answers"][baseline] = list(_chip_answers(met) if is_of_chips else _architecture_answers(met, causes))
        part["pairs"] |= {pair["number"]: shown[pair["number"]] for pair in met}
    for row in rows(connection, query("growth")):
        subject, baseline = row.pop("subject_architecture"), row.pop("baseline_architecture")
        if {subject, baseline} <= ids.keys():
            parts[f"side {ids[subject]}"]["growth"].append(row | {"baseline": ids[baseline]})

    opening = tuple(map(ids.get, _OPENING))
    sides_part = {
        "architectures": [row | {"id": ids[row["name"]]} for row in architectures],
        "opening": opening if opening in of_architectures else headline_pair(connection),
    }
    return {"sides": sides_part, **parts}


def _shown(pair: Row, causes: list[Row] | None) -> Row:
    """Some pairs of two rounds have no stored causes, and those of the user's figures are withheld."""
    known = {name: value for name, value in pair.items() if value is not None and "architecture" not in name}
    if causes is None:
        return known
    return known | {"why": main_causes(causes), "causes": [tuple(cause.values()) for cause in causes]}


def _narrowings(pairs: list[Row]) -> Iterator[tuple[Narrowing, list[Row]]]:
    """Each round and count that leaves a pair, with the pairs that it leaves."""
    for name in (None, *dict.fromkeys(pair["round"] for pair in pairs if not pair["is_cross_round"])):
        of_round = Narrowing(name, None, None).apply(pairs, "")
        counts = {pair[column] for pair in of_round for column in ("subject_count", "baseline_count")}
        for count in (None, *sorted(counts)):
            narrowing = Narrowing(name, None, count)
            yield narrowing, narrowing.apply(of_round, "")


def _answer(narrowing: Narrowing, chosen: list[Row]) -> Row:
    return {"round": narrowing.round, "count": narrowing.count, "pairs": [pair["number"] for pair in chosen]}


def _chip_answers(pairs: list[Row]) -> Iterator[Row]:
    for narrowing, wanted in _narrowings(pairs):
        choose = at_one_count if narrowing.round else best_evidence
        yield _answer(narrowing, choose(wanted, narrowing.count))


def _architecture_answers(pairs: list[Row], causes: Causes) -> Iterator[Row]:
    for narrowing, wanted in _narrowings(pairs):
        chosen = best_evidence(wanted, narrowing.count)
        answer, sound = _answer(narrowing, chosen), [pair for pair in chosen if pair["is_headline"]]
        if len(sound) > 1:
            answer["overall"] = overall(sound, "uplift")
            if all(pair["number"] in causes for pair in sound):
                by_cause = zip(*(causes[pair["number"]] for pair in sound), strict=True)
                answer["why"] = main_causes([_mean_cause(of_cause) for of_cause in by_cause])
        yield answer


def _mean_cause(of_cause: tuple[Row, ...]) -> Row:
    return of_cause[0] | {"factor": overall((row | {"is_headline": True} for row in of_cause), "factor")}
