"""Where each gain over the last round came from."""

from pillars.base.database import Row
from pillars.models.explaining.bridges import CAUSES
from pillars.questions.digest import wording
from pillars.questions.digest.document import Section, Table, Text
from pillars.questions.digest.facts import Facts
from pillars.questions.digest.records import CONTESTS

_METHOD = (
    "Each gain sets this round's fastest result against the last round's. Its factors are derived, and multiply to it "
    "before rounding. A measured factor is a ratio of results that differ in that cause alone. A modelled one is an "
    "estimate from the chips' specifications and all results, and what it misses is unexplained. Software is all that "
    "a later round changed on the same chip, count and precision, including tuning, the server and the submitter."
)


def section(facts: Facts) -> Section:
    last_round = facts.earlier_rounds[-1]
    heading = f"Where the gains over {last_round} came from"
    if not facts.gains:
        return Section(heading, [Text(f"No new run beat a comparable fastest result of {last_round}.")])
    blocks: list[Text | Table] = [Text(_METHOD)]
    for contest, opening in CONTESTS.items():
        if gains := [gain for gain in facts.gains if gain["contest"] == contest]:
            columns = ["Benchmark", last_round, facts.name, "Gain", *map(str.title, CAUSES), "Unexplained"]
            blocks += [Text(f"{opening}:"), Table(columns, [_row(facts, gain) for gain in gains])]
            blocks += filter(None, (_remarks(facts, gain) for gain in gains))
    return Section(heading, blocks)


def _row(facts: Facts, gain: Row) -> list[Text]:
    old, new = facts.by_id[gain["last_result_id"]], facts.by_id[gain["result_id"]]
    has_rest = any(gain[f"{cause}_basis"] in ("modelled", "unknown") for cause in CAUSES)
    return [
        Text(new["benchmark_name"]),
        *(facts.cite(wording.timed(result, wording.precision(result)), result) for result in (old, new)),
        Text(wording.gain(gain["gain"])),
        *(Text(_factor(gain[f"{cause}_factor"], gain[f"{cause}_basis"])) for cause in CAUSES),
        Text(wording.times(gain["unexplained_factor"]) if has_rest else "none"),
    ]


def _factor(factor: float, basis: str) -> str:
    return {"unchanged": "same", "unknown": "not separated"}.get(basis, f"{wording.times(factor)} {basis}")


def _remarks(facts: Facts, gain: Row) -> Text | None:
    """The results behind the factors, and what a reader should doubt."""
    steps = [s for s in facts.steps if (s["result_id"], s["contest"]) == (gain["result_id"], gain["contest"])]
    cited, sentences = [facts.by_id[step["from_result_id"]] for step in steps[1:]], []
    if cited:
        sentences.append(f"The split goes by way of {', then '.join(map(_dated, cited))}.")
    for step in steps:
        if len(causes := step["causes"].split(", ")) > 1 and len(steps) > 1:
            sentences.append(f"Measured together, {wording.listed(causes)} bring {wording.times(step['factor'])}.")
        if gain[f"{causes[0]}_basis"] == "unknown":
            sentences.append(f"No result separates {wording.listed(causes)}, and the model has no credible split.")
        elif "software" in causes and gain["software_basis"] == "unknown":
            sentences.append("No result measures software alone, so its part is in what is unexplained.")
        if step["sibling_from_result_id"]:
            cited += (pair := [facts.by_id[step[f"sibling_{end}_result_id"]] for end in ("from", "to")])
            sentences.append(
                f"The factor for precision is borrowed from a chip of the same architecture: {_dated(pair[0])} against "
                f"{_dated(pair[1])}. Software is the remainder, and was not measured alone."
            )
    for again in facts.rescored:
        if again["comparable_series"] == gain["comparable_series"]:
            cited.append(facts.by_id[again["result_id"]])
            sentences.append(
                f"Runs of {again['original_round']} that were resubmitted score up to {wording.times(again['ratio'])} "
                "as fast in this round, so some of the gain may come from the scoring."
            )
    name = facts.by_id[gain["result_id"]]["benchmark_name"]
    return facts.cite(" ".join([f"Notes on {name}.", *sentences]), *cited) if sentences else None


def _dated(result: Row) -> str:
    return wording.timed(result, wording.precision(result), result["round"])
