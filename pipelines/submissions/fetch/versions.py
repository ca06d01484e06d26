"""Asking each source what it has now, cheaply, before anything is downloaded or built."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from pillars.base.catalog.rules import round_order, rounds
from pillars.base.errors import PillarsError, UsageError, unknown_name
from pillars.base.home import Home
from pillars.base.settings import Settings
from pillars.base.source_state import SourceState
from pillars.pipelines.runtime.http import public_url
from pillars.pipelines.runtime.request import Request
from pillars.pipelines.submissions.fetch.github import discover_rounds
from pillars.pipelines.submissions.fetch.last_listing import Listing, record_listing
from pillars.pipelines.submissions.fetch.local import list_round, round_folders
from pillars.pipelines.submissions.fetch.upstream import Upstream
from pillars.pipelines.submissions.layout import is_submitted
from pillars.pipelines.submissions.parsed_round import LOCAL, SNAPSHOT, RoundFiles
from pillars.pipelines.submissions.stored_rounds import StoredRounds


class RoundVersions(msgspec.Struct):
    states: dict[str, SourceState] = {}  # every round of the coming release, oldest first
    asked: set[str] = set()  # the rounds whose source was asked; the others stay as they are stored
    files: dict[str, RoundFiles] = {}  # of the rounds that are to be parsed
    discovery: SourceState | None = None
    uses_snapshot: bool = True
    checksums: dict[str, int] = {}  # of each round's facts, once they are parsed

    def all_states(self) -> list[SourceState]:
        return [*self.states.values(), *filter(None, [self.discovery])]


def stale(round_name: str, origin: str, stored: StoredRounds, error: Exception | str) -> SourceState:
    """The last good version, if there is one, marked with what went wrong."""
    last_good = stored.states.get(round_name) or SourceState(round_name, "round", origin, None, None)
    return msgspec.structs.replace(last_good, error=str(error))


def ask_versions(settings: Settings, request: Request) -> RoundVersions:
    stored = StoredRounds(settings.home, uses_snapshot=request.source is None)
    if request.source is not None:
        found = _ask_folder(Path(request.source), settings.home, request, stored)
    elif request.is_online:
        found = _ask_upstream(settings, request, stored)
    else:
        found = RoundVersions(dict(stored.states))
        _require_rounds(request, found.states)
    if request.rounds:
        found.states = stored.states | found.states
    found.states = {name: found.states[name] for name in sorted(found.states, key=round_order)}
    return found


def _require_rounds(request: Request, available: dict[str, Path] | dict[str, SourceState]) -> None:
    for name in request.rounds:
        if name not in available:
            raise unknown_name("round", name, available)


def _ask_folder(source: Path, home: Home, request: Request, stored: StoredRounds) -> RoundVersions:
    folders = round_folders(source)
    _require_rounds(request, folders)
    found = RoundVersions(asked=set(request.rounds or folders), uses_snapshot=False)

    def ask(name: str) -> None:
        try:
            files = list_round(name, folders[name], home.cache / "stamps")
            if not any(map(is_submitted, files.blob_ids)):
                raise PillarsError("it has no results or systems folder")
        except (PillarsError, OSError) as error:
            found.states[name] = stale(name, LOCAL, stored, f"{folders[name]} cannot be read: {error}")
        else:
            found.files[name] = files
            found.states[name] = SourceState(name, "round", LOCAL, files.version, None)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(ask, found.asked))
    return found


def _ask_upstream(settings: Settings, request: Request, stored: StoredRounds) -> RoundVersions:
    found = RoundVersions()
    listed: set[str] | None = None
    if not request.rounds:
        found.discovery = SourceState("list of rounds", "discovery", public_url(settings.github_api), None, None)
        try:
            listed = discover_rounds(settings)
        except PillarsError as error:
            found.discovery = msgspec.structs.replace(found.discovery, error=str(error))
        else:
            today = datetime.now(UTC).date()
            found.discovery = msgspec.structs.replace(found.discovery, retrieved_on=today)
            record_listing(settings.home, Listing(today, listed))
    found.asked = set(request.rounds) or {*stored.states, *(rounds() if listed is None else listed)}

    def ask(name: str) -> None:
        upstream = Upstream(settings, name)
        try:
            found.states[name] = SourceState(name, "round", upstream.origin, upstream.head(), None)
        except PillarsError as error:
            if name in request.rounds and name not in {*stored.states, *rounds()}:
                raise UsageError(f"{unknown_name('round', name, {*stored.states, *rounds()})} ({error})") from None
            if listed is None or name in listed:
                found.states[name] = stale(name, upstream.origin, stored, error)
                return
            found.asked.discard(name)
            if stored.states[name].origin == SNAPSHOT:
                found.states[name] = msgspec.structs.replace(stored.states[name], error=None)
            elif not request.allow_shrink:
                found.asked.add(name)
                problem = f"{name} is gone from upstream. Its last data is kept; --allow-shrink drops it."
                found.states[name] = stale(name, upstream.origin, stored, problem)

    with ThreadPoolExecutor(max(len(found.asked), 1)) as pool:
        list(pool.map(ask, list(found.asked)))
    return found


def failures(found: RoundVersions, states: Iterable[SourceState]) -> list[str]:
    """What went wrong with the sources that this refresh asked. A round left alone may be stale from before."""
    return [
        f"{state.source}: {state.error}"
        for state in states
        if state.error and (state.kind != "round" or state.source in found.asked)
    ]
