"""From a host processor, as submitted, to its canonical name and vendor."""

import re
from typing import NamedTuple

# A Xeon's first digit gives its tier, which descriptions sometimes get wrong.
_XEON_TIERS = {"3": "Bronze", "4": "Silver", "5": "Gold", "6": "Gold", "8": "Platinum", "9": "Platinum"}
_CODE_NAMES = {
    "Intel Xeon": r"Skylake|(?:Cascade|Cooper|Ice) Lake|(?:Sapphire|Emerald|Granite|Diamond) Rapids",
    "AMD EPYC": r"Naples|Rome|Milan|Genoa|Bergamo|Turin|Venice",
}
_FAMILIES = {
    "Intel Xeon": rf"Xeon|{_CODE_NAMES['Intel Xeon']}",
    "AMD EPYC": rf"E(?:PY|YP)C|{_CODE_NAMES['AMD EPYC']}",
    "Huawei Kunpeng": r"Kunpeng",
    "NVIDIA Grace": r"Grace",
    "NVIDIA Vera": r"Vera|Olympus",  # Linux reports the core's name
    "Arm Neoverse": r"Neoverse",
}
_MODELS = {
    "Intel Xeon": r"E[357]-\d{4}[A-Z]?(?: V\d)?|W\d?-\d{4}[A-Z]?|(?<![\w-])[3-689]\d{3}[A-Z]{0,2}\+?",
    "AMD EPYC": r"[4789][\dA-Z]\d\d[A-Z]{0,2}",
    "Huawei Kunpeng": r"9\d0",
    "Arm Neoverse": r"[NV]\d",
}
_NOT_A_MODEL = re.compile(r"\((?:R|TM)\)|[\d.]+ ?[GM]HZ")
_BESIDE_GRACE = ("gh200", "gb200", "gb300")


class Processor(NamedTuple):
    model: str | None = None
    vendor: str | None = None


def processor_named(text: str | None, accelerator: str | None = None) -> Processor:
    said = _NOT_A_MODEL.sub(" ", (text or "").upper().replace("_", " "))
    families = [family for family, pattern in _FAMILIES.items() if re.search(rf"\b(?:{pattern})\b", said, re.I)]
    if families == ["Arm Neoverse"] and (accelerator or "").startswith(_BESIDE_GRACE):
        families = ["NVIDIA Grace"]  # other vendors' processors have the same core
    # "Grace (Neoverse V2)" names one processor.
    families = [family for family in families if family != "Arm Neoverse"] or families
    if len(families) != 1:
        return Processor()
    [family] = families
    vendor = family.split()[0]
    models = set(re.findall(rf"\b(?:{_MODELS[family]})(?!\w)", said)) if family in _MODELS else set()
    if len(models) > 1:
        return Processor(vendor=vendor)
    if models:
        return Processor(f"{family} {_xeon(*models) if vendor == 'Intel' else models.pop()}", vendor)
    code_name = family in _CODE_NAMES and re.search(_CODE_NAMES[family], said, re.I)
    return Processor(f"{family} ({code_name[0].title()})" if code_name else family, vendor)


def _xeon(model: str) -> str:
    is_xeon_6 = re.fullmatch(r"6[3-9]\d\d[PE]", model)  # which has no tiers
    if is_xeon_6 or model[0] not in _XEON_TIERS:
        return model.replace(" V", " v")
    return f"{_XEON_TIERS[model[0]]} {model}"
