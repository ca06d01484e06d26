"""Reading a git repository in place: no work tree, no lazy downloads and no writes."""

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import IO

from pillars.base.errors import PillarsError

CHUNK_BYTES = 1 << 19
_FILE_MODES = (b"100", b"120")  # files and links; a link's content is its target's name
_NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Set by git for its hooks; they would redirect every command to the caller's repository.
_CALLERS_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


class GitError(PillarsError):
    pass


def git_environment(extra: Mapping[str, str]) -> dict[str, str]:
    withheld = (*_CALLERS_REPOSITORY, "GITHUB_TOKEN", "GIT_TRACE", "GIT_CURL_VERBOSE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(withheld)}
    return inherited | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS": "",
        "LC_ALL": "C",
        **extra,
    }


def run_git(
    git_dir: Path,
    *arguments: str,
    feed: bytes = b"",
    environment: Mapping[str, str] = _NO_NETWORK,
    timeout: float | None = None,
) -> bytes:
    command = ["git", f"--git-dir={git_dir}", *arguments]
    try:
        done = subprocess.run(
            command,
            input=feed,
            capture_output=True,
            env=git_environment(environment),
            timeout=timeout,
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"no answer within {timeout:g} s") from None
    if done.returncode:
        raise GitError(" ".join(done.stderr.decode(errors="replace").split())[-400:] or f"git {arguments[0]} failed")
    return done.stdout


def git_dir_of(folder: Path) -> Path | None:
    if (folder / ".git").exists():
        return folder / ".git"
    return folder if (folder / "HEAD").is_file() and (folder / "objects").is_dir() else None


@dataclass(frozen=True)
class Repository:
    git_dir: Path

    def commit(self, revision: str = "HEAD") -> tuple[str, date]:
        """The full id and the date of a commit."""
        answer = run_git(self.git_dir, "log", "-1", "--no-show-signature", "--format=%H %cs", revision, "--")
        commit, day = answer.decode().split()
        return commit, date.fromisoformat(day)

    def files(self, commit: str, wanted: Callable[[str], bool]) -> dict[str, str]:
        """The blob id of each wanted path."""
        files = {}
        for entry in run_git(self.git_dir, "ls-tree", "-rz", commit).split(b"\0"):
            details, _, raw_path = entry.partition(b"\t")
            if details.startswith(_FILE_MODES) and wanted(path := raw_path.decode(errors="backslashreplace")):
                files[path] = details.split()[2].decode()
        return files

    def stored_ids(self) -> list[str]:
        """Every object's id, as they are stored. Read in this order, a delta's base is still in git's cache."""
        listing = run_git(self.git_dir, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        return listing.decode().split()

    def present(self, blob_ids: Iterable[str]) -> set[str]:
        # Asking for a blob that a partial clone lacks is an error or a download, so list what is there.
        return set(blob_ids).intersection(self.stored_ids())

    def read(self, blob_ids: Iterable[str]) -> Iterator[Iterator[bytes]]:
        """Each blob's content in chunks, to be used before the next is asked for."""
        command = ["git", f"--git-dir={self.git_dir}", "cat-file", "--batch"]
        pipe, environment = subprocess.PIPE, git_environment(_NO_NETWORK)
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as git:
            assert git.stdin and git.stdout
            for blob_id in blob_ids:
                git.stdin.write(f"{blob_id}\n".encode())
                git.stdin.flush()
                header = git.stdout.readline().split()
                if header[1:2] != [b"blob"]:
                    raise GitError(f"{self.git_dir} is damaged: blob {blob_id} cannot be read")
                chunks = self._chunks(git.stdout, int(header[2]))
                yield chunks
                for _ in chunks:
                    pass
                git.stdout.read(1)

    def _chunks(self, stream: IO[bytes], size: int) -> Iterator[bytes]:
        while size:
            if not (chunk := stream.read(min(size, CHUNK_BYTES))):
                raise GitError(f"{self.git_dir} is damaged: a blob ends early")
            size -= len(chunk)
            yield chunk
