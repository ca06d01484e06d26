from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.base.catalog.accelerator_names import identify, typed_accelerator
from pillars.base.catalog.accelerators import accelerators
from pillars.base.errors import UsageError
from pillars.pipelines.submissions.parsers.facts import System
from pillars.pipelines.submissions.parsers.files import parse_file
from pillars.pipelines.submissions.scoring.systems import system_row
from tests.builders import system_json

SYSTEM_FOLDER = SimpleNamespace(submitter="Acme", name="box")


def described(text, encoding="utf-8"):
    return parse_file("system", iter([text.encode(encoding)]))


@given(st.integers(1, 20_000), st.integers(1, 72), st.sampled_from(["{}", "{}.0", " {:,} "]), st.booleans())
def test_counts_multiply_however_they_are_written(nodes, per_node, style, is_valid_json):
    text = system_json(nodes=style.format(nodes), per_node=per_node)
    system = described(text if is_valid_json else text[:-2] + ",\n}", "utf-8-sig")
    assert (system.node_count, system.accelerator_count) == (nodes, nodes * per_node)
    assert bool(system.oddities) != is_valid_json


@pytest.mark.parametrize("nodes", ["eight", "2 + 1", "1.5", "-4", "", "1e99"])
def test_a_count_that_is_no_count_is_unknown(nodes):
    system = described(system_json(nodes=nodes))
    assert system.accelerator_count is None
    assert "number_of_nodes" in system.oddities[0]


def test_a_description_printed_as_log_lines():
    text = """division: {"value": "closed"}\nentry: {"value": "{'framework': 'MXNet 19.05', 'nodes': \\"{"""
    system = described(text + """'num_nodes': '3', 'accelerator': 'Tesla V100-SXM2', 'num_accelerators': '8'}\\"}"}""")
    assert (system.division, system.accelerator_count, system.framework) == ("closed", 24, "MXNet 19.05")


@pytest.mark.parametrize(
    ("networking", "expected"),
    [
        ("Management: 1x Ethernet 100Gb/s, Compute: 8x ConnectX-6 IB HDR 200Gb/s", ("infiniband", 200, 8)),
        ("Storage: 2x IB NDR 400Gb/s, Compute: 4x RoCE 200Gb/s", ("ethernet", 200, 4)),
        ("8x IB NDR 400Gb/s + 200Gb/s Ethernet NIC", ("infiniband", 400, 8)),
        ("RoCE; bandwidth to PCIe: 504 GB/s", ("ethernet", None, None)),
        ("8x 400Gb/s RoCE Ethernet (no InfiniBand)", ("ethernet", 400, 8)),
        *(
            (f"2x 200Gb/s RoCE{denial}", ("ethernet", 200, 2))
            for denial in (", not IB", " without NDR InfiniBand", " instead of IB or OPA", ", non-InfiniBand")
        ),
        ("2x 200Gb/s RoCE (InfiniBand unused); 8x IB cards that are not used", ("ethernet", 200, 2)),
        ("No Ethernet but 4x non-blocking InfiniBand 200Gb/s", ("infiniband", 200, 4)),
        ("RoCE (not used in training); the Ethernet fabric carries storage", (None, None, None)),
        ("2x ConnectX-8 Ethernet NDR 4x200 Gb/s", ("ethernet", 200, 8)),
        ("8x NDR 400Gb/s", ("infiniband", 400, 8)),
        ("2x HDR100/100GbE", (None, None, None)),
        ("RoCE 1600 Gbps (4x 400 Gb)", ("ethernet", 400, 4)),
        ("1Gb Ethernet", (None, None, None)),
        ("Management: 100Gb/s Ethernet, Compute: 8x BlueField-3", (None, None, None)),
    ],
)
def test_the_fabric_is_the_compute_network(networking, expected):
    traits = described(system_json(nodes=2, host_networking=networking)).traits
    assert tuple(map(traits.get, ("fabric", "fabric_gbit_s", "fabric_ports_per_node"))) == expected


