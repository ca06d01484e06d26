"""The chips and platforms that Pillars knows, and the figures transcribed for them."""

from functools import cache
from typing import Any

import msgspec

from pillars.base.catalog.rules import load, load_rows


class StandIn(msgspec.Struct, forbid_unknown_fields=True):
    like: str
    figures: dict[str, float]
    remark: str


class Traits(msgspec.Struct, forbid_unknown_fields=True):
    never_throttled: set[str]
    vendors_with_mesh_layouts: set[str]
    vendors_that_quote_sparsity: set[str]
    refreshes: dict[str, str]
    softmax: dict[str, tuple[float, float]]
    stand_ins: dict[str, StandIn]


@cache
def traits() -> Traits:
    return load("chip_traits.toml", Traits)


@cache
def accelerators() -> dict[str, dict[str, Any]]:
    """Each chip's description, by its id."""
    return {
        row["accelerator"]: row
        | {
            "release_year": int(row["release_year"]),
            "is_bridge_optional": row["is_bridge_optional"] == "true",
            "is_memory_on_chip": row["is_memory_on_chip"] == "true",
            "is_user_defined": False,
        }
        for row in load_rows("accelerators.csv")
    }


def platforms() -> list[dict[str, Any]]:
    return [row | {"accelerator_count": int(row["accelerator_count"])} for row in load_rows("platforms.csv")]


def transcribed_figures() -> list[dict[str, Any]]:
    documents = load("accelerator_figures.toml", dict[str, Any])
    return [
        {
            "accelerator": accelerator,
            "field": field,
            "source": source,
            "source_title": document["title"],
            "source_kind": document["kind"],
            "source_url": document.get("url"),
            "is_cross_check": False,
        }
        | (figure if isinstance(figure, dict) else {"value": figure})
        for source, document in documents.items()
        for accelerator, figures in document["chips"].items()
        for field, figure in figures.items()
    ]
