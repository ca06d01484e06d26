"""Outside text: how it is read, and how it stays text in a spreadsheet and on a terminal."""

import re

FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"
_FORMULA = re.compile(FORMULA_START)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def decoded(content: bytes) -> str:
    """A user's file: UTF-8, UTF-16 with its byte order mark, or Windows-1252."""
    from bs4 import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def spreadsheet_safe(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def terminal_safe(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)
