"""What each asset of the build was made from. It spares work that is done, and keeps stale tables from a release."""

from collections.abc import Iterable

import msgspec

from pillars.base.versions import EVERYTHING, code_version
from pillars.pipelines.runtime.build import Build


class Provenance(msgspec.Struct):
    code_version: str
    inputs: dict[str, str | None]  # the data version of each
    data_version: str | None
    pillars_version: str
    row_count: int | None = None


def _name(asset: str) -> str:
    return f"provenance/{asset}"


def forget(build: Build, asset: str) -> None:
    build.path(_name(asset)).unlink(missing_ok=True)


def remember(build: Build, asset: str, code: str, inputs: Iterable[str], row_count: int | None) -> Provenance:
    made = Provenance(code, build.digests(inputs), build.digest(asset), code_version(*EVERYTHING), row_count)
    build.save(_name(asset), made)
    return made


def if_current(build: Build, asset: str, code: str, inputs: Iterable[str]) -> Provenance | None:
    """None unless making the asset again would give the same."""
    made = build.load(_name(asset), Provenance)
    now = (code, build.digests(inputs), build.digest(asset))
    return made if made and (made.code_version, made.inputs, made.data_version) == now else None


def stale_assets(build: Build, last: str) -> list[str]:
    """This asset, and those that lead to it, if their inputs, their file or Pillars have changed since."""
    stale, seen, waiting = [], {last}, [last]
    while waiting:
        made = build.load(_name(asset := waiting.pop()), Provenance)
        is_by_this_pillars = made and made.pillars_version == code_version(*EVERYTHING)
        if not (made and is_by_this_pillars and if_current(build, asset, made.code_version, made.inputs)):
            stale.append(asset)
        waiting += (unseen := set(made.inputs if made else ()) - seen)
        seen |= unseen
    return sorted(stale)
