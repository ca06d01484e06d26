import csv
import json
import random
from pathlib import Path

import msgspec
import pytest

from pillars.base.errors import PillarsError, UsageError
from pillars.models.workloads.named_models import find_shape, usual_dense
from pillars.models.workloads.shapes import shapes

SMALL = {
    "model_type": "llama",
    "hidden_size": 64,
    "num_hidden_layers": 12,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
    "intermediate_size": 256,
    "vocab_size": 1000,
}
ATTENTION, FFN, TABLE = 2 * 64 * 64 + 2 * 64 * 16, 3 * 64 * 256, 64 * 1000
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 32}
LATENT = {"kv_lora_rank": 16, "qk_nope_head_dim": 8, "qk_rope_head_dim": 4, "v_head_dim": 6}


@pytest.fixture
def read(tmp_path):
    def read(base=SMALL, **keys):
        (tmp_path / "mine.json").write_text(json.dumps(base | keys))
        return find_shape("mine.json", tmp_path)

    return read


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("meta-llama/Llama-3.1-70B", "llama-3.1-70b"),
        ("meta-llama/Meta-Llama-3.1-8B-Instruct", "llama-3.1-8b"),
        (" llama3.1 405B ", "llama-3.1-405b"),
        ("llama_3_1_8b", "llama-3.1-8b"),
        ("Llama-2-7b-chat-hf", "llama-2-7b"),
        ("GPT3 175B", "gpt-3-175b"),
        ("Qwen/Qwen3-30B-A3B-Instruct-2507", "qwen3-30b-a3b"),
        ("mistralai/Mixtral-8x7B-Instruct-v0.1", "mixtral-8x7b"),
        ("nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16", "nemotron-3-nano"),
    ],
)
def test_a_name_may_be_spelled_as_its_publisher_does(typed, name):
    assert find_shape(typed) == shapes()[name]


def test_no_two_catalog_names_are_spelled_alike():
    assert all(find_shape(name.upper()).model == name for name in shapes())


@pytest.mark.parametrize(
    "typed",
    ["llama-3-70b", "llama-31-8b", "llama-3-1.8b", "deepseek-v2-lite", "deepseek-v3.2", "mpt-1.3b", "", "x" * 999],
)
def test_a_near_name_is_never_taken_for_another_model(typed):
    with pytest.raises(UsageError, match=r"Unknown model .* Nearest: .* config\.json"):
        find_shape(typed)


def test_every_reference_model_is_in_the_catalog(shared_data):
    with (shared_data / "reference" / "llm_shapes.csv").open() as file:
        for row in csv.DictReader(file):
            assert find_shape(row["model"]).total_parameters == float(row["total_parameters"])


@pytest.mark.parametrize("name", ["deepseek-v3", "gpt-oss-20b", "llama-3.1-8b", "llama-3.1-405b"])
def test_a_real_config_gives_the_catalogs_shape(shared_data, name):
    counted = find_shape(shared_data / "model_configs" / f"{name}.json")
    expected = msgspec.structs.asdict(shapes()[name]) | {"model": f"{name}.json"}
    for count in ("total_parameters", "active_parameters"):
        expected[count] = pytest.approx(expected[count], rel=1e-3)
    assert msgspec.structs.asdict(counted) == expected


def test_a_hybrids_layers_are_counted_by_kind():
    shape = find_shape("nemotron-3-nano")
    assert (shape.attention_layers, shape.expert_layers, shape.mamba_layers) == (6, 23, 23)
    assert shape.keys_seen(8192) == 6 * 4096
    assert shape.routed_width == 23 * 6 * 2688
    unused = shape.expert_parameters * (1 - shape.experts_per_token / shape.experts)
    assert shape.total_parameters - unused == pytest.approx(shape.active_parameters, rel=1e-3)
    narrower = msgspec.structs.replace(shape, mamba_inner_size=4095)
    assert shape.activation_width - narrower.activation_width == 5 * 23
    assert [name for name, each in shapes().items() if each.is_hybrid] == ["nemotron-3-nano"]


def test_a_folder_a_byte_order_mark_and_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "config.json").write_text(json.dumps(SMALL), encoding="utf-8-sig")
    shape = find_shape("run", tmp_path)
    assert shape.model == "run/config.json"
    assert shape.total_parameters == shape.active_parameters == 12 * (ATTENTION + FFN) + 2 * TABLE
    monkeypatch.chdir(tmp_path / "run")
    assert {find_shape("."), find_shape("config.json"), find_shape(Path("../run"))} == {shape}


