"""A transformer's shape, and the work that follows from it for each token."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeVar

import msgspec

from pillars.base.catalog.rules import load_rows
from pillars.base.database import Row

T = TypeVar("T")


class Shape(msgspec.Struct, frozen=True, kw_only=True):
    model: str
    total_parameters: float
    active_parameters: float
    layers: int
    hidden_size: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int
    attention: Literal["mha", "gqa", "mla", "sliding", "chunked", "mamba_hybrid"] = "gqa"
    window: int = 0
    windowed_layers: int = 0
    ffn_size: int = 0
    dense_ffn_layers: int = 0
    gated_ffn: bool = True
    experts: int = 0
    experts_per_token: int = 0
    expert_ffn_size: int = 0
    shared_expert_ffn_size: int = 0
    tied_embeddings: bool = False
    # Latent attention has narrower values than keys, and passes a compressed pair of them between chips.
    latent_value_dim: int = 0
    latent_pair_width: int = 0
    # A hybrid's layer is one block: attention, a feed-forward network or Mamba. Any other layer is the first two.
    ffn_only_layers: int = 0
    mamba_layers: int = 0
    mamba_inner_size: int = 0
    mamba_state_width: int = 0  # over all groups

    @property
    def is_hybrid(self) -> bool:
        return self.mamba_layers > 0

    @property
    def attention_layers(self) -> int:
        return self.layers - self.mamba_layers - self.ffn_only_layers

    @property
    def ffn_layers(self) -> int:
        return self.ffn_only_layers if self.is_hybrid else self.layers

    @property
    def expert_layers(self) -> int:
        return self.ffn_layers - self.dense_ffn_layers if self.experts else 0

    @property
    def head_parameters(self) -> float:
        return self.vocabulary * self.hidden_size

    @property
    def layer_parameters(self) -> float:
        """Those that a token passes, embeddings apart."""
        return self.active_parameters - self.head_parameters * (1 if self.tied_embeddings else 2)

    @property
    def expert_parameters(self) -> float:
        return self.expert_layers * self.experts * (2 + self.gated_ffn) * self.hidden_size * self.expert_ffn_size

    @property
    def routed_width(self) -> float:
        """The numbers that a token sends to experts, over all layers."""
        return self.expert_layers * self.experts_per_token * self.hidden_size

    @property
    def query_and_value_width(self) -> float:
        return self.heads * (self.head_dim + (self.latent_value_dim or self.head_dim))

    @property
    def key_and_value_width(self) -> float:
        return self.latent_pair_width or 2 * self.kv_heads * self.head_dim

    @property
    def activation_width(self) -> float:
        """The numbers that a token's forward pass leaves for its backward pass, over all layers."""
        routed = self.experts_per_token * self.expert_ffn_size + self.shared_expert_ffn_size
        ffn = self.dense_ffn_layers * self.ffn_size + self.expert_layers * routed
        attention = self.attention_layers * self.query_and_value_width * (1 + self.kv_heads / self.heads)
        # Mamba keeps its gate, its input and two state projections before and after their convolution, and its
        # output before and after its norm.
        mamba = self.mamba_layers * (5 * self.mamba_inner_size + 4 * self.mamba_state_width)
        norms = 2 * self.hidden_size * (self.attention_layers + self.ffn_layers + self.mamba_layers)
        return norms + attention + mamba + (2 + self.gated_ffn) * ffn + 2 * self.routed_width

    def keys_seen(self, sequence: int) -> float:
        """By the average token under a causal mask, over all layers."""
        window = min(self.window, sequence)
        in_window = window / 2 if self.attention == "chunked" else window * (1 - window / (2 * sequence))
        return (self.attention_layers - self.windowed_layers) * sequence / 2 + self.windowed_layers * in_window


@dataclass(frozen=True)
class Job:
    """Training a transformer on sequences of one length."""

    shape: Shape
    sequence: int
    is_lora: bool = False
    convergence: tuple[tuple[int, int], ...] = ()  # the reference's global batches, and the sequences that each needs

    @property
    def passes(self) -> int:
        """Matrix products for each weight: forward, backward, and its own gradient unless it is frozen."""
        return 2 if self.is_lora else 3


@cache
def shapes() -> dict[str, Shape]:
    """The catalog's models, by name."""
    return {row["model"]: parse_row(row, Shape) for row in load_rows("model_shapes.csv")}


def parse_row(row: Row, kind: type[T]) -> T:
    return msgspec.convert({column: cell for column, cell in row.items() if cell}, kind, strict=False)
