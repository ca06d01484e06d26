"""Made-up chips and times, from a rule written apart from the model's equations."""

import numpy as np

from pillars.base.catalog.precisions import FORMAT_BITS
from pillars.models.equation.cases import Measurement, Round, Setting
from pillars.models.hardware.chips import Chip, Sustained
from pillars.models.hardware.sustained import Share
from pillars.models.predicting.curves import Case

ROUND = (Round("v4.1", 2024.9),)
REFERENCE = {"compute": 1000, "memory": 3000, "interconnect": 900}
WHOLE = Share(1, 0, True)
AT_PEAK = Sustained(tuple((precision, WHOLE) for precision in FORMAT_BITS), WHOLE, WHOLE, WHOLE)


def chip(name, compute=1000, memory=3000, interconnect=900, fp8=None, **others):
    usual = {
        "vendor": "Acme",
        "architecture": name,
        "family": others.get("architecture", name),
        "launch_year": 2022,
        "narrow_peaks": (("fp8", fp8),) if fp8 else (),
        "softmax_tera_s": 4.5,
        "power_share": 1,
        "memory_gb": 200,
        "domain": 8,
        "is_point_to_point": False,
        "network_gbit_s": 400,
        "is_network_assumed": False,
        "sustained": AT_PEAK,
    }
    return Chip(name, bf16_tflops=compute, memory_bandwidth_gb_s=memory, link_gb_s=interconnect, **usual | others)


def varied_chips(count=24, seed=1):
    """Each pillar varies on its own, so the data can tell them apart."""
    factors = np.exp(np.random.default_rng(seed).uniform(-1.2, 1.2, (count, 3)))
    return [chip(f"chip{index}", *(row * [*REFERENCE.values()])) for index, row in enumerate(factors)]


def case(one, series="work", count=8, precision="bf16"):
    return Case(Setting(one, series, ROUND, precision), count)


def result(asked, minutes, **others):
    """Of a run of 1,000 samples."""
    return Measurement(asked.setting, asked.count, 8 * asked.count, 0.06 * minutes * asked.count, minutes, **others)


def measurements(chips, shares_by_series, noise=0.02, seed=2):
    """Times on 8 chips. The shares are those of a chip with the reference figures."""
    random = np.random.default_rng(seed)
    found = []
    for series, shares in shares_by_series.items():
        for one in chips:
            speeds = (one.bf16_tflops, one.memory_bandwidth_gb_s, one.link_gb_s)
            parts = [share * usual / own for share, usual, own in zip(shares, REFERENCE.values(), speeds, strict=True)]
            found.append(result(case(one, series), 30 * sum(parts) * np.exp(random.normal(0, noise))))
    return found
