"""What the report holds, with no browser."""

import json
import random
import re
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import unquote

import pytest

from pillars.pipelines.publishing.report.page import report_page
from pillars.pipelines.submissions.parsed_round import SNAPSHOT_FOLDER, read_parsed
from tests.builders import result_files, small_round, write
from tests.reports import rows_of, unpacked_parts

LINK = re.compile(r'"https://github\.com/mlcommons/training_results_(v[\d.]+)/(tree|blob)/(\w+)/([^\s"]+)"')


@pytest.fixture(scope="module")
def parts(real_warehouse):
    return unpacked_parts(real_warehouse.home)


def test_it_has_room_for_more_rounds_and_is_the_same_each_time(real_warehouse, parts):
    release, core = real_warehouse.home / "current", parts["core"]
    assert (release / "report.html").stat().st_size < 12e6 * len(core["rounds"]["rows"]) / 17
    again = report_page(release, core["release"], date.fromisoformat(core["publishedOn"]))
    assert hash(again) == hash((release / "report.html").read_text(encoding="utf-8"))


def test_every_link_names_a_path_that_exists_at_its_commit(real_warehouse, parts):
    links = set(LINK.findall(json.dumps(parts)))
    existing = set()
    for name in {link[0] for link in links}:
        parsed = read_parsed(SNAPSHOT_FOLDER, name)
        for path in (*parsed.files, *parsed.lacking):
            existing.add((name, "blob", parsed.commit, path))
            existing |= {(name, "tree", parsed.commit, str(folder)) for folder in PurePosixPath(path).parents}
    assert [link for link in links if (*link[:3], unquote(link[3])) not in existing] == []
    [(expected,)] = real_warehouse.sql(
        "SELECT count(*) + count(DISTINCT config_url) + (SELECT count(DISTINCT (result_id, file)) FROM runs) "
        "FROM results"
    )
    assert len(links) == expected


def test_any_choice_of_sides_round_and_count_gives_the_commands_pairs(real_warehouse, parts):
    offered = [
        (name.removeprefix("side "), baseline, answer, part["pairs"])
        for name, part in parts.items()
        if name.startswith("side ")
        for baseline, answers in part["answers"].items()
        for answer in answers
    ]
    # An architecture that has its only chip's name cannot be typed.
    typed = {f"{name}-architecture": name for name in ("blackwell", "hopper", "ampere", "volta", "cdna-3")}
    of_chips = [choice for choice in offered if not choice[0].endswith("-architecture") and choice[2]["pairs"][1:]]
    of_architectures = [choice for choice in offered if choice[0] in typed and choice[1] in typed]
    chance = random.Random(1)
    for subject, baseline, answer, pairs in chance.sample(of_chips, 40) + chance.sample(of_architectures, 20):
        options = [text for name in ("round", "count") if answer[name] for text in (f"--{name}", answer[name])]
        expected = real_warehouse.rows("uplift", typed.get(subject, subject), typed.get(baseline, baseline), *options)
        columns = ("subject_result_id", "baseline_result_id", "uplift", "is_headline")
        shown = [pairs[str(number)] for number in answer["pairs"]]
        assert {tuple(map(row.get, columns)) for row in shown} == {tuple(map(row.get, columns)) for row in expected}
        assert answer.get("overall") == (
            expected[0]["overall_uplift"] if expected[0].get("overall_benchmark_count", 0) > 1 else None
        )


def test_of_many_runs_ten_whole_curves_are_kept_with_the_fastest_and_the_slowest(real_warehouse, parts):
    [(result, fastest, slowest)] = real_warehouse.sql(
        "SELECT result_id, arg_min(file, minutes), arg_max(file, minutes) FROM runs "
        "WHERE result_id LIKE 'v4.0/NVIDIA/%/unet3d' GROUP BY ALL ORDER BY ALL LIMIT 1"
    )
    curves = {row["file"]: row for row in rows_of(parts["round 400"]["curves"]) if row["result_id"] == result}
    assert (len(curves), {fastest, slowest} - curves.keys()) == (10, set())
    stored = real_warehouse.sql(
        f"SELECT minutes, quality FROM run_evaluations WHERE result_id = '{result}' AND file = '{slowest}' "
        "ORDER BY point"
    )
    assert curves[slowest]["x"] == pytest.approx([minutes for minutes, _ in stored], abs=0.0006)
    assert curves[slowest]["y"] == [quality for _, quality in stored]


def test_it_holds_nothing_from_the_users_files(pillars, tmp_path):
    zephyr = {"system": "next", "chip": "Zephyr 2"}
    write(tmp_path / "source/training_results_v4.0", small_round() | result_files(20, **zephyr))
    write(tmp_path / "source/training_results_v4.1", small_round(extra_results=4) | result_files(30, **zephyr))
    specs = (
        "accelerator,name,vendor,architecture,bf16_tflops,memory_gb,memory_bandwidth_gb_s,scale_up_bandwidth_gb_s,note\n"
        "Secret id,Zephyr 2,Secret maker,Secret design,1234.1,99,4321.1,8765.1,Secret note\n"
        "Secret unsubmitted,Secret name,,Blackwell,1234.1,99,4321.1,8765.1,\n"
        "b200,Secret two,,,4567.1,,7654.1,,Secret remark\n"
    )
    write(pillars.home, {"specs.csv": specs, "claims.csv": "statement,claimed,query\nSecret three,1,SELECT 1\n"})
    pillars("refresh", "--source", tmp_path / "source")
    assert pillars.sql("SELECT count(*) > 0 FROM uplifts WHERE caveats LIKE '%secret-id took only%'") == [(True,)]
    assert pillars.sql("SELECT count(*) > 0 FROM uplift_attribution WHERE note LIKE '%7,654%'") == [(True,)]

    parts = unpacked_parts(pillars.home)
    held = json.dumps(parts)
    assert re.findall(r"(?i).{,40}(?:secret|(?<![\w.])(?:1,?234|4,?321|8,?765|4,?567|7,?654)\b)", held) == []
    assert "zephyr-2 took only" in held
    assert parts["side zephyr-2"]["answers"].keys() == {"b200", "h100-sxm"}
    assert '"causes"' not in held  # every pair here has a chip with the user's figures
    assert all(
        "hopper" in row["result_id"] or "rack" in row["result_id"] for row in rows_of(parts["about"]["predictions"])
    )
