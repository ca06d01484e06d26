"""The rounds that are already stored: those of the last release or, at first, the bundled snapshot."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from pillars.base.catalog.rules import round_order
from pillars.base.home import Home
from pillars.base.manifest import last_release
from pillars.base.source_state import SourceState
from pillars.pipelines.submissions.parsed_round import SNAPSHOT, SNAPSHOT_FOLDER, ParsedRound, read_parsed

SNAPSHOT_INDEX = "index.json"


def state_of(parsed: ParsedRound) -> SourceState:
    return SourceState(parsed.round, "round", parsed.origin, parsed.version, parsed.retrieved_on)


@dataclass(frozen=True)
class StoredRounds:
    home: Home
    uses_snapshot: bool

    @cached_property
    def _release(self) -> tuple[Path, dict[str, SourceState]] | None:
        if (manifest := last_release(self.home)) is None:
            return None
        states = {state.source: state for state in manifest.sources if state.kind == "round" and state.version}
        return self.home.releases / manifest.release / "inputs", states

    @cached_property
    def states(self) -> dict[str, SourceState]:
        published = self._release[1] if self._release else {}
        began_with_snapshot = not self._release or any(state.origin == SNAPSHOT for state in published.values())
        if not (self.uses_snapshot and began_with_snapshot):
            return published
        # A newer Pillars may bring a newer snapshot.
        bundled = msgspec.json.decode((SNAPSHOT_FOLDER / SNAPSHOT_INDEX).read_bytes(), type=list[SourceState])
        # An earlier round that the release lacks was dropped on purpose.
        newest = max(map(round_order, published), default=0)
        renewed = {
            state.source: msgspec.structs.replace(state, error=old.error if old else None)
            for state in bundled
            if ((old := published.get(state.source)) and old.origin == SNAPSHOT) or round_order(state.source) > newest
        }
        return published | renewed

    def read(self, round_name: str) -> ParsedRound | None:
        if (state := self.states.get(round_name)) is None:
            return None
        bundled = read_parsed(SNAPSHOT_FOLDER, round_name) if state.origin == SNAPSHOT else None
        return bundled or (read_parsed(self._release[0], round_name) if self._release else None)
