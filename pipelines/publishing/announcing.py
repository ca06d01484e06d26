"""Posting the summary of each new round, once."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pillars.base.catalog.rules import round_order
from pillars.base.home import Home, write_atomically
from pillars.base.manifest import read_manifest, why_unanswerable
from pillars.base.settings import Settings
from pillars.pipelines.publishing.webhook import post_summary


class _Announced(msgspec.Struct):
    after: int  # the order of the newest round that the home began with; older ones that are loaded later are no news
    rounds: list[str]


def announce_new_rounds(settings: Settings) -> list[str]:
    """The rounds that were posted. One whose message does not get through is left for the next refresh."""
    home, posted = settings.home, []
    release = home.current_release()
    if why_unanswerable(release):
        return []
    announced = _stored(home) or _begin(home, release)
    for name in _rounds_of(release):
        if round_order(name) <= announced.after or name in announced.rounds:
            continue
        if settings.webhook_url:
            if not _post(settings.webhook_url, release, name):
                break
            posted.append(name)
        announced.rounds.append(name)
        _store(home, announced)
    return posted


def _rounds_of(release: Path) -> list[str]:
    """Oldest first. A round that was never read has no version."""
    sources = manifest.sources if (manifest := read_manifest(release)) else []
    return sorted((state.source for state in sources if state.kind == "round" and state.version), key=round_order)


def _stored(home: Home) -> _Announced | None:
    with suppress(FileNotFoundError, ValueError):
        return msgspec.json.decode(home.announced_rounds.read_bytes(), type=_Announced)
    return None


def _begin(home: Home, release: Path) -> _Announced:
    """From the release before this one. In a home's first release, nothing is news."""
    manifest = read_manifest(release)
    earlier = _rounds_of(home.releases / manifest.previous) if manifest and manifest.previous else []
    announced = _Announced(max(map(round_order, earlier or _rounds_of(release)), default=0), [])
    _store(home, announced)
    return announced


def _store(home: Home, announced: _Announced) -> None:
    write_atomically(home.announced_rounds, msgspec.json.encode(announced))


def _post(url: str, release: Path, round_name: str) -> bool:
    from pillars.base.database import attach_release
    from pillars.questions.digest.writing import digest_of

    with attach_release(release) as connection:
        digest = digest_of(connection, round_name)
    return post_summary(url, round_name, [paragraph.text for paragraph in digest.lead], digest.notice)
