"""Settings, read from the environment."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from pillars.base.home import Home


def _variable(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


@dataclass(frozen=True)
class Settings:
    home: Home
    upstream: str = "https://github.com/mlcommons"
    github_api: str = "https://api.github.com"
    sheets_mirror: str | None = None
    postgres_url: str | None = field(default=None, repr=False)
    webhook_url: str | None = field(default=None, repr=False)
    schedule: str = "0 6 * * *"
    github_token: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls) -> "Settings":
        return cls(
            home=Home(Path(_variable("PILLARS_HOME") or "pillars-data").expanduser().absolute()),
            upstream=(_variable("PILLARS_UPSTREAM") or cls.upstream).rstrip("/"),
            github_api=(_variable("PILLARS_GITHUB_API") or cls.github_api).rstrip("/"),
            sheets_mirror=_variable("PILLARS_SHEETS_MIRROR"),
            postgres_url=_variable("PILLARS_POSTGRES_URL"),
            webhook_url=_variable("PILLARS_WEBHOOK_URL"),
            schedule=_variable("PILLARS_SCHEDULE") or cls.schedule,
            github_token=_variable("GITHUB_TOKEN"),
        )
