"""Downloading and parsing every round. One that fails keeps its last good data, and its state says why."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pillars.base.errors import PillarsError
from pillars.base.manifest import checksum
from pillars.base.settings import Settings
from pillars.base.source_state import SourceState
from pillars.pipelines.runtime.request import Request
from pillars.pipelines.submissions.fetch.versions import RoundVersions, stale
from pillars.pipelines.submissions.parsed_round import (
    ParsedRound,
    parsed_path,
    parser_version,
    read_parsed,
    write_parsed,
)
from pillars.pipelines.submissions.round_update import RoundUpdate
from pillars.pipelines.submissions.stored_rounds import StoredRounds, state_of

_OLD_PARSER = (
    "An earlier Pillars parsed it, so it may lack precisions, phases and curves, and any configs may be those of the "
    "bundled snapshot. Refresh it from its source."
)


def download_rounds(settings: Settings, request: Request, found: RoundVersions) -> RoundVersions:
    """With the files of each round that upstream has. Only those that have not been parsed before are downloaded."""
    stored = StoredRounds(settings.home, found.uses_snapshot)
    states, files = dict(found.states), dict(found.files)
    for name, state in found.states.items():
        if request.is_online and name in found.asked and state.version and not state.error:
            try:
                files[name] = RoundUpdate(settings, stored, name).download(state.version, request.force)
            except PillarsError as error:
                states[name] = stale(name, state.origin, stored, error)
    return msgspec.structs.replace(found, states=states, files=files)


def parse_rounds(settings: Settings, found: RoundVersions, folder: Path) -> RoundVersions:
    """Fill the folder with each round as it was just parsed or, failing that, as it is stored."""
    shutil.rmtree(folder, ignore_errors=True)
    stored, states, checksums = StoredRounds(settings.home, found.uses_snapshot), {}, {}
    for name, state in found.states.items():
        update, error = RoundUpdate(settings, stored, name), state.error
        try:
            parsed = update.parse(found.files[name]) if name in found.files else None
        except PillarsError as failure:
            parsed, error = None, str(failure)
        if parsed := parsed or update.stored_round():
            write_parsed(folder, parsed)
            checksums[name] = checksum(parsed_path(folder, name))
        elif name in stored.states:
            raise PillarsError(f"The stored copy of {name} is damaged. Refresh it from upstream or with --source.")
        states[name] = _state(parsed) if parsed and not error else stale(name, state.origin, stored, error or "unread")
    if not checksums:
        errors = (state.error for state in (*states.values(), found.discovery) if state and state.error)
        raise PillarsError(" ".join(["No round could be read.", *errors]))
    return msgspec.structs.replace(found, states=states, files={}, checksums=checksums)


@dataclass(frozen=True)
class _StoredIn(Sequence[ParsedRound]):
    folder: Path
    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, position: int) -> ParsedRound:  # type: ignore[override]  # it takes no slices
        if (parsed := read_parsed(self.folder, name := self.names[position])) is None:
            raise PillarsError(f"{parsed_path(self.folder, name)} is damaged. Refresh again.")
        return parsed


def parsed_rounds(found: RoundVersions, folder: Path) -> Sequence[ParsedRound]:
    """As `parse_rounds` left them. Each is read only when it is used, by the process that uses it."""
    return _StoredIn(folder, [name for name in found.states if name in found.checksums])


def _state(parsed: ParsedRound) -> SourceState:
    notice = None if parsed.parser_version == parser_version() else _OLD_PARSER
    return msgspec.structs.replace(state_of(parsed), notice=notice)
