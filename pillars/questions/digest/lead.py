"""The main news of a round, which is also the webhook's summary."""

from pillars.base.catalog.rules import round_order, rounds
from pillars.base.citation import SUITE
from pillars.questions.digest import newcomers, records, wording
from pillars.questions.digest.document import Text
from pillars.questions.digest.facts import SERVER_COUNT, Facts


def paragraphs(facts: Facts) -> list[Text]:
    return [text for write in (_size, _limits, _new_chip, _records, _largest) if (text := write(facts))]


def _size(facts: Facts) -> Text:
    day, benchmarks = facts.round["published_on"], {result["benchmark"] for result in facts.results}
    published = f", published on {day.day} {day:%B %Y}," if day else ""
    text = (
        f"{SUITE} {facts.name}{published} has {wording.counted(facts.round['result_count'], 'result')} from "
        f"{wording.counted(facts.round['submitter_count'], 'organization')} on "
        f"{wording.counted(len(benchmarks), 'benchmark')}."
    )
    chips = [newcomers.chip_with_marks(group) for group in newcomers.new_chips(facts)]
    for noun, names in (("chip", chips), ("benchmark", newcomers.new_benchmarks(facts))):
        if names and facts.earlier_rounds:
            text += f" The new {noun}{'s are' if names[1:] else ' is'} {wording.listed(names)}."
    return Text(text)


def _limits(facts: Facts) -> Text | None:
    sentences = []
    if not facts.round["is_known"]:
        sentences.append(
            "Pillars does not know this round's rules yet, so it compares no time with an earlier round's."
        )
    if chips := newcomers.unknown_chips(facts):
        sentences.append(f"Chips that Pillars does not know, and that may be new: {wording.listed(chips)}.")
    earlier = sorted((name for name in rounds() if round_order(name) < facts.round["round_order"]), key=round_order)
    if lacking := [name for name in earlier if name not in facts.earlier_rounds]:
        sentences.append(
            f"Not loaded: {wording.listed(lacking)}. What is called new, first or a record may not be so beside them."
        )
    return Text(" ".join(sentences)) if sentences else None


def _new_chip(facts: Facts) -> Text | None:
    """The one with the most results, of those that are faster than an earlier one."""
    for group in newcomers.new_chips(facts):
        if (pairs := newcomers.earlier_chip_pairs(facts, group)) and newcomers.median_uplift(pairs) > 1:
            return newcomers.against_earlier_chip(facts, pairs, f"The {newcomers.chip_with_marks(group)} is ")
    return None


def _records(facts: Facts) -> Text | None:
    tallies, leading = [], []
    for contest, where in (("any_count", "On any number of chips"), ("same_count", f"On {SERVER_COUNT} chips")):
        if contested := [record for record in records.of_contest(facts, contest) if record["previous_result_id"]]:
            broken = [record for record in contested if record["status"] == "broken"]
            tallies.append(f"{where}, the round broke {len(broken)} of {wording.counted(len(contested), 'record')}.")
            leading += broken[:1]
    if not tallies:
        return None
    text = " ".join(tallies)
    if not leading:
        return Text(text)
    record = max(leading, key=lambda record: record["gain"])
    new, old = facts.by_id[record["result_id"]], facts.by_id[record["previous_result_id"]]
    text += (
        f" The widest margin is on {new['benchmark_name']}: {wording.timed(new)}, {wording.gain(record['gain'])} as "
        f"fast as {old['round']}'s {wording.timed(old)}.{records.doubt(record)}"
    )
    return facts.cite(text, new, old)


def _largest(facts: Facts) -> Text | None:
    if not (runs := records.largest_runs(facts)):
        return None
    run = runs[0]
    is_tied = sum(result["accelerator_count"] == run["accelerator_count"] for result in facts.results) > 1
    opening = "One of the largest runs is" if is_tied else "The largest run is"
    return facts.cite(f"{opening} {run['benchmark_name']} on {wording.system(run)}.", run)
