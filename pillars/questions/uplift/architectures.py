"""The same question for two architectures, such as Blackwell and Hopper."""

from collections import defaultdict
from dataclasses import dataclass

import duckdb

from pillars.base.catalog.release_names import Names
from pillars.base.database import Row, literal, rows
from pillars.base.errors import PillarsError, UsageError
from pillars.questions.uplift.choosing import OF_ARCHITECTURES, Narrowing


@dataclass(frozen=True)
class Architectures:
    subject: str
    baseline: str
    chips: dict[str, list[str]]  # those that stand for each
    kin: list[str]  # other architectures that a reader may take for one of the two

    @property
    def condition(self) -> str:
        return f"subject_architecture = {literal(self.subject)} AND baseline_architecture = {literal(self.baseline)}"


def architectures_meant(connection: duckdb.DuckDBPyConnection, *typed: str) -> Architectures | None:
    """None where neither name is an architecture's alone. Some, such as Gaudi2, are a chip's too."""
    names = Names(connection)
    meant = [names.architecture_or_none(name) for name in typed]
    if not any(found and not names.accelerator_or_none(name) for name, found in zip(typed, meant, strict=True)):
        return None
    chips = defaultdict(list)
    for row in rows(connection, "FROM architecture_chips ORDER BY accelerator"):
        chips[row["architecture"]].append(row["accelerator"])
    if unseen := [name for name in meant if name and name not in chips]:
        raise PillarsError(f"No {unseen[0]} chip has a comparable result. `pillars predict` estimates any chip.")
    subject, baseline = meant
    if not (subject and baseline):
        raise UsageError(_what_to_type(names, typed, meant, chips))
    if subject == baseline:
        raise UsageError(f"Both names mean {subject}. Name two of its chips, or another architecture.")
    kin = [name for name in chips if name.startswith((f"{subject} ", f"{baseline} ")) and name not in meant]
    return Architectures(subject, baseline, {name: chips[name] for name in (subject, baseline)}, kin)


def as_typed(architecture: str) -> str:
    return architecture.lower().replace(" ", "-")


def _what_to_type(names: Names, typed: tuple[str, ...], meant: list[str | None], chips: dict[str, list[str]]) -> str:
    sides = list(zip(typed, meant, strict=True))
    subjects, baselines = (chips[found] if found else [names.compared_chip(name)] for name, found in sides)
    ways = [f"{subject} {baseline}" for subject in subjects for baseline in baselines if subject != baseline]
    wholes = [found or names.architecture_of(names.accelerator(name)) for name, found in sides]
    if len(set(wholes) & chips.keys()) == 2:
        ways.append(" ".join(as_typed(str(name)) for name in wholes))
    return f"Name two chips or two architectures, not one of each. Try: {'; '.join(ways)}."


def architecture_uplifts(
    connection: duckdb.DuckDBPyConnection, architectures: Architectures, typed: Narrowing
) -> list[Row]:
    """Rows as in the table of this name, for the pairs that the options leave."""
    narrowing = typed.resolved(Names(connection))
    of_both = f"is_architecture_pair AND {architectures.condition}"
    pairs = f"SELECT *, {OF_ARCHITECTURES} AS sides FROM uplift_evidence WHERE {of_both}"
    return narrowing.answer(connection, pairs, f"{architectures.subject} and {architectures.baseline}")


def growth(connection: duckdb.DuckDBPyConnection, architectures: Architectures) -> list[Row]:
    return rows(connection, f"FROM architecture_growth WHERE {architectures.condition} ORDER BY round_order")
