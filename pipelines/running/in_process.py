"""The refresh job in the calling process, recorded in the history that `pillars serve` shows."""

import atexit
import gc
import sys
from contextlib import ExitStack

import dagster as dg
import msgspec

from pillars.base.home import Home
from pillars.pipelines.assets import jobs
from pillars.pipelines.assets.automation import COMMAND_TAGS, problems_in
from pillars.pipelines.assets.resources import host_tags
from pillars.pipelines.definitions import defs
from pillars.pipelines.publishing.ending import described
from pillars.pipelines.running.dagster_instance import fail_dead_runs, open_history
from pillars.pipelines.runtime.request import Request

# Python would spend its last second collecting Dagster's objects.
atexit.register(gc.freeze)


def run_refresh_job(home: Home, request: Request) -> list[str]:
    """What went wrong, if anything. The sources' answers must be in the build."""
    config = {
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        "resources": {"refresh": {"config": msgspec.to_builtins(request)}, "sources": {"config": {"are_asked": True}}},
    }
    job = defs.resolve_job_def(jobs.refresh_job.name)
    with ExitStack() as stack:
        try:
            fail_dead_runs(instance := stack.enter_context(open_history(home)))
        except Exception as error:  # whatever ails the history, the warehouse does not need it
            print(f"This run is left out of Dagster's history: {described(error)}", file=sys.stderr)
            instance = stack.enter_context(dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}))
        result = job.execute_in_process(config, instance, raise_on_error=False, tags=COMMAND_TAGS | host_tags())
    return [] if result.success else problems_in(result.all_events) or ["The refresh was interrupted."]
