"""Bringing one round up to date: download what is lacking, and parse what has not been parsed."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec

from pillars.base.errors import PillarsError
from pillars.base.settings import Settings
from pillars.pipelines.runtime.progress import progress
from pillars.pipelines.submissions.fetch.folder import Folder
from pillars.pipelines.submissions.fetch.git import Repository
from pillars.pipelines.submissions.fetch.upstream import Upstream
from pillars.pipelines.submissions.layout import lay_out
from pillars.pipelines.submissions.older_parse import salvage
from pillars.pipelines.submissions.parallel import parse_files
from pillars.pipelines.submissions.parsed_round import (
    SNAPSHOT,
    SNAPSHOT_FOLDER,
    File,
    ParsedRound,
    RoundFiles,
    parser_version,
    read_parsed,
    write_parsed,
)
from pillars.pipelines.submissions.parsers.facts import Facts, Unreadable
from pillars.pipelines.submissions.parsers.files import Kind
from pillars.pipelines.submissions.stored_rounds import StoredRounds

KnownFacts = dict[tuple[str, Kind], Facts]  # by blob id and kind


def _as_stored(repository: Repository, blobs: Collection[tuple[str, Kind]]) -> list[tuple[str, Kind]]:
    places = {blob_id: place for place, blob_id in enumerate(repository.stored_ids())} if blobs else {}
    return sorted(blobs, key=lambda blob: places.get(blob[0], 0))


def parse_round(listed: RoundFiles, known: KnownFacts) -> ParsedRound:
    kinds = lay_out(listed.blob_ids).kinds
    blob_of = {path: (listed.blob_ids[path], kind) for path, kind in kinds.items()}
    lacking = {path for path, (blob_id, _) in blob_of.items() if blob_id in listed.lacking}
    new = {blob: path for path, blob in blob_of.items() if blob not in known and path not in lacking}
    with progress(f"Parsing {listed.round}", len(new)) as advance:
        location = Path(listed.location or "")
        if listed.commit:
            new = {blob: new[blob] for blob in _as_stored(Repository(location), new)}
            facts = parse_files(Repository(location), list(new), advance)
        else:
            facts = parse_files(Folder(location), [(path, kinds[path]) for path in new.values()], advance)
    known = known | dict(zip(new, facts, strict=True))
    files = {
        path: File(blob_id, known[blob_of[path]] if path in kinds and path not in lacking else None)
        for path, blob_id in sorted(listed.blob_ids.items())
    }
    today = datetime.now(UTC).date()
    source = (listed.round, listed.origin, listed.version, listed.commit, listed.committed_on)
    return ParsedRound(*source, today, parser_version(), sorted(lacking), files)


@dataclass(frozen=True)
class RoundUpdate:
    settings: Settings
    stored: StoredRounds
    round: str

    @property
    def _cache(self) -> Path:
        return self.settings.home.cache / "rounds"

    @cached_property
    def _earlier(self) -> list[ParsedRound]:
        """Earlier parses whose facts today's parser would give again."""
        bundled = read_parsed(SNAPSHOT_FOLDER, self.round) if self.stored.uses_snapshot else None
        candidates = (self.stored.read(self.round), read_parsed(self._cache, self.round), bundled)
        return [
            parsed
            for parsed in candidates
            if parsed and parsed.parser_version == parser_version()
            if self.stored.uses_snapshot or parsed.origin != SNAPSHOT
        ]

    @cached_property
    def _known(self) -> KnownFacts:
        return {
            (parsed.files[path].blob_id, kind): facts
            for parsed in self._earlier
            for path, kind in lay_out(parsed.files).kinds.items()
            # A file that could not be read may only have been locked or changing, so it is tried again.
            if (facts := parsed.files[path].facts) is not None and not isinstance(facts, Unreadable)
        }

    def download(self, commit: str, asks_again: bool) -> RoundFiles:
        upstream = Upstream(self.settings, self.round)
        for parsed in self._earlier:
            # What a mirror has once refused is not asked for at every refresh.
            was_refused = parsed.origin == upstream.origin and not asks_again
            if parsed.commit == commit and (was_refused or not parsed.lacking):
                listed = parsed.round_files()
                if not self._unparsed(listed.blob_ids) - listed.lacking:
                    return msgspec.structs.replace(listed, origin=upstream.origin, version=commit)
        return upstream.download(commit, self._unparsed)

    def stored_round(self) -> ParsedRound | None:
        """After a change to the parser, it is parsed again as far as its files are at hand."""
        old = self.stored.read(self.round)
        if old is None or old.parser_version == parser_version():
            return old
        with suppress(PillarsError):
            files, facts, is_complete = salvage(old, Upstream(self.settings, self.round).git_dir)
            version = parser_version() if is_complete else old.parser_version
            return msgspec.structs.replace(
                parse_round(files, facts), parser_version=version, retrieved_on=old.retrieved_on
            )
        return old

    def _unparsed(self, blob_ids: dict[str, str]) -> set[str]:
        kinds = lay_out(blob_ids).kinds
        return {blob_ids[path] for path, kind in kinds.items() if (blob_ids[path], kind) not in self._known}

    def parse(self, listed: RoundFiles) -> ParsedRound:
        parsed = parse_round(listed, self._known)
        last = self.stored.states.get(self.round)
        if last and last.retrieved_on and (last.origin, last.version) == (parsed.origin, parsed.version):
            parsed.retrieved_on = last.retrieved_on
        # Kept apart from the release, so that a refresh that fails later need not parse again.
        write_parsed(self._cache, parsed)
        return parsed
