"""The claims table, and what is wrong with the user's file of claims."""

from contextlib import closing
from typing import TYPE_CHECKING, Any

from pillars.base.home import Home
from pillars.pipelines.runtime.findings import Finding

if TYPE_CHECKING:
    from pillars.pipelines.runtime.build import Build

INPUT_TABLES = (
    *("accelerators", "accelerator_specs", "platforms", "benchmarks", "rounds", "systems", "results"),
    *("per_accelerator_performance", "result_phases", "uplifts", "submitter_uplifts", "uplift_evidence"),
    *("model_parameters", "model_draws", "model_predictions", "model_validation", "uplift_attribution"),
)


def claim_file_findings(home: Home) -> list[Finding]:
    """What the user's file shows by itself. `findings` adds the claims that could not be checked."""
    from pillars.pipelines.claims.statements import user_claims

    return user_claims(home.user_claims)[1]


def claim_rows(build: "Build", home: Home) -> list[dict[str, Any]]:
    """Every claim with its verdict."""
    from pillars.base.errors import PillarsError
    from pillars.pipelines.claims.checks import Checker, Observation, agrees, verdict
    from pillars.pipelines.claims.sandbox import Sandbox
    from pillars.pipelines.claims.statements import bundled_claims, user_claims

    users, _ = user_claims(home.user_claims)
    claims = bundled_claims() | users
    queries = [claim.query for claim in claims.values() if claim.query]
    found = []
    with build.connect(INPUT_TABLES) as connection, closing(Sandbox(build, INPUT_TABLES, queries)) as sandbox:
        checker = Checker(connection, sandbox)
        for claim_id, claim in claims.items():
            try:
                seen = checker.observe(claim)
            except PillarsError as error:
                # findings.sql knows these claims by the opening words.
                seen = Observation(None, f"Not checked. {error}")
            found.append(
                {
                    "claim_id": claim_id,
                    "made_by": claim.made_by,
                    "statement": claim.statement,
                    "claimed": claim.claimed,
                    "found": seen.found,
                    "unit": claim.unit,
                    "verdict": verdict(claim, seen),
                    "is_supported": None if seen.found is None else agrees(claim, seen.found),
                    "evidence": seen.evidence,
                    "check_query": claim.query and claim.query.strip(),
                    "is_user_defined": claim_id in users,
                }
            )
    return found
