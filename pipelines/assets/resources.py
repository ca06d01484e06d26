"""The resources. Addresses and secrets come from the environment, never from run config, which Dagster stores."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self

import dagster as dg
from pydantic import Field

from pillars.base.catalog.rules import typed_round
from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.base.source_state import SourceState
from pillars.expectations.checks import Check
from pillars.pipelines.publishing import quality
from pillars.pipelines.publishing.postgres.copying import publish_to_postgres
from pillars.pipelines.runtime.build import Build
from pillars.pipelines.runtime.fork_server import use_workers
from pillars.pipelines.runtime.lock import refresh_lock
from pillars.pipelines.runtime.request import Request
from pillars.pipelines.specs.download import update_sheets
from pillars.pipelines.submissions.fetch.versions import RoundVersions, ask_versions
from pillars.pipelines.submissions.loading import download_rounds


def host_tags() -> dict[str, str]:
    """Several hosts may share a history, and each knows only its own processes."""
    return {"pillars/host": socket.gethostname()}


class RefreshOptions(dg.ConfigurableResource["RefreshOptions"]):
    """The options of `pillars refresh`."""

    offline: bool = Field(default=False, description="Use what is stored, and no network.")
    source: str | None = Field(default=None, description="Take results from this folder alone.")
    rounds: list[str] = Field(default=[], description="Update only these rounds.")
    allow_shrink: bool = Field(default=False, description="Publish although results are gone.")
    force: bool = Field(default=False, description="Publish although nothing has changed.")

    @property
    def request(self) -> Request:
        return Request(self.offline, self.source, list(map(typed_round, self.rounds)), self.allow_shrink, self.force)


class Sources(dg.ConfigurableResource["Sources"]):
    """MLCommons' repositories and the vendors' sites, or the mirrors that the environment names."""

    are_asked: bool = Field(default=False, description="Use the answers that `pillars refresh` left in the build.")

    def rounds(self, request: Request) -> RoundVersions:
        settings = Settings.from_environment()
        if self.are_asked:
            found = Build(settings.home.build).read_json("asked_rounds", RoundVersions)
        else:
            found = ask_versions(settings, request)
        return download_rounds(settings, request, found)

    def sheets(self, request: Request) -> list[SourceState]:
        settings = Settings.from_environment()
        if self.are_asked:
            return Build(settings.home.build).read_json("asked_sheets", list[SourceState])
        return update_sheets(settings, request.is_online)


class Warehouse(dg.ConfigurableResource["Warehouse"]):
    """The folder in PILLARS_HOME, which one run at a time may build in."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        use_workers()
        if context.run and context.instance:
            context.instance.add_run_tags(context.run.run_id, host_tags())
        with refresh_lock(self.home, context.run.run_id) if context.run else nullcontext():
            yield self

    @property
    def settings(self) -> Settings:
        return Settings.from_environment()

    @property
    def home(self) -> Home:
        return self.settings.home

    @property
    def build(self) -> Build:
        return Build(self.home.build)

    def checks(self, names: Sequence[str]) -> list[Check]:
        return quality.validate(self.build, names)


class Postgres(dg.ConfigurableResource["Postgres"]):
    """The database in PILLARS_POSTGRES_URL, if there is one."""

    def publish(self, release: Path) -> str:
        """What was done, in words."""
        if not (url := Settings.from_environment().postgres_url):
            return "PILLARS_POSTGRES_URL is not set."
        return f"PostgreSQL {'now' if publish_to_postgres(url, release) else 'already'} has {release.name}."


def default_resources() -> dict[str, object]:
    return {
        "refresh": RefreshOptions(),
        "sources": Sources.configure_at_launch(),
        "warehouse": Warehouse(),
        "postgres": Postgres(),
    }
