"""A gain in throughput split into causes, by Shapley values of log time: exact, and the same in any order."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array, Indices, Interval, Measurement, Setting
from pillars.models.equation.costs import log_costs
from pillars.models.equation.effects import EFFECTS, weights_of
from pillars.models.equation.layouts import LAYOUT_FIGURES
from pillars.models.equation.loads import PILLARS, Figures, loads
from pillars.models.fit.model import Model
from pillars.models.hardware.chips import Chip
from pillars.models.predicting.curves import around

# What passes from the baseline to the subject with each cause: these figures, or the effects that name it.
_FIGURES_OF = {
    "compute": ("peak_tflops", "matrix_tflops", "attention_tflops", "softmax_tera_s"),
    "precision": ("bits",),
    "memory": ("memory_gb", "memory_bandwidth_gb_s"),
    "interconnect": ("link_gb_s", "domain", "is_point_to_point", "network_gbit_s"),
    "scale": ("chips", "batch"),
    "parallelism": LAYOUT_FIGURES,
}
_BY_EFFECTS = ("power", "maturity")
CAUSES = (*_FIGURES_OF, *_BY_EFFECTS)
UNEXPLAINED = "unexplained"

# Two pillars are joint where they bring 10% together, and one's part of that has an 80% interval this wide.
_WORTH_SPLITTING = math.log(1.1)
_OPEN_SPLIT = 1 / 4


class Split(NamedTuple):
    factors: dict[str, Interval]  # by cause; the last, UNEXPLAINED, is for a throughput ratio of 1
    joint: set[str]  # pillars that the results cannot tell apart
    is_layout_spared: bool  # the larger memory's doing


class Attributor:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._costs, self._as_run = cache(self._costs_by_cause), cache(model.as_run)

    def split(self, subject: Measurement, baseline: Measurement) -> Split:
        """For two results of one series."""
        gains, is_spared = self._gains(subject, baseline)
        margins = self._model.interval_width * np.sqrt(np.mean((gains[:, 1:] - gains[:, :1]) ** 2, axis=1))
        if subject.setting.chip.name != baseline.setting.chip.name:
            sides = [(one.setting, loads(one.setting.job, self._as_run(one))) for one in (subject, baseline)]
            doubts = self._model.interval_width * np.hypot(*(self._model.doubt_of_rates(*side) for side in sides))
        else:
            doubts = np.zeros(len(PILLARS))
        names = (*CAUSES, UNEXPLAINED)
        factors = [
            around(gain, margin, name != UNEXPLAINED)
            for name, gain, margin in zip(names, gains[:, 0], margins, strict=True)
        ]
        for pillar, doubt in zip(PILLARS, np.exp(doubts).tolist(), strict=True):
            value, low, high = factors[names.index(pillar)]
            factors[names.index(pillar)] = Interval(value, min(low, value / doubt), max(high, value * doubt))
        for pair in list(product(_readings(subject), _readings(baseline)))[1:]:
            others = np.exp(self._gains(*pair)[0][:, 0]).tolist()
            factors = [Interval(f.value, min(f.low, x), max(f.high, x)) for f, x in zip(factors, others, strict=True)]
        by_pillar = {pillar: gains[CAUSES.index(pillar)] for pillar in PILLARS}
        tied = [two for two in combinations(PILLARS, 2) if _are_inseparable(*map(by_pillar.__getitem__, two))]
        return Split(dict(zip(names, factors, strict=True)), {pillar for two in tied for pillar in two}, is_spared)

    def _gains(self, subject: Measurement, baseline: Measurement) -> tuple[Array, bool]:
        """By cause and draw, and last their sum's opposite; and whether memory got what the layouts bring."""
        gains = self._shapley_gains(subject, baseline)
        layout = CAUSES.index("parallelism")
        sides = self._as_run(subject), self._as_run(baseline)
        is_spared = _is_spared(*sides) and bool(gains[layout, 0] * (sides[0].memory_gb - sides[1].memory_gb) > 0)
        if (owner := "memory" if is_spared else _owner_of_layout(subject, baseline, *sides)) != "parallelism":
            if owner:
                gains[CAUSES.index(owner)] += gains[layout]
            gains[layout] = 0
        # A cause that is the same on both sides must come out as exactly 1.
        gains = gains.round(12)
        return np.vstack([gains, -gains.sum(axis=0)]), is_spared

    def _shapley_gains(self, subject: Measurement, baseline: Measurement) -> Array:
        """Each cause gets an axis of length two, baseline then subject, so one evaluation covers every mixture."""
        sides = (self._as_run(baseline), self._as_run(subject))
        mixed = {
            name: np.array([getattr(side, name) for side in sides], float)[taken]
            for names, taken in zip(_FIGURES_OF.values(), _mixtures(len(_FIGURES_OF)).T, strict=True)
            for name in names
        }
        of_chip, of_format = _mixtures(len(_FIGURES_OF)).T[:2]
        gain = _format_gains(baseline.setting, subject.setting)[of_chip, of_format]
        work = loads(subject.setting.job, Figures(gain=gain, **mixed))

        (shared, *before), (also_shared, *after) = self._costs(baseline.setting), self._costs(subject.setting)
        steps = np.tensordot(_mixtures(len(_BY_EFFECTS)), np.subtract(after, before), axes=1)
        costs = (shared + also_shared) / 2 + np.sum(before, axis=0) + steps  # by mixture, draw and load
        times = work[:, None] * np.exp(costs[:, 0])
        total = times.sum(axis=-1)
        weights = _shapley_weights(len(CAUSES)).reshape(-1, *total.shape)
        slopes = np.einsum("cfe,fel->cel", weights, times / total[..., None])
        moves = np.tensordot(slopes, costs - costs[:, :1], axes=([1, 2], [0, 2]))
        gains: Array = -(np.tensordot(weights, np.log(total))[:, None] + moves)
        return gains

    def _costs_by_cause(self, setting: Setting) -> list[Array]:
        """What both sides share, then each cause's effects. The quirks of a vendor or chip explain nothing."""
        weights = weights_of(setting).items()
        return [
            log_costs(self._model.parameters, {key: w for key, w in weights if EFFECTS[key[:2]].cause == cause})
            for cause in (None, *_BY_EFFECTS)
        ]