def test_a_folder_does_not_shadow_an_exact_catalog_name(tmp_path):
    (tmp_path / "mpt-7b").mkdir()
    (tmp_path / "mpt-7b" / "config.json").write_text(json.dumps(SMALL))
    assert [find_shape(typed, tmp_path).layers for typed in ("mpt-7b", "./mpt-7b")] == [32, 12]


@pytest.mark.parametrize(
    ("keys", "window", "layers"),
    [
        ({"model_type": "mistral"}, 4096, 12),
        ({"model_type": "mistral", "sliding_window": None}, 0, 0),
        ({"model_type": "qwen2", "sliding_window": 32, "max_window_layers": 4}, 0, 0),
        ({"model_type": "qwen2", "sliding_window": 32, "max_window_layers": 4, "use_sliding_window": True}, 32, 8),
        ({"model_type": "gemma2"}, 4096, 6),
        ({"model_type": "gemma3_text", "sliding_window_pattern": None}, 4096, 10),
        ({"model_type": "gemma3_text", "sliding_window_pattern": 3}, 4096, 8),
        ({"model_type": "olmo3", "layer_types": ["sliding_attention"] + 11 * ["full_attention"]}, 4096, 1),
    ],
)
def test_windows_follow_the_familys_rule(read, keys, window, layers):
    shape = read(**keys)
    assert (shape.window, shape.windowed_layers, shape.attention) == (window, layers, "sliding" if layers else "gqa")


def test_gemmas_nested_config_takes_the_familys_defaults(read):
    text = {"hidden_size": 2560, "intermediate_size": 10240, "num_hidden_layers": 34, "sliding_window": 1024}
    shape = read({"model_type": "gemma3", "text_config": text, "vision_config": {"hidden_size": 8}})
    assert shape.total_parameters == pytest.approx(3.88e9, rel=1e-3)  # Gemma 3 4B without its image encoder
    assert (shape.tied_embeddings, shape.windowed_layers) == (True, 29)


def test_latent_attention_and_shared_experts_take_their_widths_from_the_config(read):
    experts = {"n_routed_experts": 8, "n_shared_experts": 2, "first_k_dense_replace": 3, **EXPERTS}
    shape = read(model_type="deepseek_v2", q_lora_rank=None, **experts, **LATENT)
    attention = 64 * 8 * 12 + 64 * 20 + 16 * 8 * 14 + 8 * 6 * 64
    always_used = 12 * attention + 3 * FFN + 9 * (64 * 8 + 2 * 3 * 64 * 32) + 2 * TABLE
    assert shape.total_parameters == always_used + 9 * 8 * 3 * 64 * 32
    assert shape.active_parameters == always_used + 9 * 2 * 3 * 64 * 32
    assert (shape.attention, shape.query_and_value_width, shape.key_and_value_width) == ("mla", 8 * 18, 20)


def test_expert_layers_may_alternate_with_dense_ones(read):
    qwen = read(model_type="qwen3_moe", num_experts=8, decoder_sparse_step=2, mlp_only_layers=[0, 1], **EXPERTS)
    assert qwen.expert_layers == 5
    llama = read(model_type="llama4_text", num_local_experts=8, num_experts_per_tok=1, interleave_moe_layer_step=3)
    assert (llama.expert_layers, llama.expert_ffn_size, llama.shared_expert_ffn_size) == (4, 256, 256)
    assert (llama.ffn_size, llama.attention, llama.windowed_layers) == (16384, "chunked", 9)


