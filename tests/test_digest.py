"""`pillars digest`, on the real rounds and on submitted text that looks like markup."""

import re

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pillars.base.citation import TRADEMARK
from pillars.questions.digest import wording
from pillars.questions.digest.document import Digest, Section, Table, Text
from pillars.questions.digest.markdown import as_markdown, escaped
from pillars.questions.digest.writing import digest_of


def row(digest, *parts):
    """The cells of the one row that holds all these, without their footnotes."""
    [line] = [line for line in digest.splitlines() if line.startswith("|") and all(part in line for part in parts)]
    return re.sub(r"\[\^\d+\]", "", line).strip("| ").split(" | ")


def test_the_newest_round_is_the_default_and_its_gains_are_split(real_warehouse):
    digest = real_warehouse("digest").out
    assert digest == real_warehouse("digest", "5.1").out
    assert "The new benchmarks are FLUX.1 and Llama 3.1 8B." in digest
    # GB200 took 0.560 minutes in v5.0 and 0.466 in v5.1, where GB300 took 0.403.
    assert row(digest, "0.403 min", "measured")[3:] == [
        "1.39x",
        "1.16x measured",
        "same",
        "same",
        "1.20x measured",
        "none",
    ]
    # From FP8 to FP4, B200 went from 9.71 minutes to 8.89; GB200 went from 11.0 to 8.99 with a round's software.
    assert row(digest, "5.97 min", "measured")[6:] == ["1.09x borrowed", "1.12x remainder", "none"]
    assert row(digest, "R-GAT", "0.837 min")[2] == "No new record: these are earlier runs."
    assert row(digest, "FLUX.1", "None")[2] == "First round of the benchmark."
    assert row(digest, "10.2 min", "GB300")[3:] == ["1.71x", "Differs, so not the chips alone"]
    assert "so some of the gain may come from the scoring" in digest


def test_previews_are_marked_and_a_pair_that_is_far_behind_is_not_quoted(real_warehouse):
    assert "The new chips are NVIDIA B200 (preview)" in real_warehouse("digest", "v4.1").out
    quoted, left_out = real_warehouse("digest", "v5.0").out.split("## Vendor against vendor")[1].split("Left out")
    assert "BERT" not in quoted
    assert "GB200 against Instinct MI300X on BERT-large" in left_out


def test_the_first_round_breaks_nothing_and_a_changed_benchmark_is_not_compared(real_warehouse):
    first, second = (real_warehouse("digest", name).out for name in ("v0.5", "v0.6"))
    assert "new chip" not in first
    assert "New record" not in first + second
    assert "The benchmark changed" in second


def test_the_lead_passes_over_a_new_chip_that_is_slower(real_warehouse):
    lead, rest = real_warehouse("digest", "v3.0").out.split("## What is new")
    assert "as fast as H100 SXM" in row(rest, "NVIDIA H100 PCIe", "as fast as")[2]
    assert "The NVIDIA H100 PCIe is" not in lead


def test_every_round_has_a_digest_whose_footnotes_are_all_used_in_order(real_warehouse):
    for (name,) in real_warehouse.sql("SELECT round FROM rounds"):
        body, _, notes = real_warehouse("digest", name).out.partition(TRADEMARK)
        used = list(dict.fromkeys(re.findall(r"\[\^(\d+)\]", body)))
        assert used
        assert used == re.findall(r"^\[\^(\d+)\]: ", notes, re.MULTILINE)
        assert TRADEMARK not in notes
        assert not re.search(r"h100-sxm|llama2_70b|\(None|None[;,)]", body)


def test_a_wrong_round_gets_advice(real_warehouse):
    assert "Nearest: v5.1" in real_warehouse("digest", "v5.11", status=2).err


def test_the_plain_data_holds_no_markup(real_warehouse):
    with duckdb.connect(real_warehouse.home / "current/warehouse.duckdb", read_only=True) as connection:
        digest = digest_of(connection, "v5.0")
    assert digest.lead[0].text.startswith("MLPerf\u00ae Training v5.0, published on 4 June 2025, has 201 results")
    largest = digest.footnotes[digest.lead[-1].notes[0] - 1]
    assert (largest.result_id.split("/")[-1], largest.url in largest.text) == ("llama31_405b", True)


MARKUP = ["*", "_", "`", "|", "[", "]", "(x)", "<b>", "&amp;", "\\", "~~", "\n", "# ", "!", "a", " ", "[^1]"]


@given(st.lists(st.sampled_from(MARKUP)).map("".join))
def test_submitted_text_stays_text(submitted):
    text = Text(f"By {submitted} Ltd")
    digest = Digest("v1.0", "Title", [text], [Section("Heading", [Table(["A", "B"], [[text, text]])])], "Notice", [])
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(as_markdown(digest))
    shown = [[(child.type, child.content) for child in token.children] for token in tokens if token.type == "inline"]
    plain = " ".join(text.text.split())
    assert shown == [[("text", part)] for part in ("Title", plain, "Heading", "A", "B", plain, plain, "Notice")]


def test_a_submitted_address_is_no_link_and_no_control_character_passes():
    assert escaped("http://a.test www.a.test @all \x1b[2J") == "http\\://a.test www\\.a.test \\@all \ufffd\\[2J"


@pytest.mark.parametrize(
    ("value", "shown"), [(0.5604, "0.560"), (9.996, "10.0"), (99.96, "100"), (120.94, "121"), (2345.6, "2,346")]
)
def test_minutes_have_three_figures(value, shown):
    assert wording.minutes(value) == shown
