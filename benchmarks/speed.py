"""Pillars beside MLCommons' summarizer, on the same files in one run.

    python -m benchmarks.speed SOURCE --summarizer PYTHON --earlier COMMAND [--only PART]...

SOURCE holds the training_results_vX.Y repositories, and PYTHON has mlperf-logging installed.
COMMAND is the `pillars` of an earlier version.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from benchmarks.inputs import long_log, multiplied, plain_copy
from benchmarks.measuring import PILLARS, Cost, measure, median_of, show
from benchmarks.questions import time_questions
from pillars.base.catalog.rules import round_order
from pillars.pipelines.submissions.fetch.local import round_folders

REPORT_VIEWS = ("", "leaderboard", "progress", "digest", "about", "result?id=v4.1/NVIDIA/b200_n8_preview_nemo/gpt3")


@dataclass
class Timings:
    source: Path
    summarizer: Path | None
    earlier: Path | None
    scratch: Path

    def plain(self, round_name: str) -> Path:
        target = self.scratch / "plain" / f"training_results_{round_name}"
        return target if target.exists() else plain_copy(round_name, round_folders(self.source)[round_name], target)

    def summarize(self, round_name: str) -> Cost:
        if self.summarizer is None:
            raise click.UsageError("This part needs --summarizer.")
        copy = shutil.copytree(self.plain(round_name), self.scratch / "summarized")
        module = ("-m", "mlperf_logging.result_summarizer")
        arguments = (f"{copy}/{{*}}", "training", f"{round_name[1:]}.0")
        cost = measure(self.summarizer, *module, *arguments, may_fail=True, cwd=self.scratch)
        shutil.rmtree(copy)
        show(f"summarizer, {round_name}", cost, "(it crashed part of the way)" if cost.status else "")
        return cost

    def cold_refresh(self, *command: object, times: int = 3) -> Cost:
        """The median. The last run's home folder is left in `scratch`."""
        costs = []
        for _ in range(times):
            shutil.rmtree(self.scratch / "home", ignore_errors=True)
            costs.append(measure(*command, PILLARS_HOME=self.scratch / "home"))
        return sorted(costs)[times // 2]

    def refreshes(self, label: str, source: Path, *options: str, peer: float | None = None) -> Cost:
        command = (PILLARS, "refresh", "--source", source, *options)
        cold = self.cold_refresh(*command, times=3 if peer else 1)
        show(f"cold refresh, {label}", cold, f"{peer / cold.seconds:.1f} x the summarizer's speed" if peer else "")
        again = median_of(3, *command, PILLARS_HOME=self.scratch / "home")
        show("  with nothing changed", again, f"{again.seconds / cold.seconds:.3f} of the cold one")
        return cold

    @cached_property
    def warehouse(self) -> Path:
        measure(PILLARS, "refresh", "--offline", PILLARS_HOME=self.scratch / "warehouse")
        return self.scratch / "warehouse"

    def one_round(self) -> None:
        peer = self.summarize("v4.1").seconds
        score = median_of(5, PILLARS, "score", self.plain("v4.1"))
        show("score, v4.1", score, f"{peer / score.seconds:.0f} x the summarizer's speed")
        self.refreshes("v4.1, plain files", self.plain("v4.1").parent, "--rounds", "v4.1", peer=peer)
        self.refreshes("v4.1, as in SOURCE", self.source, "--rounds", "v4.1", peer=peer)

    def all_rounds(self) -> None:
        rounds = sorted(round_folders(self.source), key=round_order)
        costs = [self.summarize(name) for name in rounds if name != "v0.5"]
        peer = sum(cost.seconds for cost in costs)
        show("summarizer, v0.6 on", Cost(peer, max(cost.megabytes for cost in costs)))
        self.refreshes("all rounds, plain files", self.plain(rounds[0]).parent, peer=peer)
        self.refreshes("all rounds, as in SOURCE", self.source, peer=peer)

    def queries(self) -> None:
        time_questions(self.warehouse, self.scratch)

    def against_earlier(self) -> None:
        if self.earlier is None:
            raise click.UsageError("This part needs --earlier.")
        old, new = (self.cold_refresh(command, "refresh", "--offline") for command in (self.earlier, PILLARS))
        show("the earlier Pillars' offline refresh", old)
        show("offline refresh", new, f"{new.seconds / old.seconds:.2f} of its time")

    def ten_times(self) -> None:
        # Ten whole copies of every round would be 50 GB, so there the logs keep only the lines that are used.
        every = [name for name in round_folders(self.source) if round_order(name) >= round_order("v0.7")]
        for label, rounds, is_trimmed in (("v4.1", ["v4.1"], False), ("v0.7 on, trimmed logs", every, True)):
            costs = []
            for copies in (1, 10):
                for name in rounds:
                    multiplied(self.plain(name), self.scratch / f"many/training_results_{name}", copies, is_trimmed)
                costs.append(self.refreshes(f"{copies} x {label}", self.scratch / "many"))
                shutil.rmtree(self.scratch / "many")
            show(f"ten times {label}", costs[1], f"{costs[1].seconds / costs[0].seconds:.1f} x the time")

    def one_log(self) -> None:
        small, large = (measure(PILLARS, "score", long_log(self.scratch / str(size), size)) for size in (10**8, 10**9))
        show("score, a 100 MB log", small)
        show("score, a 1 GB log", large, f"{large.megabytes / small.megabytes:.2f} x the memory")

    def download(self) -> None:
        from tests.builders import git
        from tests.upstream import FakeGitHub

        github = FakeGitHub(self.scratch / "upstream")
        shutil.copytree(self.plain("v5.0"), github.repository("v9.0"))
        github.push("v9.0", {})
        git(github.repository("v9.0"), "gc", "--quiet")
        script = (
            "from pillars.base.settings import Settings\n"
            "from pillars.pipelines.submissions.fetch.upstream import Upstream\n"
            "source = Upstream(Settings.from_environment(), 'v9.0'); source.download(source.head(), dict.values)"
        )
        ours = measure(sys.executable, "-c", script, PILLARS_UPSTREAM=github.url, PILLARS_HOME=self.scratch / "fetched")
        requests = len(github.requests)
        clone = measure("git", "clone", "--depth=1", f"{github.url}/training_results_v9.0.git", self.scratch / "clone")
        show("download v5.0 from loopback", ours, f"{ours.seconds / clone.seconds:.1f} x a clone, {requests} requests")

    def postgres(self) -> None:
        from pillars.pipelines.publishing.postgres.copying import publish_to_postgres

        if not (url := os.environ.get("BENCHMARK_POSTGRES_URL")):
            print("PostgreSQL is not timed: set BENCHMARK_POSTGRES_URL to an empty database.")
            return
        refresh = measure(PILLARS, "refresh", "--offline", PILLARS_HOME=self.scratch / "for-postgres")
        began = time.perf_counter()
        publish_to_postgres(url, (self.scratch / "for-postgres/current").resolve())
        cost = Cost(time.perf_counter() - began, 0)
        show("publish to PostgreSQL", cost, f"{cost.seconds / refresh.seconds:.2f} of an offline refresh")

    def report(self) -> None:
        from playwright.sync_api import sync_playwright

        from tests.reports import Reader

        with sync_playwright() as playwright:
            quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
            reader, costs = Reader(page, self.warehouse), []
            for view in REPORT_VIEWS:
                began = time.perf_counter()
                reader.open(view)
                costs.append(Cost(time.perf_counter() - began, 0))
                show(
                    f"the report, {view[:40] or 'loaded'}",
                    costs[-1],
                    f"{costs[-1].seconds / costs[0].seconds:.2f} of the load",
                )


PARTS: dict[str, Callable[[Timings], None]] = {
    part.__name__: part
    for part in (
        *(Timings.one_round, Timings.queries, Timings.one_log, Timings.download, Timings.postgres),
        *(Timings.report, Timings.against_earlier, Timings.ten_times, Timings.all_rounds),
    )
}


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--summarizer", type=click.Path(exists=True, path_type=Path))
@click.option("--earlier", type=click.Path(exists=True, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
def main(source: Path, summarizer: Path | None, earlier: Path | None, only: tuple[str, ...]) -> None:
    for name in ("PILLARS_POSTGRES_URL", "PILLARS_WEBHOOK_URL", "PILLARS_SHEETS_MIRROR"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        timings = Timings(source.absolute(), summarizer and summarizer.absolute(), earlier, Path(scratch))
        for name in only or PARTS:
            PARTS[name](timings)


if __name__ == "__main__":
    main()
