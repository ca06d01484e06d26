"""The inputs of the coming release, as the download and parse steps left them in the build."""

from pillars.base.source_state import SourceState
from pillars.pipelines.runtime.build import Build
from pillars.pipelines.submissions.fetch.versions import RoundVersions, failures


def source_states(build: Build) -> list[SourceState]:
    others = (build.read_json(name, list[SourceState]) for name in ("vendor_sheets", "user_files"))
    return [*build.read_json("parsed_rounds", RoundVersions).all_states(), *(s for states in others for s in states)]


def source_failures(build: Build) -> list[str]:
    return failures(build.read_json("parsed_rounds", RoundVersions), source_states(build))
