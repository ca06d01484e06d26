"""Organizations and host processors under their canonical names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.catalog.organizations import members, organization_key, submitter_rows
from pillars.base.catalog.processor_names import processor_named
from pillars.base.catalog.rules import load_rows, squeeze

CATALOG = load_rows("organizations.csv")
SPELLINGS = [
    (spelling, row["organization"])
    for row in CATALOG
    for spelling in (row["organization"], *filter(None, (row["spellings"] or "").split(";")))
]


def test_no_spelling_belongs_to_two_organizations():
    assert len({squeeze(spelling) for spelling, _ in SPELLINGS}) == len(SPELLINGS)
    assert {row["kind"] for row in CATALOG} == {"chip_maker", "server_maker", "cloud", "other"}


@given(st.sampled_from(SPELLINGS), st.sampled_from(["", "_", "-", ". "]), st.sampled_from([str.upper, str.lower]))
def test_case_and_punctuation_do_not_matter(spelled, separator, cased):
    spelling, organization = spelled
    assert [member.name for member in members(cased(spelling.replace(" ", separator)))] == [organization]


@pytest.mark.parametrize(
    ("submitter", "expected"),
    [
        ("NVIDIA_CoreWeave", ["CoreWeave", "NVIDIA"]),
        ("IBM+CoreWeave+NVIDIA", ["IBM", "CoreWeave", "NVIDIA"]),
        ("Dell_Broadcom", ["Dell", "Broadcom"]),
        ("Red_Hat-Quanta_Cloud_Technology", ["Red Hat", "QCT"]),
        ("AMD+Broadcom", ["AMD", "Broadcom"]),
        ("Intel-HabanaLabs", ["Intel"]),
        ("Dell-Medical-School", ["Dell-Medical-School"]),
    ],
)
def test_a_joint_submission_counts_for_the_first_that_makes_no_chips(submitter, expected):
    assert [member.name for member in members(submitter)] == expected


def test_an_unknown_submitter_groups_under_its_first_spelling():
    rows = submitter_rows(["Acme_AI", "acme-ai", "Bolt", "++", "--"])
    assert [row["organization"] for row in rows] == ["Acme_AI", "Acme_AI", "Bolt", "++", "--"]
    assert {row["organization_kind"] for row in rows} == {None}


@given(st.text(min_size=1, max_size=40))
def test_any_name_has_an_organization_and_any_text_is_read_as_a_processor(text):
    assert organization_key(submitter_rows([text])[0]["organization"]) == organization_key(text) != ""
    model, vendor = processor_named(f"Xeon {text}")
    assert model is None or model.startswith(vendor)


@pytest.mark.parametrize(
    ("text", "chip", "expected"),
    [
        ("2x INTEL(R)XEON(R) PLATINUM 8592+ CPU @ 3100 MHz", None, ("Intel Xeon Platinum 8592+", "Intel")),
        ("Intel Xeon Gold 8280", None, ("Intel Xeon Platinum 8280", "Intel")),
        ("Intel(R) Xeon(R) 6776P", None, ("Intel Xeon 6776P", "Intel")),
        ("Xeon CPU E5-2698 v4", None, ("Intel Xeon E5-2698 v4", "Intel")),
        ("Xeon w9-3495X", None, ("Intel Xeon W9-3495X", "Intel")),
        ("Intel Skylake", None, ("Intel Xeon (Skylake)", "Intel")),
        ("AMD EYPC 7V12 64-Core Processor", None, ("AMD EPYC 7V12", "AMD")),
        ("EPYC 9755 and EPYC 9575F", None, (None, "AMD")),
        ("EPYC 9755 or Xeon 6776P", None, (None, None)),
        ("Neoverse-V2", "gb300", ("NVIDIA Grace", "NVIDIA")),
        ("Neoverse-V2", "t4", ("Arm Neoverse V2", "Arm")),
        ("Olympus", "rubin", ("NVIDIA Vera", "NVIDIA")),
        ("CPUName", None, (None, None)),
    ],
)
def test_processors(text, chip, expected):
    assert processor_named(text, chip) == expected
