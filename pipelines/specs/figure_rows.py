"""The raw tables of chips, figures and platforms, and the bundled figures that they start from."""

from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from pillars.base.catalog.accelerators import accelerators, platforms, transcribed_figures
from pillars.base.errors import PillarsError
from pillars.base.home import Home, write_atomically
from pillars.pipelines.runtime.findings import Finding
from pillars.pipelines.specs.download import notices
from pillars.pipelines.specs.figures import FIELDS, Figure, Unreadable
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.revisions import current_edition
from pillars.pipelines.specs.store import BUNDLE, CachedSheet, Edition, bundled, digest
from pillars.pipelines.specs.user_figures import read_user_specs

RAW_TABLES = ("raw_accelerators", "raw_spec_fields", "raw_spec_figures", "raw_platforms", "raw_spec_findings")

_NO_ADDRESS = "No vendor address is known, so only PILLARS_SHEETS_MIRROR can bring a revision of this sheet."


def raw_tables(home: Home, user_specs: Path) -> dict[str, list[dict[str, Any]]]:
    user = read_user_specs(user_specs)
    findings = [*notices(home), *user.findings]
    figures = transcribed_figures()
    figures += [_row(figure, user.path.name, "user", "The user's own figures", url) for figure, url in user.figures]
    for name, sheet in sheets().items():
        edition = current_edition(CachedSheet(home, name))
        figures += [_row(f, name, sheet.kind, sheet.title, sheet.url, edition.sha256) for f in edition.figures]
        findings += edition.findings
        if sheet.url is None:
            findings.append(Finding(name, name, "sheet_without_url", _NO_ADDRESS, "info"))
    return {
        "raw_accelerators": [
            {"accelerator": chip} | accelerators().get(chip, {}) | user.chips.get(chip, {})
            for chip in accelerators() | user.chips
        ],
        "raw_spec_fields": [{"field": name} | field._asdict() for name, field in FIELDS.items()],
        "raw_spec_figures": figures,
        "raw_platforms": platforms(),
        "raw_spec_findings": [asdict(finding) for finding in findings],
    }


def _row(
    figure: Figure, source: str, kind: str, title: str, url: str | None, sha256: str | None = None
) -> dict[str, Any]:
    row = asdict(figure) | {"source": source, "source_kind": kind, "source_title": title, "source_url": url}
    row["source_sha256"] = row.pop("sha256") or sha256
    return row


def write_bundle(folder_of_sheets: Path, target: Path = BUNDLE) -> None:
    """Parse every sheet afresh. Nothing is written unless each product in each recipe is read."""
    entries = []
    for name in sheets():
        edition = _parse_strictly(folder_of_sheets / name)
        # A figure a line, so that a revision reads well in a diff.
        lines = b",\n  ".join(map(msgspec.json.encode, edition.figures)).decode()
        entries.append(
            f'"{name}": {{"sha256": "{edition.sha256}", "retrieved_on": "{edition.retrieved_on}", '
            f'"figures": [\n  {lines}\n]}}'
        )
    write_atomically(target, ("{\n" + ",\n".join(entries) + "\n}\n").encode())
    bundled.cache_clear()


def _parse_strictly(path: Path) -> Edition:
    from pillars.pipelines.specs.reader import read_sheet

    sheet = sheets()[path.name]
    try:
        content = path.read_bytes()
        parsed = read_sheet(content, sheet)
    except (OSError, Unreadable) as error:
        raise PillarsError(f"Cannot bundle {path}: {error}.") from error
    read = {figure.accelerator for figure in parsed.figures} - parsed.refusals.keys()
    if unread := sorted(set(sheet.listings).union(*(table.chips for table in sheet.tables)) - read):
        problem = parsed.refusals.get(unread[0], "it is not in the sheet")
        raise PillarsError(f"Cannot bundle {path}: {unread[0]} was not read, because {problem}.")
    known = bundled().get(path.name)
    retrieved_on = known.retrieved_on if known and known.sha256 == digest(content) else date.today()
    return Edition(digest(content), retrieved_on, parsed.figures)
