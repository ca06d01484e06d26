"""A result's precision, parallelism and micro-batch: from its logs, then from its config, then from a citation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from pillars.base.catalog.corrections import cited_precision
from pillars.pipelines.submissions.parsers.facts import Run
from pillars.pipelines.submissions.setups.resolver import Setup

_EVIDENCE_COLUMNS = {"precision": "precision_evidence", "micro_batch_size": "micro_batch_evidence"}


def _stated(run: Run) -> Iterator[tuple[str, str | int | None, str | None]]:
    yield "precision", run.precision, run.precision_evidence
    yield "micro_batch_size", run.micro_batch_size, run.micro_batch_evidence
    for axis, degree in run.parallelism.items():
        yield f"{axis}_parallelism", degree, run.parallelism_evidence


class LoggedSettings:
    """What a result's runs state, by the columns of `results`."""

    def __init__(self, runs: Iterable[Run]) -> None:
        self._evidence: defaultdict[str, dict[str | int, str | None]] = defaultdict(dict)  # by column, then value
        for run in runs:
            for column, value, evidence in _stated(run):
                if value:
                    self._evidence[column].setdefault(value, evidence)
        self.agreed = {column: next(iter(found)) for column, found in self._evidence.items() if len(found) == 1}
        self.differing = sorted(self._evidence.keys() - self.agreed.keys())

    def columns(self, result_id: str, setup: Setup) -> dict[str, Any]:
        """Where the runs differ among themselves, no other source settles it."""
        known = {column: (value, self._evidence[column][value]) for column, value in self.agreed.items()}
        known |= {column: (value, setup.evidence) for column, value in setup.settings.items() if column not in known}
        if "precision" not in known and (cited := cited_precision(result_id)):
            known["precision"] = cited.precision, cited.source
        row: dict[str, Any] = {"precision": None}
        sources: defaultdict[str, dict[str | None, None]] = defaultdict(dict)
        for column, (value, evidence) in known.items():
            if column not in self.differing:
                row[column] = value
                sources[_EVIDENCE_COLUMNS.get(column, "parallelism_evidence")][evidence] = None
        row |= {column: "; ".join(filter(None, evidence)) for column, evidence in sources.items()}
        return row | {"config_path": setup.config_path, "config_evidence": setup.config_path and setup.evidence}
