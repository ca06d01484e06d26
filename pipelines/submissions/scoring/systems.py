"""A system's row: its description under canonical names, with the submitted text beside them."""

from functools import cache
from math import ceil
from typing import Any

from pillars.base.catalog.accelerator_names import Chips, identify, leaves_variant_open
from pillars.base.catalog.processor_names import processor_named
from pillars.base.catalog.rules import squeeze
from pillars.pipelines.submissions.layout import SystemFolder
from pillars.pipelines.submissions.parsers.facts import System

_DIVISIONS = {"closed": "closed", "close": "closed", "open": "open"}
# The first word found decides.
_AVAILABILITIES = {
    "preview": "preview",
    "research": "research",
    "rdi": "research",
    "cloud": "available_cloud",
    "onprem": "available_on_premise",
    "available": "available",
}


@cache
def division_named(text: str | None) -> str | None:
    return _DIVISIONS.get(squeeze(text or ""))


def availability_named(text: str | None) -> str | None:
    said = squeeze(text or "")
    if "notavailable" in said or "unavailable" in said:
        return None
    return next((name for word, name in _AVAILABILITIES.items() if word in said), None)


def _accelerator(system: System, folder: SystemFolder, own_chips: Chips) -> str | None:
    name = system.accelerator_name or ""
    if squeeze(name) == "tpu":
        # The generation is then only in the system's name: tpu-v4-128.
        name = " ".join(folder.name.split("-")[:2])
    if (chip := identify(name, own_chips)) or not (name and system.accelerator_memory_gb):
        return chip
    # A GH200 is told from its twin by its memory, of which the driver reports a little less.
    with_memory = f"{name} {ceil(system.accelerator_memory_gb)}GB"
    return None if leaves_variant_open(with_memory) else identify(with_memory, own_chips)


def system_row(folder: SystemFolder, system: System, own_chips: Chips) -> dict[str, Any]:
    accelerator = _accelerator(system, folder, own_chips)
    processor = processor_named(system.host_processor, accelerator)
    return {
        "submitter": folder.submitter,
        "system": folder.name,
        "system_name": system.name,
        "division": division_named(system.division),
        "submitted_division": system.division,
        "availability": availability_named(system.availability),
        "submitted_availability": system.availability,
        "accelerator": accelerator,
        "submitted_accelerator": system.accelerator_name,
        "accelerator_count": system.accelerator_count,
        "node_count": system.node_count,
        "submitted_memory_gb": system.accelerator_memory_gb,
        "host_processor": system.host_processor,
        "host_processor_model": processor.model,
        "host_processor_vendor": processor.vendor,
        "framework": system.framework,
        **system.traits,
    }
