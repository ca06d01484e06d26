"""A home folder that an earlier Pillars made, in the hands of today's code."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pillars import connect
from tests.builders import result_files, small_round, write

pytestmark = pytest.mark.slow

MAIN_MODULES = {"11874da": "pipelines.cli.main", "a3e4f9e": "pillars.cli.main"}
USER_FILES = {
    "specs.csv": "accelerator,vendor,bf16_tflops,memory_gb,memory_bandwidth_gb_s,scale_up_bandwidth_gb_s\n"
    "Zephyr 2,Acme,1800,192,6000,1200\n",
    "claims.csv": "claim_id,statement,claimed,subject,baseline,benchmark\n"
    "twice,B200 is twice as fast,2,b200,h100,gpt3\n"
    "faulty,No baseline is named,2,b200,,gpt3\n",
}
EXPORT = """Public ID,Organization,System Name,Total Accelerators,gpt3
4.1-0001,Acme,Box,8,100.00
4.1-0002,Bolt,Box,8,99.25
"""
QUESTIONS = [
    ("sql", "SELECT result_id, accelerator, time_to_train_minutes, public_id, published_minutes FROM results"),
    ("sql", "SELECT accelerator, bf16_tflops FROM accelerators WHERE is_user_defined"),
    ("sql", "SELECT claim_id, verdict, found FROM claims WHERE is_user_defined"),
    ("sql", "SELECT source, kind, severity FROM findings WHERE source = 'claims.csv'"),
    ("uplift", "b200", "h100"),
    ("cite", "4.1-0001", "4.1-0002"),
]
STOPPED = [
    "uplift b200 h100",
    "explain b200 h100",
    "predict --accelerator b200 --benchmark gpt3 --count 8",
    "plan --model llama-3.1-8b --on b200:8",
    "recommend --workload hpc",
    "digest",
    "cite 4.1-0001",
    "export round v4.1 --output never.csv",
]


@pytest.fixture(params=MAIN_MODULES)
def old_pillars(request, pillars, tmp_path):
    code = tmp_path / "old-code"
    code.mkdir()
    archive = subprocess.check_output(["git", "archive", request.param], cwd=Path(__file__).parents[2])
    subprocess.run(["tar", "-x", "-C", code], input=archive, check=True)

    def run(*arguments):
        command = [sys.executable, "-c", f"from {MAIN_MODULES[request.param]} import main; main()", *arguments]
        settings = {"PYTHONPATH": str(code), "PILLARS_HOME": str(pillars.home)}
        return subprocess.check_output(command, cwd=code, env=os.environ | settings, text=True)

    return run


def stored_files(home):
    paths = [*home.glob("*.csv"), *home.glob("imports/*"), *home.glob("releases/**/*")]
    return {path: path.read_bytes() for path in paths if path.is_file()}


def assert_every_command_answers(pillars, old_answers):
    for question, old_rows in old_answers.items():
        rows = pillars.rows(*question)
        # A footnote's words follow MLCommons' rules of the day.
        old_rows = [{column: row[column] for column in row.keys() - {"footnote"}} for row in old_rows]
        assert [{column: row[column] for column in old_rows[0]} for row in rows] == old_rows, question
    assert "unexplained" in pillars("explain", "b200", "h100", "--benchmark", "gpt3").out
    [predicted] = pillars.rows("predict", "--accelerator", "Zephyr 2", "--benchmark", "gpt3", "--count", "64")
    assert predicted["low_minutes"] < predicted["time_to_train_minutes"] < predicted["high_minutes"]
    assert "b200" in pillars("recommend", "--workload", "llm-pretraining").out
    assert pillars.release in pillars("status").err


def assert_it_opens_but_questions_stop(pillars, old_answers):
    for question, old_rows in old_answers.items():
        if question[0] == "sql":
            assert pillars.rows(*question) == old_rows
    assert pillars.release in pillars("status").err
    with connect(pillars.home) as connection:
        assert connection.sql("SELECT count(*) FROM results").fetchall() == [(3,)]
    for question in STOPPED:
        assert "Run `pillars refresh --offline`" in pillars(*question.split(), status=1).err


def test_an_old_home_is_queried_refreshed_and_rolled_back(pillars, old_pillars, tmp_path):
    source = tmp_path / "source"
    write(source / "training_results_v4.1", small_round() | result_files(110, submitter="Bolt"))
    old_pillars("refresh", "--source", source)
    write(pillars.home, USER_FILES)
    old_pillars("import-official", write(tmp_path, {"export.csv": EXPORT}) / "export.csv")
    old_pillars("refresh", "--source", source)
    first, second = sorted(path.name for path in pillars.home.glob("releases/*"))
    stored = stored_files(pillars.home)
    answers = {question: json.loads(old_pillars(*question, "--format", "json")) for question in QUESTIONS}
    assert all(answers.values())
    assert ["Result verified" in row["footnote"] for row in answers[QUESTIONS[-1]]] == [True, False]
    assert_it_opens_but_questions_stop(pillars, answers)

    for options in (["--offline"], ["--source", source]):
        pillars("refresh", *options)
        assert pillars.release != second
        assert pillars.sql("FROM changes WHERE table_name = 'results' AND release_number > 2") == []
        assert pillars.sql("SELECT release FROM releases ORDER BY 1 LIMIT 2") == [(first,), (second,)]
        assert pillars.sql("FROM changes WHERE release_number = 2 AND column_name = 'public_id'")
        assert_every_command_answers(pillars, answers)

    while pillars.release > second:
        pillars("rollback")
    assert pillars.release == second
    assert_it_opens_but_questions_stop(pillars, answers)
    pillars("rollback")
    assert pillars.release == first
    assert stored.items() <= stored_files(pillars.home).items()
    pillars("refresh", "--offline")
    assert_every_command_answers(pillars, answers)
