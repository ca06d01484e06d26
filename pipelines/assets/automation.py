"""The schedules, and the end of a run that fails."""

from collections.abc import Iterable
from datetime import UTC, datetime

import dagster as dg

from pillars.base.settings import Settings
from pillars.pipelines.assets.jobs import freshness_job, refresh_job
from pillars.pipelines.assets.resources import host_tags
from pillars.pipelines.publishing.ending import end_refresh, first_line, post_if_overdue
from pillars.pipelines.runtime.lock import is_locked

RETRIES = 2
COMMAND_TAGS = {"started_by": "pillars refresh"}


@dg.schedule(
    cron_schedule=Settings.from_environment().schedule,
    job=refresh_job,
    execution_timezone="UTC",
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def daily_refresh() -> dg.RunRequest | dg.SkipReason:
    """Starts a refresh. The run asks the sources, since a tick has only a minute, and redoes only what has changed."""
    if is_locked(Settings.from_environment().home):
        return dg.SkipReason("Another refresh is already running.")
    # A retry must download again, not only repeat the step that reported the failure.
    retries = {"dagster/max_retries": str(RETRIES), "dagster/retry_strategy": "ALL_STEPS"}
    return dg.RunRequest(tags=retries | host_tags())


daily_freshness_check = dg.ScheduleDefinition(
    name="daily_freshness_check",
    cron_schedule="0 12 * * *",
    job=freshness_job,
    execution_timezone="UTC",
    default_status=dg.DefaultScheduleStatus.RUNNING,
    tags=host_tags(),
)


def problems_in(events: Iterable[dg.DagsterEvent]) -> list[str]:
    """A cause that stopped several steps is told once."""
    problems = {}
    for event in events:
        if event.is_step_failure and (told := event.step_failure_data.user_failure_data):
            problems[str(told.description)] = str(told.description)
        elif event.is_resource_init_failure or event.is_step_failure:
            error = (event.step_failure_data if event.is_step_failure else event.engine_event_data).error
            while error and error.cause:
                error = error.cause
            if error:
                cause = first_line(error.message)
                problems.setdefault(cause, f"{event.step_key or 'Starting the run'} failed: {cause}")
    return list(problems.values())


@dg.run_failure_sensor(default_status=dg.DefaultSensorStatus.RUNNING)
def webhook_on_failure(context: dg.RunFailureSensorContext) -> None:
    """Records any failed run for `pillars status` and, once the retries are used up, posts to PILLARS_WEBHOOK_URL."""
    settings, run = Settings.from_environment(), context.dagster_run
    if run.job_name == freshness_job.name:
        post_if_overdue(settings)
    elif not COMMAND_TAGS.items() <= run.tags.items() or run.parent_run_id:  # the command ends its own
        entries = context.instance.all_logs(run.run_id)
        problems = problems_in(entry.dagster_event for entry in entries if entry.dagster_event)
        failed_at = datetime.fromtimestamp(entries[-1].timestamp, UTC)
        will_retry = run.tags.get("dagster/will_retry") == "true"
        end_refresh(settings, problems or [first_line(str(context.failure_event.message))], failed_at, will_retry)
