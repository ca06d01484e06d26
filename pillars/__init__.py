"""A warehouse of MLPerf Training results.

`connect` opens the current release for SQL. The other functions answer as the commands of the same names do,
in Polars frames, and `digest` in Markdown.
Build the first release with `pillars refresh --offline`.
"""

import sys

if sys.platform == "win32":
    raise SystemExit(
        "Pillars does not run on Windows itself. Install it in WSL: https://learn.microsoft.com/windows/wsl"
    )

from pillars.api import connect, digest, explain, plan, predict, prices, recommend, score, uplift
from pillars.base.errors import PillarsError, UsageError
from pillars.questions.answer import PillarsWarning

__all__ = [
    "PillarsError",
    "PillarsWarning",
    "UsageError",
    "connect",
    "digest",
    "explain",
    "plan",
    "predict",
    "prices",
    "recommend",
    "score",
    "uplift",
]
