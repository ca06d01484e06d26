"""The model's one equation: a chip's seconds for each sample are the sum of its loads, each times its cost.

seconds = level x (throttling x (compute + memory) + interconnect + overhead)
"""

import zlib
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from pillars.models.equation.cases import Array
from pillars.models.equation.effects import COEFFICIENTS, EFFECTS, Key
from pillars.models.equation.loads import PILLAR_OF, Loads

DRAWS = 48

Parameters = Mapping[Key, Array]  # the fitted value, then DRAWS draws

POSITION = {name: position for position, name in enumerate(COEFFICIENTS)}
# By coefficient and load: whether it is a factor on that load.
ACTS_ON = np.array(
    [
        *np.eye(len(Loads._fields)),
        [PILLAR_OF[load] in ("compute", "memory") for load in Loads._fields],
        np.ones(len(Loads._fields)),
    ]
)
ACTS_ON[POSITION["matrix"], POSITION["casting"]] = 1


def log_costs(parameters: Parameters, weights: Mapping[Key, float]) -> Array:
    """By draw and load, the fit first. An effect that no result has shown is drawn from its prior."""
    if not weights:
        return np.zeros((1 + DRAWS, len(Loads._fields)))
    values = np.array([parameters[key] if key in parameters else prior(key) for key in weights])
    acting = ACTS_ON[[POSITION[key[0]] for key in weights]] * np.fromiter(weights.values(), float)[:, None]
    costs: Array = values.T @ acting
    return costs


def log_seconds(costs: Array, loads: Array) -> Array:
    """From costs by case, draw and load, and loads by case: the logarithm by draw and case.

    The draws come from a quadratic approximation of the fit, so they are followed along its tangent only.
    """
    times = loads * np.exp(costs[:, 0])
    total = times.sum(axis=1)
    seconds: Array = np.log(total) + np.einsum("cdl,cl->dc", costs - costs[:, :1], times / total[:, None])
    return seconds


@lru_cache(maxsize=4096)
def prior(key: Key) -> Array:
    effect = EFFECTS[key[:2]]
    # Seeded by name, so that every setting that shares the effect shares its draws.
    noise = np.random.default_rng(zlib.crc32("/".join(key).encode())).standard_normal(DRAWS)
    return np.append(effect.mean, effect.mean + effect.spread * noise)