def _readings(result: Measurement) -> list[Measurement]:
    """At the precision assumed, and at any other that it may have used."""
    if not result.other_precision:
        return [result]
    return [result, replace(result, setting=replace(result.setting, precision=result.other_precision))]


def _format_gains(*sides: Setting) -> Array:
    """By chip and format. A chip that lacks the other's format is lent its gain, so that precision gets the credit."""

    def gain(chip: Chip, user: Setting) -> float:
        return float(Figures.of(chip if chip.has_format(user.precision) else user.chip, user.precision).gain)

    return np.array([[gain(side.chip, user) for user in sides] for side in sides])


def _is_spared(one: Figures, other: Figures) -> bool:
    """Whether, on as many chips, the one with more memory splits, shards or recomputes less."""
    small, large = sorted((one, other), key=lambda side: side.memory_gb)
    burdens = [
        (f.is_recomputed, f.is_sharded, f.tensor * f.pipeline * f.context, -f.micro_batch) for f in (large, small)
    ]
    return bool(small.memory_gb < large.memory_gb and small.chips == large.chips and burdens[0] < burdens[1])


def _owner_of_layout(subject: Measurement, baseline: Measurement, one: Figures, other: Figures) -> str | None:
    """The cause that gets what the layouts bring. None where they differ only by the model's guess."""
    stated = zip(subject.layout, baseline.layout, strict=True)
    if any(this and that and this != that for this, that in stated):
        return "parallelism"
    return "scale" if (one.chips, one.batch) != (other.chips, other.batch) else None


def _are_inseparable(one: Array, other: Array) -> bool:
    """Whether two pillars bring a real gain whose split between them is open."""
    together = abs(one) + abs(other)
    if together[0] <= _WORTH_SPLITTING:
        return False
    part = np.sort(abs(one[1:]) / np.maximum(together[1:], 1e-12))
    tenth = len(part) // 10
    return bool(
        part[-1 - tenth] - part[tenth] > _OPEN_SPLIT and one[1:].var() + other[1:].var() > (one + other)[1:].var()
    )


@cache
def _mixtures(players: int) -> Indices:
    return np.array(list(product((0, 1), repeat=players)))


@cache
def _shapley_weights(players: int) -> Array:
    """By player and coalition: the weights that turn the coalitions' values into Shapley values."""

    def weight(others: int) -> float:
        return 1 / (players * math.comb(players - 1, others))

    return np.array(
        [
            [weight(sum(members) - 1) if members[player] else -weight(sum(members)) for members in _mixtures(players)]
            for player in range(players)
        ]
    )
