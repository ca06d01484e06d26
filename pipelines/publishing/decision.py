"""Whether a set of inputs calls for a new release."""

from collections.abc import Iterable

from pillars.base.home import Home
from pillars.base.manifest import inputs_of, is_whole, read_manifest, why_unanswerable
from pillars.base.source_state import SourceState
from pillars.base.versions import EVERYTHING, code_version
from pillars.pipelines.publishing.switching import rolled_back_inputs
from pillars.pipelines.runtime.request import Request


def _health(states: Iterable[SourceState]) -> set[tuple[str, bool, str | None]]:
    """An error's wording varies from one attempt to the next, and is no change."""
    return {(state.source, bool(state.error), state.notice) for state in states if state.error or state.notice}


def reason_not_to_publish(home: Home, states: list[SourceState], request: Request) -> str | None:
    if request.force or (current := read_manifest(home.current)) is None or not is_whole(home.current):
        return None
    # The way to bring another version's release up to date, even one that a rollback went to.
    if request.offline and why_unanswerable(home.current):
        return None
    inputs = inputs_of(code_version(*EVERYTHING), states)
    if inputs == current.inputs:
        is_same = _health(current.sources) == _health(states) and not why_unanswerable(home.current)
        return "Nothing has changed." if is_same else None
    # A source that cannot be read falls back to the current release's version, which is no change upstream.
    unread = {state.source for state in states if state.error}
    for refused in rolled_back_inputs(home):
        if all(inputs.get(name) == refused.get(name) for name in (inputs.keys() | refused.keys()) - unread):
            return "These inputs were rolled back and have not changed since; `pillars refresh --force` publishes them."
    return None
