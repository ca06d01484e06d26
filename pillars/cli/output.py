"""Rows go to standard output as a table, CSV or JSON; messages go to standard error."""

import csv
import io
import math
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import click
import msgspec

from pillars.base.text import spreadsheet_safe, terminal_safe

_ROWS_IN_A_PAGE = 10_000
_NARROWEST_WRAPPED_COLUMN = 24
_GAP = "  "
_JSON = msgspec.json.Encoder(enc_hook=str, decimal_format="number")

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the rows.",
)


def say(message: str) -> None:
    click.echo(terminal_safe(message), err=True)


def print_rows(
    rows: Iterable[Mapping[str, Any]],
    output_format: str,
    columns: Sequence[str] | None = None,
    table_columns: Mapping[str, str] | None = None,
) -> None:
    """A page at a time, so that any number of rows takes little memory.

    `columns` gives the header even with no rows; `table_columns` picks and titles those of a table.
    """
    remaining = iter(rows)
    first = list(islice(remaining, _ROWS_IN_A_PAGE))
    pages = chain([first], iter(lambda: list(islice(remaining, _ROWS_IN_A_PAGE)), []))
    names = list(columns or (first[0] if first else table_columns or ()))
    if output_format == "json":
        _print_json(pages)
    elif output_format == "csv":
        _print_csv([names])
        for page in pages:
            _print_csv([row[name] for name in names] for row in page)
    else:
        for page in pages:
            click.echo(_table(page, table_columns or {name: name for name in names}))


def _print_json(pages: Iterable[Sequence[Mapping[str, Any]]]) -> None:
    opening = b"["
    for page in filter(None, pages):
        click.echo(opening + msgspec.json.format(_JSON.encode(page), indent=2)[1:-2], nl=False)
        opening = b","
    click.echo(b"[]" if opening == b"[" else b"\n]")


def _print_csv(lines: Iterable[Sequence[Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in line] for line in lines)
    click.echo(text.getvalue().encode(), nl=False)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.3f}" if abs(value) >= 0.1 or value == 0 else f"{value:.3g}"
    return terminal_safe(str(value))


def _table(rows: Sequence[Mapping[str, Any]], titles: Mapping[str, str]) -> str:
    columns = [[_cell(title), *(_cell(row[name]) for row in rows)] for name, title in titles.items()]
    aligners = [str.rjust if any(_is_number(row[name]) for row in rows) else str.ljust for name in titles]
    widths = [max(map(len, column)) for column in columns]
    if widths and sys.stdout.isatty():
        # Prose comes last; only it is wrapped, so that ids and numbers can be copied whole.
        room = shutil.get_terminal_size().columns - sum(widths[:-1]) - len(_GAP) * (len(widths) - 1)
        widths[-1] = min(widths[-1], room) if room >= _NARROWEST_WRAPPED_COLUMN else widths[-1]
    lines = []
    for *cells, last in zip(*columns, strict=True):
        too_long = len(last) > widths[-1]
        for part in textwrap.wrap(last, widths[-1], break_long_words=False) if too_long else [last]:
            padded = zip(aligners, [*cells, part], widths, strict=True)
            lines.append(_GAP.join(align(cell, width) for align, cell, width in padded).rstrip())
            cells = [""] * len(cells)
    lines.insert(1, _GAP.join("-" * width for width in widths))
    return "\n".join(lines)
