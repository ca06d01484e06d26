"""The error that users get on a list of reference pairs, for chips that the warehouse has no result of.

    python benchmarks/held_out.py uplift_pairs.csv

For each fold it copies the current release's inputs without the hidden chips' folders, runs `pillars refresh`,
and asks `pillars predict --input` for both sides of each pair, with nothing but chip, benchmark, count and round.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median, quantiles

import msgspec
from measuring import PILLARS

from pillars.base.database import Row
from pillars.base.errors import PillarsError
from pillars.base.home import Home
from pillars.base.manifest import FILE_NAME
from pillars.base.settings import Settings
from pillars.cli.output import print_rows
from pillars.models.explaining.pairs import SIDES
from pillars.pipelines.submissions.parsed_round import LOCAL, read_parsed, rounds_in, write_parsed


def pillars(home: Path, *arguments: object) -> str:
    """None of the user's settings applies, so nothing is posted or published anywhere."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PILLARS_")}
    command = [str(PILLARS), *map(str, arguments)]
    done = subprocess.run(command, env=environment | {"PILLARS_HOME": str(home)}, capture_output=True, text=True)
    if done.returncode:
        raise PillarsError(f"{' '.join(command)} failed: {done.stderr[-2000:]}")
    return done.stdout


def systems_of(home: Path, chips: list[str]) -> list[Row]:
    query = "SELECT DISTINCT round, submitter, system, accelerator FROM results"
    return [row for row in json.loads(pillars(home, "sql", query, "--format", "json")) if row["accelerator"] in chips]


def refresh_without(hidden: list[str], whole: Home, home: Home) -> None:
    release, systems = whole.current_release(), systems_of(whole.root, hidden)
    copy = home.releases / release.name
    for name in rounds_in(release / "inputs"):
        parsed = read_parsed(release / "inputs", name)
        assert parsed, f"{name} is damaged"
        folders = tuple(f"{row['submitter']}/results/{row['system']}/" for row in systems if row["round"] == name)
        files = {path: file for path, file in parsed.files.items() if not path.startswith(folders)}
        lacking = [path for path in parsed.lacking if path in files]
        write_parsed(copy / "inputs", msgspec.structs.replace(parsed, origin=LOCAL, files=files, lacking=lacking))
    manifest = json.loads((release / FILE_NAME).read_bytes())
    manifest["sources"] = [source | {"origin": LOCAL} for source in manifest["sources"] if source["kind"] == "round"]
    (copy / FILE_NAME).write_text(json.dumps(manifest), encoding="utf-8")
    for name in ("warehouse.duckdb", "parquet"):
        (copy / name).symlink_to(release / name)
    home.current.symlink_to(copy.relative_to(home.root))
    pillars(home.root, "refresh", "--offline", "--allow-shrink")
    if left := systems_of(home.root, hidden):
        raise PillarsError(f"These systems were not hidden: {left}")


def score_fold(whole: Home, pairs: list[Row]) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        home, asked = Home(Path(folder)), Path(folder) / "asked.csv"
        refresh_without(pairs[0]["hidden"].split(), whole, home)
        lines = [
            f"{pair[side]},{pair['benchmark']},{pair['count']},{pair['round']}" for pair in pairs for side in SIDES
        ]
        asked.write_text("\n".join(["accelerator,benchmark,count,round", *lines]), encoding="utf-8")
        answers = json.loads(pillars(home.root, "predict", "--input", asked, "--format", "json"))
    return [
        pair
        | {
            "model": _error(baseline["time_to_train_minutes"] / subject["time_to_train_minutes"], pair),
            "by_bandwidth": _error(float(pair["bandwidth_ratio"]), pair),
            "is_covered": subject["low_minutes"] <= float(pair["subject_minutes"]) <= subject["high_minutes"],
        }
        for pair, subject, baseline in zip(pairs, answers[::2], answers[1::2], strict=True)
    ]


def _error(uplift: float, pair: Row) -> float:
    return abs(uplift / float(pair["measured_uplift"]) - 1)


def summary(name: str, scored: Sequence[Row]) -> Row:
    errors = [row["model"] for row in scored]
    return {
        "group": name,
        "pairs": len(scored),
        "model": median(errors),
        "model_p90": quantiles(errors, n=10, method="inclusive")[-1] if len(errors) > 1 else errors[0],
        "bandwidth_ratio": median(row["by_bandwidth"] for row in scored),
        "hidden_times_covered": mean(float(row["is_covered"]) for row in scored),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path, help="CSV: fold, hidden, benchmark, round, count, subject, baseline, ...")
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    options = parser.parse_args()
    by_fold: dict[str, list[Row]] = {}
    for pair in csv.DictReader(options.pairs.read_text(encoding="utf-8").splitlines()):
        by_fold.setdefault(pair["fold"], []).append(pair)
    whole = Settings.from_environment().home
    scored = [row for pairs in by_fold.values() for row in score_fold(whole, pairs)]
    groups = [
        summary(f"{column} {value}", [row for row in scored if row[column] == value])
        for column in ("fold", "benchmark")
        for value in dict.fromkeys(row[column] for row in scored)
    ]
    print_rows([*groups, summary("all", scored)], options.format)


if __name__ == "__main__":
    try:
        main()
    except (PillarsError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None
