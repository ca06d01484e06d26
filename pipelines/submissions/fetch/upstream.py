"""Downloading a round with git: a bare, shallow, blob-less fetch, then only the blobs that are wanted."""

import base64
import re
import shutil
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pillars.base.settings import Settings
from pillars.pipelines.runtime.http import public_url
from pillars.pipelines.runtime.progress import progress
from pillars.pipelines.submissions.fetch.git import GitError, Repository, run_git
from pillars.pipelines.submissions.fetch.github import TOKEN_ADVICE, token_for
from pillars.pipelines.submissions.layout import is_wanted
from pillars.pipelines.submissions.parsed_round import RoundFiles

T = TypeVar("T")

RETRY_WAITS_SECONDS = (1.0, 3.0)
_HEAD_TIMEOUT_SECONDS = 8
_FETCH_TIMEOUT_SECONDS = 3600
_THROTTLED = re.compile(
    r"error: (?:401|403|429)|HTTP (?:401|403|429)|could not read Username|Authentication|rate.?limit", re.I
)
_HOPELESS = re.compile(
    r"resolve|Failed to connect|Couldn't connect|no answer within|not found|does not appear|not our ref|unadvertised"
    r"|not installed|No space|certificate"
)
_NOT_UPSTREAM = re.compile(r"not our ref ([0-9a-f]{40,64})")


@dataclass(frozen=True)
class Upstream:
    settings: Settings
    round: str

    @property
    def _url(self) -> str:
        return f"{self.settings.upstream}/training_results_{self.round}.git"

    @property
    def origin(self) -> str:
        return public_url(self._url)

    @property
    def git_dir(self) -> Path:
        return self.settings.home.cache / "git" / f"{self.round}.git"

    def head(self) -> str:
        """The commit of the default branch, at the cost of one exchange."""
        nowhere = Path("/dev/null")
        answer = self._retrying(lambda: self._ask(nowhere, _HEAD_TIMEOUT_SECONDS, "ls-remote", "upstream", "HEAD"))
        if not answer:
            raise GitError(f"{self.origin} has no commits")
        return answer.split()[0].decode()

    def download(self, commit: str, wanted: Callable[[dict[str, str]], Collection[str]]) -> RoundFiles:
        """List the round and fetch the blob ids that `wanted` picks. What an interrupted download fetched is kept."""
        if not self._is_sound():
            self.discard()
            self.git_dir.parent.mkdir(parents=True, exist_ok=True)
            run_git(self.git_dir, "init", "--quiet", "--bare", "--template=", "--object-format=sha1")
        for stale in self.git_dir.rglob("*.lock"):
            stale.unlink()
        self._keep_what_arrived()
        repository = Repository(self.git_dir)
        if not repository.present([commit]):
            self._retrying(lambda: self._fetch("--depth=1", "upstream", "+HEAD:refs/heads/upstream"))
            commit = "refs/heads/upstream"  # it may have moved on since it was asked for
        commit, committed_on = repository.commit(commit)
        blob_ids = repository.files(commit, is_wanted)
        needed = set(wanted(blob_ids))
        absent = needed - repository.present(needed)
        with progress(f"Downloading {self.round}", count := len(absent)) as advance:
            self._retrying(lambda: self._fetch_blobs(absent))
            advance(count)
        lacking = needed - repository.present(needed)
        return RoundFiles(self.round, self.origin, commit, blob_ids, lacking, commit, committed_on, str(self.git_dir))

    def discard(self) -> None:
        shutil.rmtree(self.git_dir, ignore_errors=True)

    def _is_sound(self) -> bool:
        try:
            run_git(self.git_dir, "ls-tree", "-r", "--name-only", "refs/heads/upstream")
            run_git(self.git_dir, "fsck", "--no-dangling")
        except GitError:
            return False
        return True

    def _keep_what_arrived(self) -> None:
        """An interrupted fetch leaves the start of its pack, and each whole object in that is sound."""
        for cut_pack in self.git_dir.glob("objects/pack/tmp_*"):
            with suppress(GitError):  # git stores the objects one by one, and fails at the cut
                run_git(self.git_dir, "unpack-objects", "-q", feed=cut_pack.read_bytes())
            cut_pack.unlink()

    def _fetch_blobs(self, absent: set[str]) -> None:
        """In one request, so that the server sends its deltas as they are. `absent` shrinks to what is left."""
        while absent:
            try:
                self._fetch("--stdin", "upstream", feed="\n".join(sorted(absent)).encode())
                return
            except GitError as error:
                # A mirror may lack a blob, and then refuses the whole request.
                if refused := absent.intersection(_NOT_UPSTREAM.findall(str(error))):
                    absent -= refused
                else:
                    self._keep_what_arrived()
                    absent -= Repository(self.git_dir).present(absent)
                    raise

    def _fetch(self, *arguments: str, feed: bytes = b"") -> None:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no")
        self._ask(self.git_dir, _FETCH_TIMEOUT_SECONDS, "fetch", *options, "--filter=blob:none", *arguments, feed=feed)

    def _ask(self, git_dir: Path, timeout: float, *arguments: str, feed: bytes = b"") -> bytes:
        return run_git(git_dir, *arguments, feed=feed, environment=self._environment(), timeout=timeout)

    def _retrying(self, request: Callable[[], T]) -> T:
        waits = list(RETRY_WAITS_SECONDS)
        while True:
            try:
                return request()
            except GitError as error:
                problem = str(error).replace(self._url, self.origin)
                if not waits or _HOPELESS.search(problem):
                    advice = f" {TOKEN_ADVICE}" if _THROTTLED.search(problem) else ""
                    raise GitError(f"{self.origin}: {problem}{advice}") from None
                time.sleep(waits.pop(0))

    def _environment(self) -> dict[str, str]:
        """Configuration goes by the environment, so that neither address nor token is stored or in the arguments."""
        config = {
            "remote.upstream.url": self._url,
            "credential.helper": "",
            "protocol.version": "2",
            "fetch.negotiationAlgorithm": "noop",
            "fetch.unpackLimit": "1",
            "http.lowSpeedLimit": "100",
            "http.lowSpeedTime": "60",
        }
        if token := token_for(self._url, self.settings):
            secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # After a redirect git would send the header on to the new host.
            config |= {"http.extraHeader": f"Authorization: Basic {secret}", "http.followRedirects": "false"}
        environment = {"GIT_CONFIG_COUNT": str(len(config)), "GIT_NO_LAZY_FETCH": "1"}
        for index, (key, value) in enumerate(config.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return environment
