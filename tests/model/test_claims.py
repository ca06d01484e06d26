import csv

import polars as pl
import pytest
from msgspec.structs import asdict

from pillars.base.home import Home
from pillars.pipelines.claims.checks import agrees
from pillars.pipelines.claims.statements import Claim, bundled_claims
from pillars.pipelines.claims.verdicts import INPUT_TABLES, claim_file_findings, claim_rows
from pillars.pipelines.runtime.build import Build

NOT_CONFIRMED = {
    "misleading": {"dgx-h100-fp8", "dgx-h100-generation", "superpod-fp8", "b200-dense-bf16"},
    "modelled": {"blackwell-ampere", "bandwidth-over-compute", "h800-slower"},
    "contradicted": {
        *("b200-memory", "b200-bandwidth", "b200-liquid", "fp16-against-fp8", "weakest-pillar"),
        *("h800-compute", "h800-bandwidth", "h800-power"),
    },
}


@pytest.fixture
def check(released, tmp_path, query_table):
    def run(*user_rows, build=released):
        if user_rows:
            with (tmp_path / "claims.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, ["statement", *dict.fromkeys(key for row in user_rows for key in row)])
                writer.writeheader()
                writer.writerows({"statement": "Said"} | row for row in user_rows)
        rows, of_file = claim_rows(build, Home(tmp_path)), claim_file_findings(Home(tmp_path))
        findings = query_table("findings", claims=rows, raw_claim_findings=map(asdict, of_file))
        return {row["claim_id"]: row for row in rows}, findings

    return run


def test_the_bundled_verdicts(check):
    claims, _ = check()
    for claim_id, row in claims.items():
        assert row["verdict"] == next((v for v, ids in NOT_CONFIRMED.items() if claim_id in ids), "confirmed"), row
    assert claims["dgx-h100-fp8"]["found"] == pytest.approx(15.83, abs=0.01)
    assert claims["h800-slower"]["is_supported"]
    assert not claims["blackwell-ampere"]["is_supported"]


def test_every_reference_claim_is_bundled(shared_data):
    with (shared_data / "reference" / "claims.csv").open() as file:
        wanted = {row["claim_id"]: float(row["claimed"]) if row["claimed"] else None for row in csv.DictReader(file)}
    assert {claim_id: claim.claimed for claim_id, claim in bundled_claims().items()} == wanted


def test_a_verdict_follows_the_data(check, released, tmp_path):
    build = Build(tmp_path / "build")
    for name in INPUT_TABLES:
        build.write(name, released.read(name))
    build.write("systems", released.read("systems").with_columns(cooling=pl.lit("liquid")))
    build.write("submitter_uplifts", released.read("submitter_uplifts").filter(pl.col("benchmark") != "bert"))
    claims, _ = check(build=build)
    assert (claims["b200-liquid"]["verdict"], claims["blackwell-bert"]["verdict"]) == ("confirmed", "unknown")


@pytest.mark.parametrize(
    ("stated", "found", "expected"),
    [
        ({"claimed": 3.0, "unit": "x"}, 3.17, True),
        ({"claimed": 3.0, "unit": "x"}, 3.4, False),
        ({"claimed": 1.4, "unit": "x"}, 1.46, False),
        ({"claimed": 8000.0, "unit": "GB/s"}, 7700, False),
        ({"below": 1.0}, 0.9999, False),
        ({"above": 1.0}, 1.1, True),
    ],
)
def test_what_counts_as_agreement(stated, found, expected):
    assert agrees(Claim("Said", **stated), found) is expected


def test_each_kind_of_check_in_a_users_file(check):
    lora = {"subject": "B200", "baseline": "H100", "benchmark": "lora", "round": "4.1"}
    claims, findings = check(
        {"claimed": 4} | lora,
        {"claimed": 1979, "accelerator": "H100", "field": "bf16_tflops"},
        {"above": 12, "query": "select count(*) from rounds"},
        {"below": 1, "subject": "h800", "baseline": "h100", "benchmark": "gpt3", "count": 512},
        {"claimed": 22, "subject": "h200", "baseline": "mi300x", "benchmark": "bert"},
    )
    verdicts = [claims[f"user-{number}"]["verdict"] for number in range(1, 6)]
    assert verdicts == ["contradicted", "misleading", "confirmed", "modelled", "unknown"]
    assert findings == []


def test_a_claim_is_checked_in_its_own_unit_or_not_at_all(check):
    bandwidth = {"claimed": 4.8, "accelerator": "h200", "field": "memory_bandwidth_gb_s"}
    claims, _ = check(
        bandwidth | {"unit": "TB/s"},
        bandwidth | {"unit": "W"},
        {"claimed": 44, "unit": "%", "subject": "b200", "baseline": "h100", "benchmark": "bert"},
    )
    found = [(claims[f"user-{number}"]["verdict"], claims[f"user-{number}"]["found"]) for number in (1, 2, 3)]
    assert found == [("confirmed", 4.8), ("unknown", None), ("unknown", None)]


def test_faulty_rows_are_unknown_with_their_cause_and_touch_no_file(check, tmp_path, monkeypatch):
    monkeypatch.setattr("pillars.pipelines.claims.sandbox.SECONDS_FOR_ONE", 0.5)
    (tmp_path / "secret.csv").write_text("found\n1\n")
    faults = {
        "disabled": {"query": f"select * from '{tmp_path}/secret.csv'"},
        "one SELECT": {"query": f"copy (select 1) to '{tmp_path}/out.csv'"},
        "one SELECT statement": {"query": "delete from results; select 1"},
        "limit of 0.5 seconds": {"query": "select sum(hash(range)) from range(1000000000000)"},
        "several rows": {"query": "select 1 from results"},
        "not a finite number": {"query": "select 1 / 0"},
        "cannot read runs": {"query": "select count(*) from runs"},
        "failed": {"query": "selct 1"},
        "Nearest: h100": {"accelerator": "h100-sxn", "field": "tdp_w"},
        "lacks its `baseline`": {"subject": "b200"},
        "not a number": {"claimed": "lots", "query": "select 1"},
        "give one check": {},
    }
    claims, findings = check(*({"claimed": 1} | row for row in faults.values()))
    for number, cause in enumerate(faults, start=1):
        assert claims[f"user-{number}"]["verdict"] == "unknown"
        assert cause in claims[f"user-{number}"]["evidence"]
    assert {(finding["kind"], finding["message"]) for finding in findings} == {
        ("user_claim_not_checked", f"{claim_id}: {row['evidence'].removeprefix('Not checked. ')}")
        for claim_id, row in claims.items()
        if row["is_user_defined"]
    }
    assert not (tmp_path / "out.csv").exists()


def test_a_taken_id_or_an_unreadable_file_loses_no_bundled_claim(check, tmp_path):
    claims, findings = check({"claim_id": "h200-lora", "claimed": 1, "query": "select 1"})
    assert (claims["h200-lora"]["is_user_defined"], claims["h200-lora-1"]["verdict"]) == (False, "confirmed")
    assert [finding["kind"] for finding in findings] == ["user_claim_renamed"]
    (tmp_path / "claims.csv").write_bytes(b"\0\1\2")
    claims, findings = check()
    assert (claims.keys(), findings[0]["kind"]) == (bundled_claims().keys(), "user_claims_unreadable")
