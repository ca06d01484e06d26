"""HTTP downloads with redirects, bounded retries and a size limit."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from pillars.base.errors import PillarsError

if TYPE_CHECKING:
    import httpx

_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}


class HttpError(PillarsError):
    """A request failed for good. Its message holds no credentials."""

    def __init__(self, url: str, problem: str, status: int | None = None) -> None:
        super().__init__(f"{public_url(url)} {problem}")
        self.status = status


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 50_000_000
    attempts: int = 3
    redirects: int = 10
    connect_seconds: float = 4
    silence_seconds: float = 20
    transfer_seconds: float = 300
    backoff_seconds: float = 0.5  # doubled for each further attempt
    longest_wait_seconds: float = 15  # a server that asks for more is left until the next refresh


@dataclass(frozen=True)
class Reply:
    url: str  # after redirects; pass it through public_url before storing or showing it
    status: int
    headers: Mapping[str, str]  # case-insensitive
    content: bytes
    next_page: str | None  # from the Link header


def public_url(url: str) -> str:
    """Without user, password and query, which is where signed links carry their secret."""
    return re.split(r"[?#]", re.sub(r"(?<=://)[^/]*@", "", url, count=1))[0]


class Client:
    """Use it in a `with` block. Threads may share it."""

    def __init__(self, limits: Limits | None = None) -> None:
        import httpx

        self._limits = limits or Limits()
        self._client = httpx.Client(
            timeout=httpx.Timeout(self._limits.silence_seconds, connect=self._limits.connect_seconds),
            headers={"User-Agent": "pillars-warehouse"},
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self._client.close()

    def get(self, url: str, headers: Mapping[str, str] | None = None) -> Reply:
        """A 2xx or 304 reply; anything else raises HttpError."""
        import httpx

        for attempt in range(self._limits.attempts):
            wait = self._limits.backoff_seconds * 2**attempt
            try:
                reply = self._follow(url, headers)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                # Not retried, so that a machine without a network knows within seconds.
                raise HttpError(url, f"cannot be reached ({error or 'timed out'})") from None
            except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError):
                # httpx would quote the address or the header, either of which may hold a secret.
                raise HttpError(url, "cannot be requested: an address or header is malformed") from None
            except httpx.HTTPError as error:
                failure = HttpError(url, f"broke off its answer ({type(error).__name__})")
            else:
                if reply.status < 300 or reply.status == 304:
                    return reply
                problem = f"answered {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".strip()
                failure = HttpError(url, problem, reply.status)
                asked = _requested_wait(reply.headers)
                if reply.status not in _PASSING_STATUSES and (reply.status != 403 or asked is None):
                    raise failure
                wait = max(wait, asked or 0)
                if wait > self._limits.longest_wait_seconds:
                    raise HttpError(url, f"{problem} and asks for a long wait; try later", reply.status)
            if attempt + 1 < self._limits.attempts:
                time.sleep(wait)
        raise failure

    def _follow(self, url: str, headers: Mapping[str, str] | None) -> Reply:
        deadline = time.monotonic() + self._limits.transfer_seconds
        request = self._client.build_request("GET", url, headers=headers)
        # Followed here because httpx would read each redirect's body without a limit.
        # Its next_request leaves Authorization behind when the origin changes.
        for _ in range(self._limits.redirects + 1):
            response = self._client.send(request, stream=True)
            try:
                if response.next_request is None:
                    content = self._body(url, response, deadline) if response.is_success else b""
                    next_page = response.links.get("next", {}).get("url")
                    return Reply(str(response.url), response.status_code, response.headers, content, next_page)
                request = response.next_request
            finally:
                response.close()
        raise HttpError(url, f"redirects more than {self._limits.redirects} times")

    def _body(self, url: str, response: "httpx.Response", deadline: float) -> bytes:
        announced = int(response.headers.get("content-length", 0))
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if max(announced, len(body)) > self._limits.max_bytes:
                raise HttpError(url, f"is larger than the limit of {self._limits.max_bytes / 1e6:g} MB")
            if time.monotonic() > deadline:
                raise HttpError(url, f"took longer than {self._limits.transfer_seconds:g} s")
        return bytes(body)


def _requested_wait(headers: Mapping[str, str]) -> float | None:
    """Seconds until the server wants the next request, where it says."""
    try:
        if after := headers.get("retry-after"):
            return int(after) if after.isdigit() else parsedate_to_datetime(after).timestamp() - time.time()
        if headers.get("x-ratelimit-remaining") == "0":
            return int(headers.get("x-ratelimit-reset", "")) - time.time()
    except (ValueError, OverflowError):
        return 0
    return None
