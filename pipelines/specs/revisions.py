"""Decides which figures of a revised sheet to trust. The others keep their last good value."""

from collections import defaultdict
from datetime import date

from msgspec.structs import replace

from pillars.base.versions import code_version
from pillars.pipelines.runtime.findings import Finding
from pillars.pipelines.specs.figures import FIELDS, Figure, Unreadable
from pillars.pipelines.specs.recipes import sheets
from pillars.pipelines.specs.store import CachedSheet, Edition, bundled

# How far a revision may move a figure from the bundled one. Misreadings come as factors: 2 for
# sparsity or a link's direction, 2 or more for a system's total, 1000 for a unit.
LARGEST_CHANGE = {"throughput": 1.5, "bandwidth": 1.8, "capacity": 1.9, "power": 1.9, "count": 1.9}


def reader_version() -> str:
    return code_version("pipelines/specs")


def current_edition(cached: CachedSheet) -> Edition:
    """Parses only a version of the sheet that this reader has not parsed before."""
    sha256, retrieved_on = cached.version_in_use()
    known, last = bundled()[cached.name], cached.edition()
    if sha256 == known.sha256:
        if last:
            cached.save(known)
        return known
    if last and (last.sha256, last.reader_version) == (sha256, reader_version()):
        return last
    if (content := cached.content(sha256)) is None:
        return last or known
    figures, findings = _revise(cached.name, content, last or known)
    edition = Edition(sha256, retrieved_on or date.today(), figures, findings, reader_version())
    cached.save(edition)
    return edition


def _revise(name: str, content: bytes, last: Edition) -> tuple[list[Figure], list[Finding]]:
    from pillars.pipelines.specs.reader import read_sheet

    known = _by_chip(bundled()[name].figures)
    kept = _by_chip([replace(figure, sha256=figure.sha256 or last.sha256) for figure in last.figures])
    for accelerator, figures in known.items():  # an upgrade may read rows that the last edition lacks
        for field, figure in figures.items():
            kept[accelerator].setdefault(field, replace(figure, sha256=bundled()[name].sha256))

    findings: list[Finding] = []

    def report(kind: str, problem: str) -> None:
        findings.append(Finding(name, name, kind, f"{problem}. The last good figures stay."))

    try:
        parsed = read_sheet(content, sheets()[name])
        if not parsed.figures and not parsed.refusals:
            raise Unreadable(f"no table in it is recognisable as that of the {sheets()[name].title}")
    except Unreadable as problem:
        report("sheet_unrecognised", f"The sheet has changed and was not used, because {problem}")
    else:
        read = _by_chip(parsed.figures)
        for accelerator, expected in known.items():
            figures, missing = read[accelerator], sorted(expected.keys() - read[accelerator].keys())
            if not figures and accelerator not in parsed.refusals:
                report("product_left_sheet", f"The revised sheet no longer shows {accelerator}")
            elif doubt := parsed.refusals.get(accelerator) or _doubt(figures, expected):
                # One misread cell casts doubt on its whole column.
                report("sheet_figure_doubted", f"The revised figures of {accelerator} were not used: {doubt}")
            else:
                kept[accelerator] |= figures
                if missing:
                    report("sheet_row_missing", f"No {', '.join(missing)} of {accelerator} in the revised sheet")
    return [figure for accelerator in known for figure in kept[accelerator].values()], findings


def _doubt(figures: dict[str, Figure], expected: dict[str, Figure]) -> str | None:
    if 2 * len(figures) < len(expected):
        return f"only {len(figures)} of its {len(expected)} rows were found"
    for name, figure in figures.items():
        field = FIELDS[name]
        reading = f"{name} reads as {figure.value:g} {field.unit} from {figure.printed!r}"
        if not field.admits(figure.value):
            return f"{reading}, which suggests a wrong unit"
        limit = LARGEST_CHANGE[field.dimension]
        if name in expected and not 1 / limit < figure.value / expected[name].value < limit:
            return (
                f"{reading}, too far from the known {expected[name].value:g} "
                "(if the sheet is right, put the figure in specs.csv)"
            )
    return None


def _by_chip(figures: list[Figure]) -> dict[str, dict[str, Figure]]:
    chips: dict[str, dict[str, Figure]] = defaultdict(dict)
    for figure in figures:
        chips[figure.accelerator][figure.field] = figure
    return chips
