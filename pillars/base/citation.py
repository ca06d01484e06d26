"""The words that MLCommons' Results Messaging Guidelines ask for (mlcommons/policies, commit c195f80).

Every command imports this, so it imports nothing heavy.
"""

from collections.abc import Mapping
from typing import Any

MLPERF = "MLPerf\u00ae"
SUITE = f"{MLPERF} Training"

# The Guidelines prescribe these to the letter. Their legend has no sign.
TRADEMARK = (
    "The MLPerf name and logo are registered and unregistered trademarks of MLCommons Association in the United "
    "States and other countries. All rights reserved. Unauthorized use strictly prohibited. "
    "See www.mlcommons.org for more information."
)
VERIFIED = "Result verified by MLCommons Association."
UNVERIFIED = "Result not verified by MLCommons Association."
UNVERIFIED_AGAINST_VERIFIED = (
    f"Unverified results have not been through an {MLPERF} review and may use measurement methodologies and/or "
    "workload implementations that are inconsistent with the MLPerf specification for verified results."
)

# What ends a page or a file that sets derived or computed figures beside published ones.
FULL_NOTICE = f"{UNVERIFIED} {UNVERIFIED_AGAINST_VERIFIED} {TRADEMARK}"

# What a command prints under its figures.
DERIVED_NOTE = f"Unverified: derived from {SUITE} results, whose primary metric is time to train. {UNVERIFIED}"
MODELLED_NOTE = f"Unverified: modelled from {SUITE} results, with 80% intervals. {UNVERIFIED}"
PLANNED_NOTE = (
    f"Unverified: modelled from {SUITE} results and published throughputs, with 80% intervals in brackets. {UNVERIFIED}"
)
PLACED_NOTE = f"{UNVERIFIED} {UNVERIFIED_AGAINST_VERIFIED}"  # a user's own time among public ones

# The rows that `provenance` and `footnote` take.
CITED_ROUNDS = """
    SELECT round, round_order, origin, commit, committed_on, rounds.retrieved_on
    FROM rounds JOIN sources ON source = round AND kind = 'round'
"""
CITED_RESULTS = f"""
    SELECT
        r.*,
        origin,
        commit,
        committed_on,
        retrieved_on,
        coalesce(b.name, benchmark) AS benchmark_name,
        coalesce(system_name, r.system) AS system_name,
        submitted_accelerator AS chip
    FROM results AS r
    JOIN systems USING (system_id)
    JOIN benchmarks AS b USING (benchmark)
    JOIN ({CITED_ROUNDS}) AS rounds ON rounds.round = r.round
"""

_REPOSITORIES = "https://github.com/mlcommons/training_results_"


def origin_kind(origin: str) -> str:
    """github, mirror, local or snapshot. A mirror's address may be private, or a path, so it is never cited."""
    if origin in ("local", "snapshot"):
        return origin
    return "github" if origin.lower().startswith(_REPOSITORIES) else "mirror"


def provenance(read: Mapping[str, Any]) -> str:
    """Where the files of a round, or of one result, really came from. It has no full stop."""
    url, day = read.get("source_url") or _REPOSITORIES + read["round"], read["retrieved_on"]
    if not read["commit"]:
        return f"Read on {day} from a local folder that was not checked against {url}"
    commit = f"commit {read['commit'][:7]} of {read['committed_on']}"
    return {
        "github": f"Retrieved from {url} on {day} ({commit})",
        "mirror": f"Retrieved on {day} from a mirror of {url} ({commit})",
        "local": f"Read on {day} from a local copy of {url} ({commit})",
        "snapshot": f"Taken from Pillars' bundled snapshot of {url} ({commit})",
    }[origin_kind(read["origin"])]


def footnote(result: Mapping[str, Any]) -> str:
    hardware = (
        f"{result['accelerator_count']} x {result['chip']}, " if result["chip"] and result["accelerator_count"] else ""
    )
    availability = (result["availability"] or "availability not stated").replace("_", " ")
    entry = f"entry {result['public_id']}" if result["public_id"] else "entry ID not known"
    return (
        f"{SUITE} {result['round']} {(result['division'] or 'unknown division').title()} "
        f"{result['benchmark_name']}, {result['submitter']} {result['system_name']} ({hardware}{availability}). "
        f"{provenance(result)}, {entry}. {_score(result)} {TRADEMARK}"
    )


def _score(result: Mapping[str, Any]) -> str:
    minutes, published = result["time_to_train_minutes"], result["published_minutes"]
    if result["is_as_published"]:
        return f"Time to train {minutes:.3f} minutes. {VERIFIED}"
    if minutes is None:
        sentences = [f"No time was computed, since {result['score_reason']}."]
    else:
        sentences = [f"Time to train {minutes:.3f} minutes (unverified), computed from the submitted logs.", UNVERIFIED]
    if published:
        sentences.append(f"MLCommons published {published:.3f} minutes.")
    if reason := result["published_difference_reason"]:
        sentences.append(reason)
    if minutes is not None:
        # A footnote is seldom quoted alone, and nothing says what it will stand beside.
        sentences.append(UNVERIFIED_AGAINST_VERIFIED)
    return " ".join(sentences)
