"""From the name of a chip, as submitted or typed, to its id."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

import msgspec

from pillars.base.catalog.accelerators import accelerators
from pillars.base.catalog.rules import load, squeeze
from pillars.base.errors import UsageError, unknown_name

Chips = Mapping[str, Mapping[str, Any]]  # by id, each with its name and vendor where they are known

_RESPELLINGS = (
    (r"\+", " plus "),
    (r"\b\d+ ?w\b", " "),
    (r"\bpci[ -]?e(xpress)?\b", "pcie"),
    (r"(?<=[\ds])(?=sxm|pcie|nvl)|(?<=\btpu)(?=v?\d)|(?<=\brtx)(?=a?\d|pro)", " "),
    (r"\b(mi|sxm|nvl)[ -](?=\d{3}x\b|\d\b|72\b)", r"\1"),
    (r"\b(\d+) ?gi?b?\b", r"\1gb"),
)


class _Names(msgspec.Struct, forbid_unknown_fields=True):
    ignored: set[str]
    usual: dict[str, list[str]]
    exact: dict[str, list[str]]
    instances: dict[str, str]
    counted_in_slices: dict[str, int]


@cache
def _names() -> _Names:
    return load("accelerator_names.toml", _Names)


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    text = unicodedata.normalize("NFKC", name.replace("\u2122", " ")).lower().replace("_", " ")
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return frozenset(re.findall(r"[^\W_]+", text)) - _names().ignored


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """Squeezed, but Z+ is not Z, nor is Z 1.5 the same as Z 15."""
    return squeeze(re.sub(r"(?<=\d)[\W_]+(?=\d)", "dot", name.replace("+", "plus")))


@cache
def _spellings(is_usual: bool) -> list[tuple[str, set[str], set[str]]]:
    """Each spelling's chip, the words that it must have, and those that it may have."""
    return [
        (
            accelerator,
            {word for word in spelling if not word.endswith("?")},
            {word.removesuffix("?") for word in spelling} | _words(accelerators()[accelerator]["architecture"]),
        )
        for accelerator, spellings in (_names().usual if is_usual else _names().exact).items()
        for spelling in map(str.split, spellings)
    ]


def _spelled(name: str, is_usual: bool = False) -> str | None:
    words = _words(name)
    return next((chip for chip, required, allowed in _spellings(is_usual) if required <= words <= allowed), None)


def with_same_id(name: str, ids: Iterable[str]) -> str | None:
    key = _key(name)
    return next((accelerator for accelerator in ids if _key(accelerator) == key), None)


def identify(name: str, chips: Chips | None = None) -> str | None:
    """The one rule: the id of the catalog's chip, or of another among `chips`, that has this name."""
    own = {key: chip for key, chip in (chips or {}).items() if key not in accelerators()}
    if found := with_same_id(name, [*own, *accelerators()]) or _spelled(name) or _spelled(name, is_usual=True):
        return found
    words = _words(name)
    matching = [
        key
        for key, chip in own.items()
        for vendor in [_words(chip.get("vendor") or "")]
        if words - vendor and words - vendor in (_words(key) - vendor, _words(chip.get("name") or key) - vendor)
    ]
    return matching[0] if len(matching) == 1 else None


def leaves_variant_open(name: str) -> bool:
    """Whether the name is taken for the usual variant, as H100 is for the SXM module."""
    return _spelled(name) is None and _spelled(name, is_usual=True) is not None


def variant_words(instance: str) -> str:
    """What the name of a cloud's instance says of its chips' variant."""
    known = [words for pattern, words in _names().instances.items() if re.search(pattern, instance, re.IGNORECASE)]
    # Memory counts only beside the chip's name or its form, since the host has some too.
    plain = re.sub(r"[\W_]+", " ", re.sub(r"(?i)pci[ -]?e(xpress)?", "pcie", instance)).lower()
    forms = re.findall(r"(?<![a-z])(?:sxm|pcie|nvl(?! ?\d))", plain)
    sizes = re.findall(r"\ba100 (?:sxm\d? |pcie )?([48]0) ?gb?\b", plain)
    return " ".join([*known, *forms, *(f"{size}GB" for size in sizes)])


def slice_named(name: str) -> tuple[str, float] | None:
    """The chip and the count of a TPU slice, such as v5p-128."""
    parts = re.fullmatch(r"(?:(?:cloud )?tpu[ _-]?)?(v?\d\w*)-([1-9]\d{0,4})", name.lower())
    if parts and (chip := _spelled(f"tpu {parts[1]}")) in _names().counted_in_slices:
        return str(chip), int(parts[2]) / _names().counted_in_slices[str(chip)]
    return None


def variants(name: str, ids: Iterable[str]) -> list[str]:
    words = _words(name)
    return [accelerator for accelerator in ids if words and words <= _words(accelerator)]


def namesakes(name: str) -> list[str]:
    """Up to three chips of the catalog that an unknown name is close to."""
    words = _words(name)
    within = [chip for chip, required, _ in _spellings(True) + _spellings(False) if required <= words]
    family = [key for key in accelerators() if re.search(r"\d", model := key.split("-")[0]) and model in words]
    plain = "-".join(word for word in re.findall(r"[^\W_]+", name.lower()) if word not in _names().ignored)
    return list(dict.fromkeys((*within, *family, *get_close_matches(plain, accelerators(), cutoff=0.75))))[:3]


def typed_accelerator(text: str, available: Chips) -> str:
    """The chip among `available` that a user means; a UsageError where that is not clear."""
    found = identify(text, available)
    if found is not None and found in available:
        return found
    if len(possible := variants(text, available)) > 1:
        raise UsageError(f"{text!r} could be {', '.join(possible)}. Name one of them.")
    raise unknown_name("accelerator", text, possible or available)
