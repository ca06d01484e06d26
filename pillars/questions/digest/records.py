"""Records, and the largest runs."""

from pillars.base.database import Row
from pillars.questions.digest import wording
from pillars.questions.digest.document import Section, Table, Text
from pillars.questions.digest.facts import SERVER_COUNT, Facts

CONTESTS = {"any_count": "On any number of chips", "same_count": f"On {SERVER_COUNT} chips, the usual server"}
_LARGEST_SHOWN = 5


def of_contest(facts: Facts, contest: str) -> list[Row]:
    """Broken records first, by their gain."""

    def place(record: Row) -> tuple[float, bool, str]:
        return -(record["gain"] or 0), not record["is_record"], facts.by_id[record["result_id"]]["benchmark_name"]

    return sorted((record for record in facts.records if record["contest"] == contest), key=place)


def section(facts: Facts) -> Section:
    blocks: list[Text | Table] = []
    for contest, heading in CONTESTS.items():
        if rows := [_row(facts, record) for record in of_contest(facts, contest)]:
            columns = ["Benchmark", "Fastest in this round", "Outcome", "Record before this round"]
            blocks += [Text(f"{heading}:"), Table(columns, rows)]
    return Section("Records", blocks or [Text("No closed-division result has a time.")])


def _row(facts: Facts, record: Row) -> list[Text]:
    result, previous = facts.by_id[record["result_id"]], facts.by_id.get(record["previous_result_id"])
    return [
        Text(result["benchmark_name"]),
        facts.cite(wording.timed(result), result),
        Text(_outcome(facts, record) + doubt(record)),
        facts.cite(f"{previous['round']}: {wording.timed(previous)}", previous) if previous else Text("None"),
    ]


def _outcome(facts: Facts, record: Row) -> str:
    if record["status"] == "broken":
        return f"New record, {wording.gain(record['gain'])} as fast."
    if record["status"] == "resubmitted":
        return "No new record: these are earlier runs."
    if record["status"] == "not_broken":
        return "The record stands."
    if not any(result["benchmark"] == record["benchmark"] for result in facts.earlier):
        return "First round of the benchmark."
    if not facts.round["is_known"]:
        return "Not compared with earlier rounds."
    if record["comparable_series"].endswith(f"@{facts.name}"):
        return "The benchmark changed, so earlier times do not compare."
    return "No earlier time to beat."


def doubt(record: Row) -> str:
    if not (count := record["unscored_rival_count"]):
        return ""
    return f" The true record may be faster, since {wording.counted(count, 'result')} as large could not be scored."


def largest_runs(facts: Facts) -> list[Row]:
    """The largest of each organization and chip, largest first."""
    closed = [r for r in facts.results if r["division"] == "closed" and r["accelerator_count"] and r["run_round"]]
    largest: dict[tuple[str, str], Row] = {}
    for result in sorted(closed, key=lambda r: (-r["accelerator_count"], r["run_round"] != r["round"], r["result_id"])):
        largest.setdefault((result["organization"], result["accelerator"]), result)
    return list(largest.values())[:_LARGEST_SHOWN]


def largest_section(facts: Facts) -> Section:
    rows = [
        [
            Text(wording.system(result)),
            Text(result["benchmark_name"]),
            facts.cite(wording.minutes(result["time_to_train_minutes"]), result),
        ]
        for result in largest_runs(facts)
    ]
    table = Table(["System", "Benchmark", "Minutes"], rows)
    opening = Text("Each organization is listed once for each kind of chip.")
    return Section(
        "The largest runs", [opening, table] if rows else [Text("No closed-division run on chips has a time.")]
    )
