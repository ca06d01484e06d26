"""Publishing a release, for callers that may lack the postgres extra."""

from pathlib import Path

from pillars.base.errors import PillarsError
from pillars.pipelines.publishing.postgres.connection import connected


def publish_to_postgres(url: str, release: Path) -> bool:
    """False if it already had the release."""
    try:
        with connected(url) as connection:
            from pillars.pipelines.publishing.postgres.publishing import publish

            return publish(connection, release)
    except PillarsError as error:
        raise PillarsError(f"PostgreSQL was not updated: {error}") from None
