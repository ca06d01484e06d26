"""The server that a refresh's workers come from."""

from pillars.base.workers import use_fork_server

# Great Expectations takes seconds to import, so it is imported once, there, and never by the refresh itself.
_PRELOADED = ["pillars.expectations.validation", "pillars.models.validation.hidden_results"]


def use_workers(starts_now: bool = False) -> None:
    """If it starts now, it gets ready while the first steps run."""
    use_fork_server(_PRELOADED, starts_now)
