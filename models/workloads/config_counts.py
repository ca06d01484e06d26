"""Counting a transformer's layers and weights from the keys of its config."""

from typing import Annotated, Literal

import msgspec

from pillars.models.workloads.shapes import Shape

Size = Annotated[int, msgspec.Meta(ge=1, le=10_000_000)]
Count = Annotated[int, msgspec.Meta(ge=0, le=10_000_000)]


class MissingKeyError(ValueError):
    """Its message is the key."""


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """The keys that decide a shape, under their most usual names."""

    hidden_size: Size
    num_hidden_layers: Annotated[int, msgspec.Meta(ge=1, le=1000)]
    num_attention_heads: Size
    vocab_size: Size
    tie_word_embeddings: bool = False
    learned_positions: Count = 0

    num_key_value_heads: Size | None = None
    head_dim: Size | None = None
    multi_query: bool = False
    new_decoder_architecture: bool = False  # Falcon's, which overrides multi_query
    # Gemma 4's layers without a window have heads of their own, and may use their keys as values.
    global_head_dim: Size | None = None
    num_global_key_value_heads: Size | None = None
    attention_k_eq_v: bool = False

    kv_lora_rank: Size | None = None
    q_lora_rank: Size | None = None
    qk_nope_head_dim: Size | None = None
    qk_rope_head_dim: Size | None = None
    v_head_dim: Size | None = None

    use_sliding_window: bool = True
    sliding_window: Size | None = None
    sliding_window_pattern: Size | None = None  # every nth layer has no window
    max_window_layers: Count | None = None  # the first n layers have no window
    no_rope_layers: list[Literal[0, 1]] | None = None  # Llama 4's layers with a 1 have a window
    layer_types: list[Literal["full_attention", "sliding_attention", "chunked_attention"]] | None = None

    intermediate_size: Size | None = None
    expansion_ratio: Annotated[float, msgspec.Meta(ge=1, le=100)] | None = None

    enable_moe_block: bool = True
    num_experts: Size | None = None
    num_experts_per_tok: Size | None = None
    moe_intermediate_size: Size | None = None
    n_shared_experts: Count | None = None
    shared_expert_intermediate_size: Count | None = None
    first_k_dense_replace: Count = 0
    moe_layer_freq: Size = 1  # experts in the first of every n layers
    decoder_sparse_step: Size = 1  # experts in the last of every n layers
    mlp_only_layers: list[Count] | None = None
    moe_layers: list[Count] | None = None


def count_shape(name: str, config: Config, *, is_gated: bool, is_chunked: bool, has_experts: bool) -> Shape:
    """Norms and biases are left out, as in the catalog. Raises ValueError for keys that contradict each other."""
    layers, hidden, heads = config.num_hidden_layers, config.hidden_size, config.num_attention_heads
    kv_heads, head_dim, windowed = _kv_heads(config), _head_dim(config), _windowed_layers(config)
    expert_layers = _expert_layers(config) if has_experts and config.enable_moe_block else 0
    ffn_size = _ffn_size(config) if expert_layers < layers else 0
    experts, chosen, expert_size, shared_size = _experts(config) if expert_layers else (0, 0, 0, 0)

    if config.kv_lora_rank:
        if windowed:
            raise ValueError("Pillars does not count latent attention with a window")
        attention = layers * _latent_weights(config)
    else:
        attention = windowed * 2 * hidden * (heads + kv_heads) * head_dim + (layers - windowed) * _full_weights(config)
    for_a_width = (2 + is_gated) * hidden
    ffn = for_a_width * ((layers - expert_layers) * ffn_size + expert_layers * shared_size)
    routers = expert_layers * experts * hidden
    embeddings = hidden * (config.vocab_size * (1 if config.tie_word_embeddings else 2) + config.learned_positions)
    always_used = attention + ffn + routers + embeddings
    for_an_expert = expert_layers * for_a_width * expert_size

    kind: Literal["mha", "gqa", "mla", "sliding", "chunked"] = "mha" if kv_heads == heads else "gqa"
    if windowed:
        kind = "chunked" if is_chunked else "sliding"
    return Shape(
        model=name,
        total_parameters=float(always_used + experts * for_an_expert),
        active_parameters=float(always_used + chosen * for_an_expert),
        layers=layers,
        hidden_size=hidden,
        heads=heads,
        kv_heads=kv_heads,
        head_dim=head_dim,
        vocabulary=config.vocab_size,
        attention="mla" if config.kv_lora_rank else kind,
        window=_needed(config, "sliding_window") if windowed else 0,
        windowed_layers=windowed,
        ffn_size=ffn_size,
        dense_ffn_layers=layers - expert_layers,
        gated_ffn=is_gated,
        experts=experts,
        experts_per_token=chosen,
        expert_ffn_size=expert_size,
        shared_expert_ffn_size=shared_size,
        tied_embeddings=config.tie_word_embeddings,
        latent_value_dim=config.v_head_dim or 0,
        latent_pair_width=(config.kv_lora_rank or 0) + (config.qk_rope_head_dim or 0),
    )


