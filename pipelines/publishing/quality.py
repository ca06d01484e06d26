"""Validating built tables. An outcome is kept until the table, or one that its rules read, changes."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from pillars.base.database import rows
from pillars.base.errors import PillarsError
from pillars.base.versions import code_version
from pillars.base.workers import core_count, parallel_map
from pillars.expectations.checks import ROWS_NAMED, Check, Documents, Offenders, Subject
from pillars.expectations.rules import Rule, rules_of
from pillars.pipelines.runtime.build import Build, tables_read_by
from pillars.sql.declarations import ABOUT_THE_RELEASE, tables


class _Validation(msgspec.Struct):
    versions: dict[str, str | None]
    checks: list[Check]
    documents: Documents


def tables_needed(names: Iterable[str]) -> list[str]:
    """These tables, and those that their rules read."""
    read = (other for name in names for rule in rules_of(tables()[name]) for other in tables_read_by(rule.query))
    return sorted({*names, *read})


def validate(build: Build, names: Sequence[str]) -> list[Check]:
    return [check for validation in _validations(build, names) for check in validation.checks]


def _validations(build: Build, names: Sequence[str]) -> list[_Validation]:
    build.require(needed := tables_needed(names))
    digests, code = build.digests(needed), code_version("expectations", "sql")
    found, due = {}, {}
    for name in names:
        versions = {other: digests[other] for other in tables_needed([name])} | {"Pillars": code}
        if (kept := build.load(f"validations/{name}", _Validation)) and kept.versions == versions:
            found[name] = kept
        else:
            due[name] = versions
    if due:
        # The largest first, so that no core is left to finish one alone.
        in_order = sorted(due, key=lambda name: -build.path(name).stat().st_size)
        with ThreadPoolExecutor(core_count()) as pool:
            subjects = list(pool.map(lambda name: _subject(build, name), in_order))
        for name, outcome in zip(in_order, validate_tables(subjects), strict=True):
            found[name] = _Validation(due[name], *outcome)
            build.save(f"validations/{name}", found[name])
    return [found[name] for name in names]


def validate_tables(subjects: Sequence[Subject]) -> list[tuple[list[Check], Documents]]:
    return parallel_map(_validate_table, subjects)


def _validate_table(subject: Subject) -> tuple[list[Check], Documents]:
    from pillars.expectations.validation import validate_table

    return validate_table(subject)


def _subject(build: Build, name: str) -> Subject:
    table = tables()[name]
    return Subject(table, build.path(name), {rule: _offenders(build, rule) for rule in rules_of(table)})


def _offenders(build: Build, rule: Rule) -> Offenders:
    with build.connect(tables_read_by(rule.query)) as connection:
        found = rows(connection, f"FROM ({rule.query}\n) ORDER BY ALL NULLS FIRST")
    return Offenders(len(found), found[:ROWS_NAMED])


def require_no_errors(checks: Iterable[Check]) -> None:
    if errors := [f"  {check}" for check in checks if check.blocks]:
        raise PillarsError("\n".join(["The release is blocked, and the last one stays current:", *errors]))


def write_documents(build: Build, folder: Path) -> None:
    """Every suite and its result, as Great Expectations stores them."""
    names = [name for name, table in tables().items() if table.columns and name not in ABOUT_THE_RELEASE]
    for validation in _validations(build, names):
        for path, document in validation.documents.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(msgspec.json.format(msgspec.json.encode(document)))
