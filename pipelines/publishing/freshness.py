"""How new a release's data is, in words."""

import duckdb

from pillars.base.catalog.rules import round_order, rounds
from pillars.base.citation import CITED_ROUNDS, provenance
from pillars.base.database import rows
from pillars.pipelines.submissions.fetch.last_listing import Listing

_LISTED_ON = "SELECT max(retrieved_on) AS day FROM sources WHERE kind = 'discovery'"


def freshness(connection: duckdb.DuckDBPyConnection, listing: Listing | None = None) -> list[str]:
    """Where the newest round came from, whether later ones were looked for, and which are known to be lacking."""
    [newest] = rows(connection, f"{CITED_ROUNDS} ORDER BY round_order DESC LIMIT 1")
    sentences = [f"The newest round is {newest['round']}. {provenance(newest)}."]
    listed_on = listing.listed_on if listing else rows(connection, _LISTED_ON)[0]["day"]
    sentences.append(
        f"Later rounds were last looked for on {listed_on}."
        if listed_on
        else "There is no record of a look for later rounds."
    )
    announced = {name for name, known in rounds().items() if known.published_on}
    existing = announced | (listing.rounds if listing else set())
    if later := sorted((name for name in existing if round_order(name) > newest["round_order"]), key=round_order):
        sentences.append(f"MLCommons has also published {', '.join(later)}, which this release lacks.")
    return sentences