def test_older_families_have_their_own_names_for_keys(read):
    gpt2 = read({"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_head": 12, "vocab_size": 50257})
    assert gpt2.total_parameters == pytest.approx(124.4e6, rel=1e-3)
    assert read(model_type="falcon", num_kv_heads=4).kv_heads == 1
    assert read(model_type="falcon", num_kv_heads=4, new_decoder_architecture=True).kv_heads == 4


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        *(({"model_type": kind}, f'"{kind}" is not one') for kind in ("jamba", "nemotron_h", "bert", "t5", "llava")),
        ({"model_type": "gemma3", "text_config": {"model_type": "mamba"}}, '"mamba" is not one'),
        ({"model_type": "gemma3"}, "needs a text_config"),
        ({"model_type": ["llama"]}, "no model_type"),
        ({"architectures": ["LlamaBidirectionalModel"]}, "LlamaBidirectionalModel"),
        ({"num_local_experts": 8}, "num_local_experts.* changes the llama architecture"),
        ({"mamba_d_state": 16}, "mamba_d_state"),
        ({"sliding_window": 16}, "sliding_window"),
        ({"model_type": "mpt", "attn_config": {"prefix_lm": True}}, "prefix_lm"),
        ({"layer_types": 12 * ["linear_attention"]}, "linear_attention"),
        ({"layer_types": ["full_attention"]}, "1 layers, but has 12"),
        *(({"hidden_size": bad}, "hidden_size cannot be") for bad in ("64", 0, -64, True, 64.5, 10**30, float("nan"))),
        ({"tie_word_embeddings": "false"}, "tie_word_embeddings cannot be"),
        ({"vocab_size": None}, "lacks vocab_size"),
        ({"num_key_value_heads": 3}, "cannot share 3"),
        ({"num_attention_heads": 6}, "does not divide into 6"),
        ({"model_type": "gpt2", "n_embd": 128}, "n_embd and hidden_size disagree"),
        ({"model_type": "mixtral", "num_experts_per_tok": 2}, "lacks num_local_experts"),
        ({"model_type": "mixtral", "num_experts_per_tok": 9, "num_local_experts": 8}, "9 of 8 experts"),
    ],
)
def test_a_config_that_cannot_be_counted_is_refused_with_its_cause(read, keys, cause):
    with pytest.raises(PillarsError, match=rf"mine\.json.*{cause}"):
        read(**keys)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b"\x89PNG\xff\xfe", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"name": "package"}', "no model_type"),
        (b'{"n_layer": 1, "n_layer": 2}', "two values"),
        (b'{"a":' + 30 * b"[" + 30 * b"]" + b"}", "nested"),
        (10**5 * b"[", "nested"),
        (9 * 2**20 * b" ", "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_config_is_refused(tmp_path, content, cause):
    (tmp_path / "weights").write_bytes(content)
    with pytest.raises(PillarsError, match=f"weights.*{cause}"):
        find_shape("weights", tmp_path)


@pytest.mark.parametrize("typed", ["absent.json", "./llama-3.1-8b", "."])
def test_a_missing_file_is_named(tmp_path, typed):
    with pytest.raises(PillarsError, match=f"{tmp_path.name}.*No such file"):
        find_shape(typed, tmp_path)


def test_a_damaged_config_is_refused_or_consistent(read):
    rng = random.Random(0)
    base = SMALL | EXPERTS | LATENT | {"model_type": "deepseek_v3", "n_routed_experts": 8}
    keys = [*base, "architectures", "layer_types", "moe_layer_freq", "first_k_dense_replace", "attn_config"]
    counted = 0
    for _ in range(300):
        try:
            shape = read(base, **{rng.choice(keys): rng.choice([None, 0, 1, 2, 16, -1, 0.5, True, "x", [], [1], {}])})
        except PillarsError:
            continue
        counted += 1
        assert 0 < shape.layer_parameters < shape.active_parameters <= shape.total_parameters
        assert shape.expert_parameters < shape.total_parameters
    assert 50 < counted < 250


@pytest.mark.parametrize("name", ["llama-3.1-8b", "llama-3.1-70b", "llama-3.1-405b"])
def test_a_usual_model_is_like_the_real_one_of_its_size(name):
    real = shapes()[name]
    assert msgspec.structs.replace(usual_dense(real.total_parameters), model=name) == real


def test_a_usual_models_widths_add_up_to_its_size():
    rng = random.Random(0)
    for size in [1e7, 1e13, *(10 ** rng.uniform(7, 13) for _ in range(500))]:
        shape = usual_dense(size)
        widths = shape.query_and_value_width + shape.key_and_value_width + 3 * shape.ffn_size
        assert shape.total_parameters == size
        assert shape.layers * shape.hidden_size * widths == pytest.approx(shape.layer_parameters, rel=1e-3)
        assert shape.heads % 8 == shape.heads % shape.kv_heads == 0
        assert shape.layers >= 6
        assert 2.5 < shape.ffn_size / shape.hidden_size < 5


@pytest.mark.parametrize("size", [0, -8e9, 70, 9.9e6, 1.1e13, float("nan"), float("inf")])
def test_a_size_outside_the_range_is_refused(size):
    with pytest.raises(UsageError, match="10M to 10T"):
        usual_dense(size)


def test_the_docs_list_every_name_and_type(read):
    page = (Path(__file__).parents[2] / "docs" / "models-to-plan.md").read_text()
    with pytest.raises(PillarsError) as refusal:
        read(model_type="mamba")
    kinds = str(refusal.value).split("It knows ")[1].removesuffix(".").split(", ")
    assert [name for name in (*shapes(), *kinds) if f"`{name}`" not in page] == []
