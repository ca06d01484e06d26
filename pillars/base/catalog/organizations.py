"""From a submitter's folder name to the organization behind it. organizations.csv is model-labelled."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pillars.base.catalog.rules import load_rows, squeeze


class Organization(NamedTuple):
    name: str
    kind: str | None = None
    note: str | None = None


@cache
def _by_spelling() -> dict[str, Organization]:
    return {
        squeeze(spelling): Organization(row["organization"], row["kind"], row["note"])
        for row in load_rows("organizations.csv")
        for spelling in (row["organization"], *(row["spellings"].split(";") if row["spellings"] else ()))
    }


def _named_in(submitter: str) -> list[Organization]:
    """The organizations that make up the whole name; none if a word is left over."""
    words, named = re.findall(r"[^\W_]+", submitter), []
    while words:
        lengths = (length for length in range(len(words), 0, -1) if squeeze("".join(words[:length])) in _by_spelling())
        if not (longest := next(lengths, None)):
            return []
        named.append(_by_spelling()[squeeze("".join(words[:longest]))])
        words = words[longest:]
    return list(dict.fromkeys(named))


def members(submitter: str) -> list[Organization]:
    """The organization that a submission counts for, then its partners.

    Chip makers join their customers' submissions, so a joint one counts for the first named that makes no chips.
    """
    return sorted(_named_in(submitter), key=lambda member: member.kind == "chip_maker") or [Organization(submitter)]


@lru_cache(maxsize=4096)
def organization_key(submitter: str) -> str:
    """Equal for all names of one organization, whether or not the catalog has it."""
    return squeeze(members(submitter)[0].name) or submitter


def submitter_rows(submitters: Iterable[str]) -> list[dict[str, Any]]:
    """An organization that the catalog lacks goes by its first spelling, so a new round never renames it."""
    leads: dict[str, Organization] = {}
    rows = []
    for submitter in dict.fromkeys(submitters):
        first, *partners = members(submitter)
        lead = leads.setdefault(organization_key(submitter), first)
        rows.append(
            {
                "submitter": submitter,
                "organization": lead.name,
                "organization_kind": lead.kind,
                "partners": ", ".join(partner.name for partner in partners) or None,
                "note": lead.note,
            }
        )
    return rows
