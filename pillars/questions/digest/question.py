"""What is the news of a round?"""

from pillars.questions.digest.writing import digest_markdown
from pillars.questions.options import AnyPath, check_text
from pillars.questions.release import current_release


def digest(round: str | None = None, *, home: AnyPath | None = None) -> str:
    check_text(round=round)
    with current_release(home) as release:
        return digest_markdown(release.connection, round)
