"""What the name of a system, a folder or a config says of its machine."""

import re
from functools import cache

from pillars.base.catalog.accelerators import accelerators
from pillars.pipelines.submissions.setups.conventions import conventions

# An x next to a digit multiplies, as in 2xXE9680Lx8B200. A form factor may be fused to its chip.
_SEPARATOR = re.compile(r"[\W_]+|(?<=\d)x(?=[a-zA-Z\d])|x(?=\d)|(?i:(?=pcie|sxm|nvl))")
_NO_MODEL = re.compile(
    r"\D*|\d{1,3}|\d+(?:gb?|w|b|k|nodes?|gpus?)|"
    r"(?:n|ngpu|ngc|v|gbs|mbs|sxm|pcie|nvl|gen|tp|pp|cp|ep|(?:mx|nv)?fp|bf)\d.*"
)
_CHIP_PREFIX = re.compile(r"\d*|[a-z]{3,}")


def _words(name: str) -> list[str]:
    return [word.lower() for word in _SEPARATOR.split(name) if word]


@cache
def family(accelerator: str) -> str:
    """`h100` for `h100-sxm`, `v5p` for `tpu-v5p` and `4090` for `rtx-4090`."""
    return next((part for part in accelerator.split("-") if re.search(r"\d", part)), accelerator)


@cache
def _chip(word: str) -> str | None:
    """A count or a maker may be fused to the chip, as in 8b200 and dgxb200. One letter makes another chip: gb200."""
    families = sorted({family(accelerator) for accelerator in accelerators()}, key=len, reverse=True)
    fused = (name for name in families if word.endswith(name) and _CHIP_PREFIX.fullmatch(word.removesuffix(name)))
    return conventions().chip_words.get(word) or next(fused, None)


@cache
def chips_in(name: str) -> frozenset[str]:
    return frozenset(filter(None, map(_chip, _words(name))))


@cache
def models_in(name: str) -> frozenset[str]:
    """Words like `xe9680l`, which tell one maker's servers apart."""
    return frozenset(word for word in _words(name) if not (_NO_MODEL.fullmatch(word) or _chip(word)))


@cache
def spelled(name: str) -> str:
    """A name's words, each between spaces, so that `in` finds whole words only."""
    return f" {' '.join(_words(name))} "
