"""Discovering rounds through GitHub's API, and deciding who may see the token."""

import re
from urllib.parse import urlsplit

import msgspec

from pillars.base.catalog.rules import ROUND_NAME
from pillars.base.errors import PillarsError
from pillars.base.settings import Settings
from pillars.pipelines.runtime.http import Client, HttpError, public_url

GITHUB_ORIGINS = {"https://github.com", "https://api.github.com"}
MAX_PAGES = 50
TOKEN_ADVICE = "GitHub throttles anonymous requests; set GITHUB_TOKEN, or check it."


class _Repository(msgspec.Struct):
    name: str


def token_for(url: str, settings: Settings) -> str | None:
    parts = urlsplit(url)
    return settings.github_token if f"{parts.scheme}://{parts.netloc}".lower() in GITHUB_ORIGINS else None


def discover_rounds(settings: Settings) -> set[str]:
    url: str | None = f"{settings.github_api}/orgs/mlcommons/repos?type=public&per_page=100"
    names: list[str] = []
    with Client() as client:
        for _ in range(MAX_PAGES):
            if url is None:
                return {match[1] for name in names if (match := re.fullmatch(f"training_results_({ROUND_NAME})", name))}
            headers = {"Accept": "application/vnd.github+json"}
            if token := token_for(url, settings):
                headers["Authorization"] = f"Bearer {token}"
            try:
                reply = client.get(url, headers)
                names += [repository.name for repository in msgspec.json.decode(reply.content, type=list[_Repository])]
            except HttpError as error:
                raise PillarsError(
                    f"{error}. {TOKEN_ADVICE}" if error.status in (401, 403, 429) else str(error)
                ) from None
            except (ValueError, RecursionError):
                raise PillarsError(f"{public_url(url)} did not answer with a list of repositories") from None
            url = reply.next_page
    raise PillarsError(f"{public_url(settings.github_api)} lists more than {MAX_PAGES} pages of repositories")
