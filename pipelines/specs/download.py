"""Brings the sheets into the cache, from their vendors or a mirror."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pillars.base.errors import PillarsError
from pillars.base.home import Home, write_atomically
from pillars.base.settings import Settings
from pillars.base.source_state import SourceState
from pillars.pipelines.runtime.findings import Finding
from pillars.pipelines.runtime.http import Client, HttpError, Limits, public_url
from pillars.pipelines.specs.figures import Unreadable
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import CachedSheet, Download, bundled, digest

LIMITS = Limits(max_bytes=50_000_000)
_MAX_REQUESTS = 5  # NVIDIA's pages frame a viewer, which links to the file


class _Fetched(NamedTuple):
    content: bytes
    origin: str
    address_hash: str = ""
    conditions: dict[str, str] | None = None


class _NotOffered(Exception):
    """The source answered, but not with the sheet. Trying again would not help, so it is no failure."""


def update_sheets(settings: Settings, online: bool) -> list[SourceState]:
    """One state per sheet. A sheet that fails keeps its last good version, and its state has the error."""
    cache = [CachedSheet(settings.home, name) for name in sheets()]
    mirror = settings.sheets_mirror
    if mirror and not mirror.lower().startswith(("http://", "https://")):
        folder = Path(mirror.removeprefix("file://")).expanduser()
        return [_update(cached, folder) for cached in cache]
    if not online:
        return [_state(cached) for cached in cache]

    def update(cached: CachedSheet) -> SourceState:
        url = _on_mirror(mirror, cached.name) if mirror else sheets()[cached.name].url
        if url:
            return _update(cached, (client, url))
        if (last := cached.download()).notice:  # it was about a mirror that is no longer set
            cached.save(replace(last, notice=None))
        return _state(cached)

    with Client(LIMITS) as client, ThreadPoolExecutor(len(cache)) as pool:
        return list(pool.map(update, cache))


def notices(home: Home) -> list[Finding]:
    """What the last attempts found in place of sheets."""
    return [notice for name in sheets() if (notice := CachedSheet(home, name).download().notice)]


def _on_mirror(mirror: str, name: str) -> str:
    base, mark, query = mirror.partition("?")
    return f"{base.rstrip('/')}/{name}{mark}{query}"


def _update(cached: CachedSheet, source: Path | tuple[Client, str]) -> SourceState:
    def note(kind: str, problem: object) -> None:
        notice = Finding(cached.name, cached.name, kind, f"{problem}. The last good figures stay.")
        cached.save(replace(cached.download(), notice=notice))

    try:
        try:
            _keep(cached, _copy(cached, source) if isinstance(source, Path) else _fetch(cached, *source))
        except _NotOffered as problem:
            note("sheet_not_offered", problem)
        except Unreadable as problem:
            note("sheet_damaged", message := f"The new copy of {cached.name} was not used, because {problem}")
            return _state(cached, message)
    except (PillarsError, OSError) as error:
        return _state(cached, str(error))
    return _state(cached)


def _copy(cached: CachedSheet, folder: Path) -> _Fetched:
    from pillars.pipelines.specs.viewer import is_web_page

    if not folder.is_dir():
        raise PillarsError(f"PILLARS_SHEETS_MIRROR is {public_url(str(folder))}: no folder or http(s) address")
    if not (path := folder / cached.name).is_file():
        raise _NotOffered(f"The mirror folder has no {cached.name}")
    if path.stat().st_size > LIMITS.max_bytes:
        raise PillarsError(f"{path} is larger than the limit of {LIMITS.max_bytes / 1e6:g} MB")
    if is_web_page(content := path.read_bytes()):
        raise _NotOffered(f"The mirror folder's {cached.name} is a web page, not the sheet")
    return _Fetched(content, "local")


def _fetch(cached: CachedSheet, client: Client, url: str) -> _Fetched:
    from pillars.pipelines.specs.viewer import document_links, is_web_page

    last, suffix = cached.download(), cached.path.suffix
    held = cached.content(last.sha256)
    waiting, tried = [url], set[str]()
    failure: HttpError | None = None
    while waiting and len(tried) < _MAX_REQUESTS:
        tried.add(address := waiting.pop(0))
        address_hash = digest(address.encode())
        is_conditional = held is not None and address_hash == last.address_hash
        try:
            reply = client.get(address, last.conditions if is_conditional else None)
        except HttpError as error:
            # A frame may be an advertisement, but the file's own failure ends the search.
            if suffix in address.lower():
                raise
            failure = failure or error
            continue
        if reply.status == 304 and held and is_conditional:
            return _Fetched(held, last.origin, address_hash, last.conditions)
        if not is_web_page(reply.content):
            validators = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
            conditions = {ask: reply.headers[told] for ask, told in validators.items() if told in reply.headers}
            return _Fetched(reply.content, public_url(url), address_hash, conditions)
        links = document_links(reply.content, reply.url, suffix)
        waiting = [link for link in (*links, *waiting) if link not in tried]
    raise failure or _NotOffered(
        f"{public_url(url)} answers with a web page that has no link to a {suffix[1:].upper()}"
    )


def _keep(cached: CachedSheet, fetched: _Fetched) -> None:
    sha256, last = digest(fetched.content), cached.download()
    if sha256 not in (last.sha256, bundled()[cached.name].sha256):
        from pillars.pipelines.specs.reader import require_whole

        require_whole(fetched.content, sheets()[cached.name])
    if cached.content(sha256) is None:
        write_atomically(cached.path, fetched.content)
    retrieved_on = last.retrieved_on if sha256 == last.sha256 else date.today()
    cached.save(Download(sha256, fetched.origin, retrieved_on, fetched.address_hash, fetched.conditions or {}))


def _state(cached: CachedSheet, error: str | None = None) -> SourceState:
    sha256, retrieved_on = cached.version_in_use()
    download = cached.download()
    origin, notice = download.origin or "local", download.notice.message if download.notice else None
    if sha256 == (known := bundled()[cached.name]).sha256:
        origin, retrieved_on = "snapshot", known.retrieved_on
    return SourceState(cached.name, "sheet", origin, sha256, retrieved_on, error, notice)