def _needed(config: Config, key: str) -> int:
    value: int | None = getattr(config, key)
    if not value:
        raise MissingKeyError(key)
    return value


def _kv_heads(config: Config) -> int:
    if config.multi_query and not config.new_decoder_architecture:
        return 1
    heads = config.num_attention_heads
    for kv_heads in (config.num_key_value_heads, config.num_global_key_value_heads):
        if kv_heads and heads % kv_heads:
            raise ValueError(f"{heads} attention heads cannot share {kv_heads} key and value heads evenly")
    return config.num_key_value_heads or heads


def _head_dim(config: Config) -> int:
    if config.kv_lora_rank or config.v_head_dim:
        return _needed(config, "qk_nope_head_dim") + _needed(config, "qk_rope_head_dim")
    if not config.head_dim and config.hidden_size % config.num_attention_heads:
        raise ValueError(
            f"a hidden size of {config.hidden_size} does not divide into {config.num_attention_heads} attention heads"
        )
    return config.head_dim or config.hidden_size // config.num_attention_heads


def _full_weights(config: Config) -> int:
    """Those of the attention in a layer without a window."""
    kv_heads = (config.attention_k_eq_v and config.num_global_key_value_heads) or _kv_heads(config)
    projected_heads = 2 * config.num_attention_heads + (1 if config.attention_k_eq_v else 2) * kv_heads
    return config.hidden_size * projected_heads * (config.global_head_dim or _head_dim(config))


def _latent_weights(config: Config) -> int:
    hidden, heads = config.hidden_size, config.num_attention_heads
    rank, value = _needed(config, "kv_lora_rank"), _needed(config, "v_head_dim")
    plain, rotary = _needed(config, "qk_nope_head_dim"), _needed(config, "qk_rope_head_dim")
    query_width = heads * (plain + rotary)
    queries = config.q_lora_rank * (hidden + query_width) if config.q_lora_rank else hidden * query_width
    return queries + hidden * (rank + rotary) + rank * heads * (plain + value) + heads * value * hidden


def _windowed_layers(config: Config) -> int:
    layers, every = config.num_hidden_layers, config.sliding_window_pattern
    listed = [kind != "full_attention" for kind in config.layer_types or ()] or config.no_rope_layers
    if listed:
        if len(listed) != layers:
            raise ValueError(f"it lists the attention of {len(listed)} layers, but has {layers} layers")
        return sum(listed) if config.use_sliding_window else 0
    if not (config.use_sliding_window and config.sliding_window):
        return 0
    return sum(not every or (layer + 1) % every > 0 for layer in range(config.max_window_layers or 0, layers))


def _ffn_size(config: Config) -> int:
    if config.expansion_ratio and not config.intermediate_size:
        return int(config.expansion_ratio * config.hidden_size)
    return _needed(config, "intermediate_size")


def _expert_layers(config: Config) -> int:
    layers, dense = config.num_hidden_layers, set(config.mlp_only_layers or ())
    last_listed = max(dense.union(config.moe_layers or ()), default=0)
    if last_listed >= layers or config.first_k_dense_replace > layers:
        raise ValueError(f"its dense and expert layers reach past its {layers} layers")
    if config.moe_layers is not None:
        return len(set(config.moe_layers))
    return sum(
        layer % config.moe_layer_freq == 0 and (layer + 1) % config.decoder_sparse_step == 0 and layer not in dense
        for layer in range(config.first_k_dense_replace, layers)
    )


def _experts(config: Config) -> tuple[int, int, int, int]:
    """How many there are, how many a token uses, the width of one, and the width of the shared ones together."""
    experts, chosen = _needed(config, "num_experts"), _needed(config, "num_experts_per_tok")
    if chosen > experts:
        raise ValueError(f"a token cannot use {chosen} of {experts} experts")
    size = _needed(config, "moe_intermediate_size")
    return experts, chosen, size, config.shared_expert_intermediate_size or (config.n_shared_experts or 0) * size
