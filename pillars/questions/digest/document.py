"""A digest as plain data. No string in it is markup, and any may hold submitted text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """A paragraph or a cell."""

    text: str
    notes: tuple[int, ...] = ()  # the numbers of the footnotes that follow it


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[Text]]


@dataclass(frozen=True)
class Section:
    heading: str
    blocks: list[Text | Table]


@dataclass(frozen=True)
class Footnote:
    number: int
    result_id: str
    text: str
    url: str | None  # the result's logs, as the text names them


@dataclass(frozen=True)
class Digest:
    round: str
    title: str
    lead: list[Text]
    sections: list[Section]
    notice: str  # MLCommons' words, which hold for every footnote and must go wherever a figure goes
    footnotes: list[Footnote]
