"""The ways to spread a transformer over chips, the memory that each needs, and the fastest of them."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pillars.models.equation.cases import UNKNOWN_LAYOUT, Array, Layout
from pillars.models.equation.loads import Figures, Values, loads
from pillars.models.hardware.chips import Chip
from pillars.models.workloads.shapes import Job

LAYOUT_FIGURES = (*Layout._fields, "is_sharded", "is_recomputed")

_USABLE_MEMORY = 0.94
_NARROW_ACTIVATIONS = 0.55  # of their 16-bit size
_MOST_TOKENS_IN_A_PASS = 16_384
_FEWEST_TOKENS_IN_A_SPLIT = 1024


def memory_needed_gb(job: Job, f: Figures) -> Values:
    """On the fullest chip: weights, gradients, optimiser state and activations."""
    shape, layer_group = job.shape, f.tensor * f.pipeline
    if job.is_lora:
        # FP4 runs end in FP8, and hold the weights in both.
        on_every_replica, on_one = np.select([f.bits < 8, f.bits < 16], [1 + f.bits / 7, 1], 2), 0
    else:
        on_every_replica, on_one = np.array(4), 12  # weights and gradients; Adam's master weights and two moments
    own = (shape.total_parameters - shape.expert_parameters * (1 - 1 / f.expert)) / layer_group
    gathered = np.minimum(own, shape.total_parameters / f.chips + own * f.pipeline / shape.layers)
    state = on_every_replica * np.where(f.is_sharded, gathered, own) + on_one * shape.total_parameters / f.chips
    kept = 2 * shape.activation_width * np.where(f.bits < 16, _NARROW_ACTIVATIONS, 1)
    kept = np.where(f.is_recomputed, 2 * shape.layers * shape.hidden_size + kept / shape.layers, kept)
    # A pipeline's first stage holds a part of the layers, but as many micro-batches as there are stages.
    tokens = f.micro_batch * job.sequence / (f.context * f.tensor)
    return (state + kept * tokens) / (1e9 * _USABLE_MEMORY)


@lru_cache(maxsize=1024)
def candidates(job: Job, known: Layout = UNKNOWN_LAYOUT) -> Array:
    """By figure and candidate."""
    shape = job.shape
    usual = (
        [degree for degree in (1, 2, 4, 8) if shape.heads % degree == 0],
        [degree for degree in (1, 2, 4, 8, 16) if degree <= max(1, shape.layers / 2)],
        [2**power for power in range(7) if not power or job.sequence / 2**power >= _FEWEST_TOKENS_IN_A_SPLIT],
        [degree for degree in (1, 4, 8, 16, 32, 64) if degree <= max(1, shape.experts)],
        [2**power for power in range(8) if not power or 2**power * job.sequence <= _MOST_TOKENS_IN_A_PASS],
    )
    choices = ([stated] if stated else options for stated, options in zip(known, usual, strict=True))
    layouts = np.array(list(product(*choices, (0, 1), (0, 1))), float).T
    _, pipeline, context, _, micro_batch, is_sharded, _ = layouts
    # Nobody both splits sequences and batches them, or gathers weights for every micro-batch of a pipeline.
    is_odd = ((context > 1) & (micro_batch > 1) & (not known.micro_batch)) | ((pipeline > 1) & (is_sharded > 0))
    return layouts[:, ~is_odd]


def _is_allowed(job: Job, figures: Figures, known: Layout) -> NDArray[np.bool_]:
    """By candidate last: those that the chips can hold, or else the one that needs least memory."""
    laid = laid_out(figures, candidates(job, known))
    is_possible = _chips_in_a_set(laid) <= figures.chips
    needed = np.where(is_possible | ~is_possible.any(axis=-1, keepdims=True), memory_needed_gb(job, laid), np.inf)
    if known != UNKNOWN_LAYOUT:
        # It did run so, and submitters rarely pay for sharding or recomputation if they can squeeze it in.
        needed = 0.75 * needed
    allowed: NDArray[np.bool_] = needed <= np.maximum(figures.memory_gb, needed.min(axis=-1, keepdims=True))
    return allowed


def _chips_in_a_set(f: Figures) -> Values:
    return f.tensor * f.pipeline * np.maximum(f.context, f.expert)


@lru_cache(maxsize=8192)
def _options(job: Job, figures: Figures, known: Layout) -> tuple[Array, Array]:
    layouts = candidates(job, known)[:, _is_allowed(job, figures, known)]
    return layouts, loads(job, laid_out(figures, layouts))


@lru_cache(maxsize=1024)
def fewest_chips_with_room(job: Job, chip: Chip, precision: str) -> float:
    """The first power of two at which any layout fits."""
    figures = laid_out(Figures.of(chip, precision), candidates(job))
    counts = 2 ** np.arange(21)[:, None]
    fits = (_chips_in_a_set(figures) <= counts) & (
        memory_needed_gb(job, figures._replace(chips=counts)) <= chip.memory_gb
    )
    return float(min(counts[fits.any(axis=1), 0], default=np.inf))


def laid_out(figures: Figures, layouts: Array) -> Figures:
    return figures._replace(**dict(zip(LAYOUT_FIGURES, layouts, strict=True)))


def fastest(job: Job, figures: Figures, costs: Array, known: Layout = UNKNOWN_LAYOUT) -> tuple[Figures, Array]:
    """The figures with the best layout at these costs of each load, and its loads."""
    layouts, their_loads = _options(job, figures, known)
    best = int(np.argmin(their_loads @ costs))
    return laid_out(figures, layouts[:, best]), their_loads[best]


def fastest_loads(job: Job, figures: Figures, costs: Array) -> Array:
    """As `fastest` gives them, for figures that hold many counts and their batches."""
    figures = figures._replace(chips=figures.chips[:, None], batch=figures.batch[:, None])
    allowed = _is_allowed(job, figures, UNKNOWN_LAYOUT)
    is_used = allowed.any(axis=0)
    allowed, their_loads = allowed[:, is_used], loads(job, laid_out(figures, candidates(job)[:, is_used]))
    best: Array = their_loads[np.arange(len(allowed)), np.where(allowed, their_loads @ costs, np.inf).argmin(axis=1)]
    return best
