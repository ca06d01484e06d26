"""The one way in which a refresh ends, whatever began it: on record and, if it failed, at the webhook."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pillars.base.errors import PillarsError
from pillars.base.settings import Settings
from pillars.pipelines.publishing.last_check import last_check, record
from pillars.pipelines.publishing.webhook import post_trouble

# A scheduled refresh has this long to succeed, retries and a mended fault included.
GRACE = timedelta(hours=24)

_FAILED = "Pillars: a refresh failed."


def end_refresh(settings: Settings, problems: list[str], at: datetime | None = None, will_retry: bool = False) -> None:
    """`at` is when it ran, where that is not now."""
    at, before = at or datetime.now(UTC), last_check(settings.home)
    changes: dict[str, object] = {}
    if not (problems and before.checked_at and before.checked_at > at):  # news of a failure may come late
        changes |= {"checked_at": at, "problems": problems, "running_since": None}
    if not problems:
        record(settings.home, **changes, succeeded_at=at)
        return
    if not will_retry and post_failure(settings, problems):
        changes["posted_at"] = datetime.now(UTC)
    with suppress(OSError, PillarsError):  # a home that cannot be written is one of the problems
        settings.home.check_format()
        record(settings.home, **changes)


def post_failure(settings: Settings, problems: list[str]) -> bool:
    return post_trouble(settings, _FAILED, problems)


def begin_refresh(settings: Settings) -> None:
    """For the holder of the lock. A process that is killed cannot end its refresh, so the next one does."""
    if since := last_check(settings.home).running_since:
        end_refresh(settings, [f"The refresh that began at {since:%Y-%m-%d %H:%M} UTC was killed."])
    record(settings.home, running_since=datetime.now(UTC))


def described(error: BaseException) -> str:
    """In a line or a few, without the wrappers that libraries put around the cause."""
    if isinstance(error, KeyboardInterrupt):
        return "it was interrupted."
    while not isinstance(error, PillarsError | OSError) and error.__cause__:
        error = error.__cause__
    return str(error) if isinstance(error, PillarsError | OSError) else first_line(f"{type(error).__name__}: {error}")


def first_line(message: str) -> str:
    return message.strip().partition("\n")[0][:500]


def overdue(settings: Settings) -> str | None:
    """What is wrong, if a scheduled refresh has not succeeded in its time."""
    home = settings.home
    if succeeded_at := last_check(home).succeeded_at:
        since, said = succeeded_at, f"The last refresh that succeeded was at {succeeded_at:%Y-%m-%d %H:%M} UTC."
    elif made_at := home.made_at():
        since, said = made_at, "No refresh has succeeded."
    else:
        return "No refresh has succeeded."
    due = _last_due(settings)
    return f"{said} One was due at {due:%Y-%m-%d %H:%M} UTC ({settings.schedule})." if since < due else None


def post_if_overdue(settings: Settings) -> None:
    """Once for each refresh that was missed, and not for one whose failure was posted."""
    posted_at = last_check(settings.home).posted_at
    if not (problem := overdue(settings)) or (posted_at and posted_at > _last_due(settings)):
        return
    if post_trouble(settings, "Pillars: a refresh is overdue.", [problem]):
        with suppress(OSError):
            record(settings.home, posted_at=datetime.now(UTC))


def _last_due(settings: Settings) -> datetime:
    from croniter import croniter

    return croniter(settings.schedule, datetime.now(UTC) - GRACE).get_prev(datetime)
