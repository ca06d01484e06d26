"""A digest as GitHub's Markdown."""

import re
from urllib.parse import quote

from pillars.base.text import terminal_safe
from pillars.questions.digest.document import Digest, Footnote, Table, Text

# Markup, and what would turn a bare address into a link. An underscore within a word is neither.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.", re.IGNORECASE)


def as_markdown(digest: Digest) -> str:
    parts = [f"# {escaped(digest.title)}", *map(_text, digest.lead)]
    for section in digest.sections:
        parts.append(f"## {escaped(section.heading)}")
        parts += [_table(block) if isinstance(block, Table) else _text(block) for block in section.blocks]
    return "\n\n".join([*parts, digest.notice, *map(_footnote, digest.footnotes)]) + "\n"


def escaped(text: str) -> str:
    """For text that does not open its line."""
    return _ACTIVE.sub(r"\\\g<0>", terminal_safe(" ".join(text.split())))


def _text(text: Text) -> str:
    return escaped(text.text) + "".join(f"[^{number}]" for number in text.notes)


def _table(table: Table) -> str:
    lines = [map(escaped, table.columns), ["---"] * len(table.columns), *(map(_text, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _footnote(note: Footnote) -> str:
    text = escaped(note.text)
    if note.url:
        text = text.replace(escaped(note.url), f"<{quote(note.url, safe=':/%+')}>")
    return f"[^{note.number}]: {text}"
