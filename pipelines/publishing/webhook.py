"""Messages to an operator's chat channel."""

import sys

from pillars.base.settings import Settings

_MAX_CHARACTERS = 3000
_MAX_LINES = 8
# Chat services read <!channel> and <url|label> as markup, and Google Chat would show HTML's escapes as they are.
_INERT = str.maketrans("<>`", "\u2039\u203a'")


def post_trouble(settings: Settings, heading: str, problems: list[str]) -> bool:
    """Whether it got through."""
    lines = "\n".join(problems).splitlines()
    rest = f"`pillars status` has {len(lines) - _MAX_LINES} more lines." if lines[_MAX_LINES:] else ""
    return bool(settings.webhook_url) and _post(str(settings.webhook_url), heading, "\n".join(lines[:_MAX_LINES]), rest)


def post_summary(url: str, round_name: str, summary: list[str], notice: str) -> bool:
    """Whether it got through."""
    heading = f"Pillars: round {round_name} is new. `pillars digest {round_name}` has the rest, with footnotes."
    return _post(url, heading, "\n\n".join(summary), notice)


def _post(url: str, heading: str, outside_text: str, ending: str) -> bool:
    """Posts {"text": ...}, which Slack, Mattermost and Google Chat all take."""
    import httpx

    # In a code block, a chat service reads no mention, link or emphasis.
    block = outside_text.translate(_INERT).encode(errors="replace").decode()[: _MAX_CHARACTERS - len(ending)]
    try:
        httpx.post(url, json={"text": f"{heading}\n```\n{block}\n```\n{ending}".strip()}, timeout=10).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        # The address is a secret, and httpx's message would quote it.
        print(f"PILLARS_WEBHOOK_URL could not be notified ({type(error).__name__}).", file=sys.stderr)
        return False
    return True
