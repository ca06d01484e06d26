"""The data dictionary: python -m pillars.sql.dictionary > docs/tables.md"""

from pillars.sql.declarations import Table, marts

_OPENING = """# Tables

Generated from the declarations in `sql/marts/` by `python -m pillars.sql.dictionary > docs/tables.md`.
`pillars sql --tables` and `pillars sql --columns TABLE` print the same text.
[Terms](terms.md) leads to the meaning of words such as series and headline.
"""


def _section(table: Table) -> str:
    key = f" Key: {', '.join(f'`{name}`' for name in table.key)}." if table.key else ""
    rows = (f"| `{c.name}` | {c.type.lower()} | {c.comment.replace('|', '&#124;')} |" for c in table.columns)
    return "\n".join(
        [f"## {table.name}\n", f"{table.grain}{key}\n", "| Column | Type | Meaning |", "|---|---|---|", *rows]
    )


def dictionary() -> str:
    contents = " · ".join(f"[{name}](#{name})" for name in sorted(marts()))
    return "\n\n".join([_OPENING + "\n" + contents, *(_section(marts()[name]) for name in sorted(marts()))])


if __name__ == "__main__":
    print(dictionary())
