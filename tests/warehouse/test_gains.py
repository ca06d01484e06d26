"""The split of a gain, on results made from known factors."""

import math
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillars.models.explaining.bridges import CAUSES, steps_between
from pillars.models.explaining.gain_factors import split_columns


def ran(chip, count, precision, round, minutes, **columns):
    return {
        "result_id": f"{round}/{chip}x{count}/{precision}",
        "accelerator": chip,
        "architecture": chip.split("-")[0],
        "accelerator_count": count,
        "assumed_precision": precision,
        "lowest_possible_precision": precision,
        "run_round": round,
        "round_order": int(round[1:]),
        "time_to_train_minutes": minutes,
        "organization": "Acme",
        "is_comparable": True,
        "is_far_behind": False,
        "samples_to_converge": None,
        "global_batch_size": None,
    } | columns


def split(old, new, *others, **modelled):
    """Each cause that changed with its factor and basis, and the rest."""
    steps = steps_between(old, new, [old, new, *others])
    found = split_columns(steps, lambda step: defaultdict(lambda: 1, modelled) if modelled else None)
    changed = [cause for cause in CAUSES if found[f"{cause}_basis"] != "unchanged"]
    causes = {cause: (round(found[f"{cause}_factor"], 6), found[f"{cause}_basis"]) for cause in changed}
    return causes, round(found["unexplained_factor"], 6)


OLD = ran("a", 8, "fp8", "v1", 120)


def test_four_causes_are_measured_one_at_a_time():
    bridges = [ran("a", 8, "fp8", "v2", 100), ran("b", 8, "fp8", "v2", 50), ran("b", 8, "fp4", "v2", 40)]
    factors = {"hardware": 2, "scale": 4, "precision": 1.25, "software": 1.2}
    expected = {cause: (factor, "measured") for cause, factor in factors.items()}
    assert split(OLD, ran("b", 64, "fp4", "v2", 10), *bridges, compute=9) == (expected, 1)


@pytest.mark.parametrize(("count", "expected"), [(64, (2.5, "measured")), (8, (1, "unknown"))])
def test_chips_on_different_counts_meet_at_a_third_unless_it_is_far_smaller(count, expected):
    old, new = ran("a", 1024, "fp8", "v1", 4), ran("b", 512, "fp8", "v2", 2)
    bridges = [ran("a", count, "fp8", "v1", 33), ran("a", count, "fp8", "v2", 30), ran("b", count, "fp8", "v2", 12)]
    assert split(old, new, *bridges)[0]["hardware"] == expected


@pytest.mark.parametrize(
    "bridge",
    [
        ran("a", 8, "fp8", "v2", 150),
        ran("a", 8, "fp8", "v2", 100, is_far_behind=True),
        ran("a", 8, "fp8", "v2", 100, is_comparable=False),
        ran("a", 8, "fp8", "v2", 100, lowest_possible_precision="fp4"),
    ],
    ids=["slower than last round", "far behind", "open division", "precision in doubt"],
)
def test_an_unsound_bridge_is_not_used_and_the_rest_is_not_called_software(bridge):
    unknown = {"hardware": (1, "unknown"), "software": (1, "unknown")}
    assert split(OLD, ran("b", 8, "fp8", "v2", 40), bridge) == (unknown, 3)


def test_what_the_model_misses_stays_unexplained():
    new = ran("b", 16, "fp8", "v2", 20, samples_to_converge=125, global_batch_size=2)
    old = OLD | {"samples_to_converge": 100, "global_batch_size": 1}
    expected = {"hardware": (3, "modelled"), "scale": (1.44, "modelled"), "software": (1, "unknown")}
    assert split(old, new | {"time_to_train_minutes": 25}, compute=2, memory=1.5, scale=0.9) == (expected, 1.111111)


def test_a_model_that_misses_widely_or_blames_new_software_is_not_quoted():
    causes, rest = split(OLD, ran("b", 8, "fp8", "v2", 40), compute=2)
    assert (causes["hardware"], rest) == ((1, "unknown"), 3)
    causes, rest = split(OLD, ran("a", 8, "fp4", "v2", 100), precision=1.5)
    assert (causes["software"], rest) == ((1, "unknown"), 1.2)


@pytest.mark.parametrize(
    ("chip", "precision", "software"),
    [("a-rack", (1.25, "borrowed"), (1.2, "remainder")), ("b", (1.5, "modelled"), (1, "remainder"))],
)
def test_precision_is_borrowed_only_within_an_architecture(chip, precision, software):
    siblings = [ran(chip, 8, "fp8", "v2", 110), ran(chip, 8, "fp4", "v2", 88)]
    found = split(OLD, ran("a", 8, "fp4", "v2", 80), *siblings, precision=1.5)
    assert found == ({"precision": precision, "software": software}, 1)


CHIPS, COUNTS = st.sampled_from(["a", "a-rack", "b"]), st.sampled_from([8, 64, 512])
FORMATS, MINUTES = st.sampled_from(["fp8", "fp4"]), st.floats(1, 100)


def results(*rounds):
    return st.builds(ran, CHIPS, COUNTS, FORMATS, st.sampled_from(rounds), MINUTES)


@given(results("v1"), results("v2"), st.lists(results("v1", "v2"), max_size=30), st.floats(0.5, 3))
def test_a_gain_has_the_causes_that_changed_and_no_rest_where_all_are_measured(old, new, others, compute):
    causes, rest = split(old, new, *others, compute=compute)
    gain = old["time_to_train_minutes"] / new["time_to_train_minutes"]
    if {basis for _, basis in causes.values()} == {"measured"}:
        assert (math.prod(factor for factor, _ in causes.values()), rest) == pytest.approx((gain, 1), rel=1e-3)
    assert ("hardware" in causes) == (old["accelerator"] != new["accelerator"])
    assert ("scale" in causes) == (old["accelerator_count"] != new["accelerator_count"])
