"""A made-up round in the shape of v6.0 and v6.1, through a real refresh."""

import pytest

from tests.builders import run_log, system_json, write
from tests.conftest import Pillars

GB300, RUBIN = "NVIDIA Blackwell Ultra GPU (GB300)", "NVIDIA Rubin GPU"
MI355X = "AMD Instinct MI355X 288GB HBM3e"
GRACE = {"host_processor_model_name": "Neoverse-V2", "per_node": 4}
SYSTEMS = {
    "NVIDIA/vera": {"chip": RUBIN, "nodes": 128, "per_node": 4, "host_processor_model_name": "Olympus"},
    "NVIDIA/rack": {"chip": GB300, "nodes": 128, "host_networking": "4x Ethernet NDR 400 Gb/s"} | GRACE,
    "NVIDIA/pair": {"chip": GB300, "nodes": 2} | GRACE,
    "Google/pod": {"chip": "TPU7x (Ironwood)", "nodes": 128, "per_node": 4, "status": "Available cloud"},
    "Krai/hopper": {"chip": "NVIDIA Hopper GPU (GH200)", "nodes": 2, "accelerator_memory_capacity": "96 GB"} | GRACE,
    "Crusoe/cloud": {"chip": MI355X, "nodes": 2, "host_networking_topology": "RoCE Ethernet (no InfiniBand)"},
    "Google/tray": {"chip": "TPU v5p", "per_node": 4},
    "AMD/box": {"chip": MI355X},
    "Dell/box": {"chip": MI355X},
    "Dell_Broadcom/box": {"chip": MI355X},
    "Dell_Broadcom/pair": {"chip": GB300, "nodes": 2} | GRACE,
    "Newcomer/box": {"chip": MI355X},
}
RESULTS = [
    ("NVIDIA/vera", "deepseekv3_671b", 12, "mxfp8"),
    ("NVIDIA/rack", "deepseekv3_671b", 24, "mxfp8"),
    ("Google/pod", "deepseekv3_671b", 30, "fp8"),
    ("NVIDIA/pair", "dlrmv4", 50, "bf16"),
    ("AMD/box", "dlrmv4", 60, "bf16"),
    ("Krai/hopper", "llama2_70b_lora", 23, "fp8"),
    ("Crusoe/cloud", "llama31_8b", 50, "mxfp4"),
    ("AMD/box", "llama31_8b", 80, "mxfp6"),
    ("Google/tray", "llama31_8b", 900, "int8"),
    ("Dell/box", "llama31_8b", 90, "mxfp4"),
    ("Dell_Broadcom/box", "llama31_8b", 84, "mxfp4"),
    ("Dell_Broadcom/pair", "llama31_8b", 70, "nvfp4"),
    ("Newcomer/box", "llama31_8b", 100, "mxfp4"),
]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    files = {name.replace("/", "/systems/") + ".json": system_json(**fields) for name, fields in SYSTEMS.items()}
    for system, benchmark, minutes, precision in RESULTS:
        for run in range(3 if benchmark == "deepseekv3_671b" else 10):
            files[f"{system.replace('/', '/results/')}/{benchmark}/result_{run}.txt"] = run_log(
                minutes, benchmark, stop={"samples_count": 172_032}, lowest_numerical_precision_in_linear=precision
            )
    folder = tmp_path_factory.mktemp("newest")
    write(folder / "source/training_results_v6.1", files)
    pillars = Pillars(folder / "home")
    pillars("refresh", "--offline", "--source", folder / "source")
    return pillars


def test_every_system_is_read(warehouse):
    columns = "system, accelerator, availability, fabric, host_processor_model"
    assert warehouse.sql(f"SELECT {columns} FROM systems WHERE round = 'v6.1' AND node_count > 2 ORDER BY 1") == [
        ("pod", "tpu-7x", "available_cloud", None, None),
        ("rack", "gb300", "available_on_premise", "ethernet", "NVIDIA Grace"),
        ("vera", "rubin", "available_on_premise", None, "NVIDIA Vera"),
    ]
    assert warehouse.sql("SELECT fabric FROM systems WHERE system_id = 'v6.1/Crusoe/cloud'") == [("ethernet",)]
    assert warehouse.sql("SELECT accelerator FROM results WHERE system = 'hopper'") == [("gh200-96gb",)]
    assert warehouse.sql("FROM findings WHERE kind LIKE 'unknown%'") == []


def test_an_organization_counts_once(warehouse):
    setting = "round = 'v6.1' AND benchmark = 'llama31_8b' AND accelerator = 'mi355x' AND accelerator_count = 8"
    ranked = warehouse.sql(
        f"SELECT precision_group, rank, submitter FROM submitter_rankings WHERE {setting} ORDER BY ALL"
    )
    assert ranked == [("fp4", 1, "Dell_Broadcom"), ("fp4", 2, "Newcomer"), ("fp6", 1, "AMD")]
    assert warehouse.sql(f"SELECT median_minutes, submitter_count FROM best_results WHERE {setting}") == [(84, 3)]
    assert warehouse.sql("SELECT kind, result_count FROM organizations WHERE organization = 'Newcomer'") == [(None, 1)]
    [pair] = warehouse.rows("uplift", "gb300", "mi355x", "--round", "v6.1", "--submitter", "dell emc")
    assert pair["uplift"] == pytest.approx(84 / 70)


def test_fp6_and_int8_are_measured_against_their_own_peaks(warehouse):
    peaks = "SELECT DISTINCT accelerator, assumed_precision, peak_tflops FROM flops_utilization"
    assert warehouse.sql(f"{peaks} WHERE assumed_precision IN ('fp6', 'int8') ORDER BY 1") == [
        ("mi355x", "fp6", 10_000),
        ("tpu-v5p", "int8", 918),
    ]
    [pair] = warehouse.rows("explain", "gb300", "mi355x", "--round", "v6.1", "--benchmark", "llama31_8b")[:1]
    assert pair["uplift"] == pytest.approx(84 / 70)


@pytest.mark.parametrize(
    ("workload", "benchmark", "measured"),
    [
        ("llm-pretraining", "deepseekv3_671b", ["rubin", "gb300", "tpu-7x"]),
        ("recommender", "dlrmv4", ["gb300", "mi355x"]),
    ],
)
def test_a_workload_moves_on_from_its_retired_benchmark(warehouse, workload, benchmark, measured):
    rows = warehouse.rows("recommend", "--workload", workload, "--measured-only")
    assert [(row["accelerator"], row["benchmark"]) for row in rows] == [(chip, benchmark) for chip in measured]


def test_both_of_rubins_figures_are_shown(warehouse):
    conflicts = "SELECT chosen_value, other_value FROM spec_conflicts WHERE accelerator = 'rubin' ORDER BY 1"
    assert warehouse.sql(conflicts) == [(3600, 3000), (22_000, 19_200)]
