"""A round's digest, from a connection on which the marts can be queried."""

import duckdb

from pillars.base.catalog.release_names import Names
from pillars.base.citation import FULL_NOTICE, SUITE
from pillars.base.database import rows
from pillars.questions.digest import gains, lead, newcomers, records, vendors, wording
from pillars.questions.digest.document import Digest, Section, Text
from pillars.questions.digest.facts import Facts
from pillars.questions.digest.markdown import as_markdown


def digest_markdown(connection: duckdb.DuckDBPyConnection, round: str | None = None) -> str:
    return as_markdown(digest_of(connection, round))


def digest_of(connection: duckdb.DuckDBPyConnection, round: str | None = None) -> Digest:
    """With no round, the newest."""
    [newest] = rows(connection, "SELECT arg_max(round, round_order) AS round FROM rounds")
    facts = Facts(connection, newest["round"] if round is None else Names(connection).round(round))
    opening = lead.paragraphs(facts)
    sections = [newcomers.section(facts), records.section(facts), records.largest_section(facts)]
    sections += [gains.section(facts)] if facts.earlier_rounds else []
    sections += [vendors.section(facts), _about(facts)]
    notice = f"Ratios and factors are derived from {SUITE} results, and unverified. {FULL_NOTICE}"
    return Digest(facts.name, f"{SUITE} {facts.name}: the round in brief", opening, sections, notice, facts.footnotes())


def _about(facts: Facts) -> Section:
    text = (
        "A result is the time that one system took to train one benchmark's model to a set quality. Times are computed "
        "from the submitted logs. All are from the closed division, where everyone trains the same model. A preview or "
        "research system was not on sale. An assumed precision is the usual one, where a submission states none. "
        "A joint submission counts for one organization."
    )
    if open_count := sum(result["division"] == "open" for result in facts.results):
        text += f" The count of results includes {open_count:,} in the open division."
    if unscored := facts.round["result_count"] - facts.round["scored_count"]:
        text += f" No time could be computed for {wording.counted(unscored, 'result')}."
    return Section("About these figures", [Text(text)])