@pytest.mark.parametrize(
    ("fields", "trait", "value"),
    [
        ({"host_networking": "8x IB NDR 400Gb/s"}, "fabric", None),
        ({"cooling": "Air-cooled"}, "cooling", "air"),
        ({"hw_notes": "Liquid and air cooling"}, "cooling", "hybrid"),
        ({"cooling": "Air (no liquid cooling)"}, "cooling", "air"),
        ({"cooling": "Water instead of air"}, "cooling", "liquid"),
        ({"cooling": "Non-liquid"}, "cooling", None),
        ({"hw_notes": "The nodes are not liquid-cooled"}, "cooling", None),
        ({"cooling": "Passive"}, "cooling", None),
        ({"hw_notes": "GPU TDP:700W"}, "accelerator_power_w", 700),
        ({"hw_notes": "3000W power supply"}, "accelerator_power_w", None),
        ({"framework": "PyTorch Release 24.04"}, "framework_release", "24.04"),
        ({"framework": "PyTorch 22.09 or 22.04"}, "framework_release", None),
    ],
)
def test_traits_are_known_only_where_clear(fields, trait, value):
    assert described(system_json(**fields)).traits.get(trait) == value


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("NVIDIA A100 - PCIe - 80 GB", "a100-pcie-80gb"),
        ("NVIDIA A100-SXM4-40GB(400W)", "a100-sxm-40gb"),
        ("NVIDIA Blackwell Ultra GPU (GB300)", "gb300"),
        ("NVIDIA Rubin GPU", "rubin"),
        ("Intel(R) Gaudi(R) 2 AI Accelerator", "gaudi2"),
        *((name, None) for name in ("NVIDIA Rubin Ultra GPU", "NVIDIA Rubin CPX", "B200A", "NVIDIA B200 Ultra")),
        *((name, None) for name in ("H100-SXM5-188GB", "Gaudi 4", "AMD Instinct MI355X+", "TPU v5", "NVIDIA A100")),
    ],
)
def test_a_new_chip_is_never_taken_for_an_old_one(name, expected):
    assert identify(name) == expected


def test_every_chip_of_the_catalog_can_be_submitted_under_its_id():
    assert {chip: identify(chip) for chip in accelerators()} == {chip: chip for chip in accelerators()}


@pytest.mark.parametrize(
    ("chip", "names"),
    [
        ("tpu-7x", ["TPU v7 Ironwood", "Ironwood", "TPU7x", "Google TPUv7", "TPU7x (Ironwood)", "tpu-v7x"]),
        ("h100-sxm", ["NVIDIA H100 80GB", "Hopper H100", "H100SXM", "H100 SXM 5", "nvidia-h100-mega-80gb"]),
        ("b200", ["Blackwell B200", "NVIDIA HGX\u2122 B200"]),
        ("a100-pcie-80gb", ["Ampere A100 80G PCI-E"]),
        ("mi300x", ["AMD MI 300X", "MI300X CDNA 3"]),
        (None, ["TPU v8 Ironwood", "Ironwood 2", "Blackwell Ultra B200", "H100 Blackwell", "H100 120GB", "B200+"]),
    ],
)
def test_submitted_and_typed_names_follow_one_rule(chip, names):
    for name in names:
        assert system_row(SYSTEM_FOLDER, System(accelerator_name=name), {})["accelerator"] == chip, name
        if chip:
            assert typed_accelerator(name, accelerators()) == chip
        else:
            with pytest.raises(UsageError):
                typed_accelerator(name, accelerators())


@pytest.mark.parametrize(
    ("name", "memory", "chip"),
    [
        ("NVIDIA Hopper GPU (GH200)", "96 GB", "gh200-96gb"),
        ("GH200", "146831 MiB per GPU (as the driver has it)", "gh200-144gb"),
        ("GH200", "480 GB", None),
        ("GH200", "", None),
        ("A100", "80 GB", None),
        ("", "96 GB", None),
    ],
)
def test_memory_settles_a_variant_only_if_nothing_else_is_open(name, memory, chip):
    system = described(system_json(name, accelerator_memory_capacity=memory))
    assert system_row(SYSTEM_FOLDER, system, {})["accelerator"] == chip


def test_a_users_chip_is_found_by_its_id_name_and_vendor():
    own = {"z-1-5": {"name": "Zephyr 1.5", "vendor": "Acme"}, "z-15": {}, "y-300w": {}, "y-600w": {}}
    names = ["ACME Zephyr 1.5 GPU", "Z 1.5", "Z15", "Y 600W", "Y", "Acme", "Zephyr 1.5 Pro"]
    assert [identify(name, own) for name in names] == ["z-1-5", "z-1-5", "z-15", "y-600w", None, None, None]


def test_everyday_names_work_unless_ambiguous():
    chips = accelerators()
    typed = [typed_accelerator(name, chips) for name in ("B200", "H100", "h100 pcie", "NVIDIA H200", "A100 80GB")]
    assert typed == ["b200", "h100-sxm", "h100-pcie", "h200-sxm", "a100-sxm-80gb"]
    with pytest.raises(UsageError, match=r"could be .*a100-pcie-40gb"):
        typed_accelerator("A100", chips)
    with pytest.raises(UsageError, match="Nearest: mi300x"):
        typed_accelerator("mi300z", chips)
