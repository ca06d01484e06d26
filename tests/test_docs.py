"""The docs' commands, output, figures, links and generated pages hold."""

import re
import shlex
from pathlib import Path

import pytest

from pillars.sql.dictionary import dictionary
from tests.builders import result_files, write

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"

# These change the home folder or run until stopped, and have tests of their own.
WRITING_COMMANDS = {"refresh", "rollback", "serve", "import-official"}


def blocks(language, pages=PAGES):
    return [block for page in pages for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def reading_commands():
    """The lines of `sh` blocks that run pillars, and the commands that answer a table's questions."""
    lines = [line for block in blocks("sh") for line in block.splitlines()]
    lines += [cell for page in PAGES for cell in re.findall(r"\? \| `(pillars .+)` \|$", page.read_text(), re.M)]
    found = filter(None, (re.fullmatch(r'(?:echo "(.*)" \| )?pillars (.*)', line) for line in lines))
    return [(match[2], match[1] or "") for match in found if match[2].split()[0] not in WRITING_COMMANDS]


def sections(page):
    """The text under each heading, by the anchor that GitHub gives it."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    _, *parts = re.split(r"^#+ (.*)$", prose, flags=re.MULTILINE)
    anchors = (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in parts[::2])
    return dict(zip(anchors, parts[1::2], strict=True))


def links(page):
    """The text, file and anchor of each link within the project."""
    found = re.findall(r"\[([^\]]*)\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    return [(text, (page.parent / path).resolve() if path else page, anchor) for text, path, anchor in found]


def single_spaced(text):
    return " ".join(text.split())


@pytest.fixture
def reader(real_warehouse, tmp_path, monkeypatch):
    """The command, in a folder with the files that the docs name."""
    [prices] = blocks("csv", [TUTORIAL])
    write(tmp_path, {"prices.csv": prices, "query.sql": "FROM rounds"})
    write(tmp_path / "my-runs", result_files(10, benchmark="llama2_70b_lora", runs=10))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PILLARS_HOME", str(real_warehouse.home))
    return real_warehouse


@pytest.mark.parametrize("query", blocks("sql"), ids=lambda query: re.search(r"FROM (\w+)", query)[1])
def test_each_query_gives_an_answer(reader, query):
    if "rents.csv" in query:
        Path("rents.csv").write_text(reader("prices", "prices.csv", "--format", "csv").out)
    assert reader.sql(query)


@pytest.mark.parametrize("code", blocks("python", [page for page in PAGES if page != TUTORIAL]), ids=len)
def test_each_python_example_runs(reader, code):
    exec(code, {})


@pytest.mark.parametrize(("command", "stdin"), reading_commands())
def test_each_reading_command_answers_or_writes_its_file(reader, command, stdin):
    arguments = shlex.split(command, comments=True)
    done = reader(*arguments, stdin=stdin.encode())
    assert Path(arguments[arguments.index("--output") + 1]).stat().st_size if "--output" in arguments else done.out


@pytest.mark.parametrize("session", blocks("console"), ids=lambda session: session.split("\n")[0])
def test_the_output_shown_is_printed(reader, session):
    """Each line shown begins a printed one, and `...` stands for what is left out."""
    command, *shown = session.splitlines()
    done = reader(*shlex.split(command.removeprefix("$ pillars ")))
    printed = [single_spaced(line) for line in (done.out + done.err).splitlines()]
    for line in shown:
        pattern = ".*".join(map(re.escape, single_spaced(line).split("...")))
        assert any(re.match(pattern, candidate) for candidate in printed), line


def test_the_tutorials_chart_has_a_bar_for_each_quotable_uplift(reader):
    [cell] = blocks("python", [TUTORIAL])
    *statements, shown = cell.splitlines()
    exec("\n".join(statements), names := {})
    chart = eval(shown, names).to_dict()
    [bars] = chart["datasets"].values()
    quotable = [row for row in reader.rows("uplift", "b200", "h100") if row["is_headline"]]
    assert chart["mark"]["type"] == "bar"
    assert bars == [{"benchmark": row["benchmark"], "uplift": row["uplift"]} for row in quotable] != []


README_FIGURES = {
    "{:,} entries of {} rounds": "SELECT count(*), count(DISTINCT round) FROM results",
    "end at {}, and {} of their entries lack": """
        SELECT arg_max(round, round_order), count(*) FILTER (score_reason SIMILAR TO '.*(snapshot|missing).*')
        FROM results
    """,
    "{:.1%} median error, against {:.0%} for the best ratio": """
        SELECT min(median_uplift_error) FILTER (is_chosen), min(median_uplift_error) FILTER (NOT is_chosen)
        FROM model_validation WHERE kind = 'hidden_architecture' AND fold = 'all'
    """,
    "next round | {:.1%} median error": """
        SELECT median_uplift_error FROM model_validation WHERE kind = 'next_round' AND fold = 'all' AND is_chosen
    """,
    "{:.1%} median error on {} published runs, against {:.0%}": """
        SELECT
            min(median_throughput_error) FILTER (is_chosen),
            max(throughput_count),
            min(median_throughput_error) FILTER (NOT is_chosen)
        FROM model_validation WHERE kind = 'hidden_source' AND fold = 'all'
    """,
    "leaves {:.0%} of a typical quotable uplift unexplained, or {:.0%} if": """
        SELECT median(abs(factor - 1)), median(abs(factor - 1)) FILTER (NOT is_cross_round)
        FROM uplift_attribution
        SEMI JOIN (FROM best_uplifts WHERE is_headline) USING (subject_result_id, baseline_result_id)
        WHERE cause = 'unexplained'
    """,
    "about {:.0%} off on a generation of AMD's": """
        SELECT avg(median_uplift_error) FROM model_validation WHERE fold LIKE 'CDNA %' AND is_chosen
    """,
    "Plans are {:.0%} off for": """
        SELECT median_throughput_error FROM model_validation WHERE fold = 'models with experts' AND is_chosen
    """,
    "known for {:.0%} of the large language models'": """
        SELECT count(precision) / count(*) FROM results
        WHERE division = 'closed' AND round_order >= 400 AND (benchmark = 'gpt3' OR benchmark LIKE 'llama%')
    """,
    "- {:.0%} of the times since v3.0": """
        SELECT 1 - count(training_minutes) / count(*) FROM results LEFT JOIN result_phases USING (result_id)
        WHERE results.round_order >= 300 AND score_status = 'scored'
    """,
}


@pytest.mark.parametrize("phrase", README_FIGURES)
def test_the_readmes_figures_are_the_warehouses(real_warehouse, phrase):
    [figures] = real_warehouse.sql(README_FIGURES[phrase])
    assert phrase.format(*figures) in README.read_text()


def test_the_table_of_b200_over_h100_is_the_warehouses(real_warehouse):
    rows = re.findall(r"^\| `(\w+)` \| (\d\.\d\d) \| (\d\.\d\d) \|", (ROOT / "docs/comparisons.md").read_text(), re.M)
    for column, options in enumerate([("--submitter", "NVIDIA"), ()], start=1):
        found = real_warehouse.rows("uplift", "b200", "h100", "--round", "v4.1", *options)
        assert {row[0]: row[column] for row in rows} == {row["benchmark"]: f"{row['uplift']:.2f}" for row in found}


def test_the_dictionary_is_up_to_date():
    assert (ROOT / "docs/tables.md").read_text() == dictionary() + "\n", (
        "python -m pillars.sql.dictionary > docs/tables.md"
    )


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        text for text, file, anchor in links(page) if not file.exists() or (anchor and anchor not in sections(file))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    assert set(PAGES) - {file for _, file, _ in links(README)} == {README}


def test_each_term_is_defined_once_where_the_index_says():
    defined = [
        (term.lower(), page, anchor)
        for page in PAGES
        for anchor, text in sections(page).items()
        for term in re.findall(r"\*\*(.+?)\*\*", text)
    ]
    index = [(term.lower(), page, anchor) for term, page, anchor in links(ROOT / "docs/terms.md")]
    terms = {term for term, _, _ in index}
    assert terms
    assert sorted(found for found in defined if found[0] in terms) == sorted(index)
