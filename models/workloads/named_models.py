"""The shape of the model that a user means: by its name, its Hugging Face config.json or its size alone."""

import os
import re
from functools import cache
from pathlib import Path

import numpy as np

from pillars.base.errors import UsageError, unknown_name
from pillars.models.workloads.config_files import read_shape
from pillars.models.workloads.shapes import Shape, shapes

# Publishers' longer names for the catalog's models.
_PUBLISHED_NAMES = {
    "meta-llama-3.1-8b": "llama-3.1-8b",
    "meta-llama-3.1-70b": "llama-3.1-70b",
    "meta-llama-3.1-405b": "llama-3.1-405b",
    "llama-4-scout-17b-16e": "llama-4-scout",
    "llama-4-maverick-17b-128e": "llama-4-maverick",
    "deepseek-v3-0324": "deepseek-v3",
    "kimi-k2-0905": "kimi-k2",
    "qwen3-30b-a3b-2507": "qwen3-30b-a3b",
    "qwen3-235b-a22b-2507": "qwen3-235b-a22b",
    "olmo-3-1025-7b": "olmo-3-7b",
    "olmo-3-1125-32b": "olmo-3-32b",
    "mistral-7b-v0.2": "mistral-7b",
    "mixtral-8x7b-v0.1": "mixtral-8x7b",
    "mixtral-8x22b-v0.1": "mixtral-8x22b",
    "nemotron-3-nano-30b-a3b": "nemotron-3-nano",
    "nvidia-nemotron-3-nano-30b-a3b": "nemotron-3-nano",
}
# Words that say how a model was tuned or stored, and nothing of its shape.
_VARIANTS = re.compile(r"-(?:instruct|chat|base|it|pt|think|thinking|hf|bf16|fp8|nvfp4)(?=-|$)")
_HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?([^/\\]*)")

_FEWEST_PARAMETERS, _MOST_PARAMETERS = 1e7, 1e13
_USUAL_VOCABULARY, _USUAL_KV_HEADS = 128_256, 8
# Parameters, hidden size and feed-forward size: Llama 3's from 1B to 405B, and their trend beyond.
_USUAL_WIDTHS = (
    (1e7, 256, 1024),
    (1.2e9, 2048, 8192),
    (8e9, 4096, 14336),
    (7e10, 8192, 28672),
    (4.05e11, 16384, 53248),
    (1e13, 49152, 159744),
)


def find_shape(model: str | Path, folder: Path | None = None) -> Shape:
    """`model` is a catalog name, a config.json or a folder with one. A relative path starts at `folder`."""
    if isinstance(model, str) and model in shapes():
        return shapes()[model]
    typed = str(model).strip()
    path = (folder or Path()) / os.path.expanduser(typed)  # noqa: PTH111 (Path's raises for an unknown user)
    name = _HUB_NAME.fullmatch(typed)
    if isinstance(model, Path) or not name or typed.lower().endswith(".json") or (typed and _holds_config(path)):
        return read_shape(path)
    if shape := _shapes_by_spelling().get(_spelling(name[1])):
        return shape
    if typed and os.path.exists(path):  # noqa: PTH110 (Path's raises for a name that is too long)
        return read_shape(path)
    raise UsageError(f"{unknown_name('model', name[1], shapes())} For another model, give the path of its config.json.")


def _holds_config(path: Path) -> bool:
    return os.path.isfile(path / "config.json")  # noqa: PTH113


def _spelling(name: str) -> str:
    """Separators count only between digits."""
    words = _VARIANTS.sub("", re.sub(r"[\s_-]+", "-", name.lower()))
    return re.sub(r"(?<!\d)-|-(?!\d)", "", words)


@cache
def _shapes_by_spelling() -> dict[str, Shape]:
    named = shapes() | {published: shapes()[name] for published, name in _PUBLISHED_NAMES.items()}
    return {_spelling(form): shape for name, shape in named.items() for form in (name, name.replace(".", "-"))}


def usual_dense(parameters: float) -> Shape:
    """A dense model of that size, in the proportions of Llama 3."""
    if not _FEWEST_PARAMETERS <= parameters <= _MOST_PARAMETERS:
        raise UsageError(f"A model given by its size must have 10M to 10T parameters, not {parameters:,.15g}.")
    sizes, *columns = np.log(_USUAL_WIDTHS).T
    width, ffn_width = (float(np.exp(np.interp(np.log(float(parameters)), sizes, column))) for column in columns)
    head_dim = 128 if width > 2560 else 64 if width > 384 else 32
    heads = _USUAL_KV_HEADS * round(width / head_dim / _USUAL_KV_HEADS)
    hidden = heads * head_dim
    kv_heads = min(_USUAL_KV_HEADS, heads // 2)
    # Small models share one table between input and output, and keep it to a quarter of their size.
    tables = 1 if parameters < 5e9 else 2
    vocabulary = min(_USUAL_VOCABULARY, 128 * int(parameters / 4 / hidden / 128))
    in_layers = parameters - tables * vocabulary * hidden
    attention = 2 * hidden * (heads + kv_heads) * head_dim
    layers = 2 * round(in_layers / (attention + 3 * ffn_width / width * hidden**2) / 2)
    return Shape(
        model=f"dense-{parameters / 1e9:g}b" if parameters >= 1e9 else f"dense-{parameters / 1e6:g}m",
        total_parameters=float(parameters),
        active_parameters=float(parameters),
        layers=layers,
        hidden_size=hidden,
        heads=heads,
        kv_heads=kv_heads,
        head_dim=head_dim,
        vocabulary=vocabulary,
        ffn_size=round((in_layers / layers - attention) / (3 * hidden)),
        dense_ffn_layers=layers,
        tied_embeddings=tables == 1,
    )
