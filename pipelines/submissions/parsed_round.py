"""A parsed round: the form in which the cache, each release and the bundled snapshot hold it."""

import gzip
import zlib
from datetime import date
from pathlib import Path

import msgspec

from pillars.base.home import write_atomically
from pillars.base.versions import code_version
from pillars.pipelines.submissions.parsers.facts import Facts

SNAPSHOT = "snapshot"
LOCAL = "local"
SNAPSHOT_FOLDER = Path(__file__).with_name("snapshot")
SUFFIX = ".json.gz"
# Apart from the rounds, so that a change to the parser that leaves their facts alone rewrites none of them.
SNAPSHOT_PARSERS = "parser_versions.json"


def parser_version() -> str:
    return code_version("pipelines/submissions/parsers")


def snapshot_parser_versions() -> dict[str, str]:
    """By round, the parser that made the snapshot's facts."""
    return msgspec.json.decode((SNAPSHOT_FOLDER / SNAPSHOT_PARSERS).read_bytes(), type=dict[str, str])


class RoundFiles(msgspec.Struct):
    """A round as its source has it now."""

    round: str
    origin: str
    version: str
    blob_ids: dict[str, str]  # by path
    lacking: set[str] = set()  # blob ids whose content the source does not have
    commit: str | None = None
    committed_on: date | None = None
    location: str | None = None  # the git directory or plain folder to read; never stored in a release


class File(msgspec.Struct, array_like=True):
    blob_id: str
    facts: Facts | None = None  # None for a stray, and where the content was lacking


class ParsedRound(msgspec.Struct):
    round: str
    origin: str
    version: str
    commit: str | None
    committed_on: date | None
    retrieved_on: date
    parser_version: str
    lacking: list[str]  # paths
    files: dict[str, File]

    def round_files(self) -> RoundFiles:
        blob_ids = {path: file.blob_id for path, file in self.files.items()}
        lacking = {blob_ids[path] for path in self.lacking}
        return RoundFiles(self.round, self.origin, self.version, blob_ids, lacking, self.commit, self.committed_on)

    def facts_by_path(self) -> dict[str, Facts]:
        return {path: file.facts for path, file in self.files.items() if file.facts is not None}


def parsed_path(folder: Path, round_name: str) -> Path:
    return folder / f"{round_name}{SUFFIX}"


def rounds_in(folder: Path) -> list[str]:
    return [path.name.removesuffix(SUFFIX) for path in folder.glob(f"v*{SUFFIX}")]


def write_parsed(folder: Path, record: ParsedRound, compression: int = 1) -> None:
    content = gzip.compress(msgspec.json.encode(record), compression, mtime=0)
    write_atomically(parsed_path(folder, record.round), content)


def read_parsed(folder: Path, round_name: str) -> ParsedRound | None:
    """None where it is absent or damaged, which gzip's checksum shows."""
    try:
        content = gzip.decompress(parsed_path(folder, round_name).read_bytes())
        record = msgspec.json.decode(content, type=ParsedRound)
    except (OSError, EOFError, zlib.error, ValueError):
        return None
    if folder == SNAPSHOT_FOLDER:
        record.parser_version = snapshot_parser_versions().get(round_name, "")
    return record
