"""`pillars cite`."""

import click

from pillars.base.citation import CITED_RESULTS, footnote
from pillars.base.database import rows
from pillars.base.errors import unknown_name
from pillars.base.text import terminal_safe
from pillars.cli.output import format_option, print_rows, say
from pillars.questions.release import current_release


@click.command("cite")
@click.argument("result_ids", nargs=-1, required=True, metavar="RESULT_ID...")
@format_option
def command(result_ids: tuple[str, ...], output_format: str) -> None:
    """Print the footnote that MLCommons asks for.

    A RESULT_ID is a result_id of the warehouse, or a public ID such as 4.1-0082.
    """
    with current_release(None) as release:
        results = rows(release.connection, f"{CITED_RESULTS} ORDER BY result_id")
    cited = []
    for typed in result_ids:
        if not (found := [r for r in results if typed.lower() in (r["result_id"].lower(), r["public_id"])]):
            raise unknown_name(
                "result", typed, (name for r in results for name in (r["result_id"], r["public_id"]) if name)
            )
        cited += [{"result_id": r["result_id"], "public_id": r["public_id"], "footnote": footnote(r)} for r in found]
    if output_format == "table":
        click.echo("\n\n".join(terminal_safe(f"[{number}] {row['footnote']}") for number, row in enumerate(cited, 1)))
    else:
        print_rows(cited, output_format)
    if not all(row["public_id"] for row in cited):
        say("A public ID cannot be derived from the logs. `pillars import-official` adds those of a round.")
