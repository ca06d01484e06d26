"""A refresh from the command line. It asks the sources first, and pays for a Dagster run only if one is due."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from pillars.base.errors import PillarsError, UsageError
from pillars.base.settings import Settings
from pillars.pipelines.publishing.announcing import announce_new_rounds
from pillars.pipelines.publishing.decision import reason_not_to_publish
from pillars.pipelines.publishing.ending import begin_refresh, described, end_refresh, post_failure
from pillars.pipelines.publishing.postgres.connection import lag
from pillars.pipelines.runtime.build import Build
from pillars.pipelines.runtime.fork_server import use_workers
from pillars.pipelines.runtime.lock import BusyError, refresh_lock
from pillars.pipelines.runtime.request import Request
from pillars.pipelines.runtime.user_files import read_user_files
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.submissions.fetch.versions import ask_versions, failures


@dataclass
class Outcome:
    is_new_release: bool
    reason_skipped: str | None
    problems: list[str]
    is_wrong_usage: bool = False


def refresh(settings: Settings, request: Request) -> Outcome:
    home, outcome = settings.home, Outcome(False, None, [])
    before = home.current.resolve()
    with ExitStack() as held:
        try:
            held.enter_context(refresh_lock(home))
            begin_refresh(settings)
            outcome.reason_skipped, outcome.problems = _run_if_due(settings, request)
        except BusyError as error:
            # The record is the other refresh's. If that one hangs, this post is the only sign.
            post_failure(settings, [str(error)])
            raise
        except PillarsError as error:
            outcome.problems, outcome.is_wrong_usage = [str(error)], isinstance(error, UsageError)
        except (Exception, KeyboardInterrupt) as error:
            outcome.problems = [f"The refresh in {home.root} stopped: {described(error)}"]
        end_refresh(settings, outcome.problems)
        outcome.is_new_release = home.current.resolve() != before
    return outcome


def _run_if_due(settings: Settings, request: Request) -> tuple[str | None, list[str]]:
    """Why nothing was published, and what went wrong."""
    with ThreadPoolExecutor(1) as pool:
        sheets = pool.submit(update_sheets, settings, request.is_online)
        rounds = ask_versions(settings, request)
    states = [*rounds.all_states(), *sheets.result(), *read_user_files(settings.home)]
    reason = reason_not_to_publish(settings.home, states, request)
    if reason and settings.postgres_url and lag(settings.postgres_url, settings.home.current_release()):
        reason = None
    # A failure belongs in Dagster's history, even if it changes nothing.
    if reason and not failures(rounds, states):
        announce_new_rounds(settings)  # one whose message did not get through
        return reason, []
    build = Build(settings.home.build)
    build.save("asked_rounds", rounds)
    build.save("asked_sheets", sheets.result())
    use_workers(starts_now=True)
    from pillars.pipelines.running.in_process import run_refresh_job

    return reason, run_refresh_job(settings.home, request)
