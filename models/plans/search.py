"""The fastest layout that a fleet can really run: whole replicas, whole micro-batches, and room for all of it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pillars.models.equation.cases import Array
from pillars.models.equation.layouts import candidates, laid_out, memory_needed_gb
from pillars.models.equation.loads import Figures, Values, loads
from pillars.models.plans.runs import Run
from pillars.models.workloads.shapes import Job

_BATCH_MAY_GROW = 1.25  # times the usual one, to keep every replica busy
_RUNS_KEPT = 512  # all that were measured, since every fold asks for them


class Found(NamedTuple):
    figures: Figures  # with the layout, and the chips that it uses
    batch: int
    memory_gb: float  # needed on the fullest chip
    loads: Array | None  # for each sequence, over the whole fleet; None if no layout fits


class _Options(NamedTuple):
    """By layout."""

    figures: Figures
    batches: Array
    memory_gb: Array
    loads: Array


def search(run: Run, costs: Array) -> Found:
    """The fastest layout that fits in memory, or else the one that needs least."""
    figures, batches, needed, their_loads = _options(run)
    best = np.argmin(their_loads @ costs)
    fits = needed[best] <= run.recipe.chip.memory_gb
    return Found(
        _chosen(figures, best), int(batches[best]), float(needed[best]), their_loads[best].copy() if fits else None
    )


@lru_cache(_RUNS_KEPT)
def _options(run: Run) -> _Options:
    job, chip, precision, _ = run.recipe
    layouts = _even_layouts(job)
    tensor, pipeline, context, expert, micro_batch = layouts[:5]
    group = tensor * pipeline * context
    # Experts are dealt out among replicas and their parts of a sequence, so replicas come in sets that hold them all.
    in_a_set = np.ceil(expert / context)
    replicas = np.minimum(run.count // group, run.batch // micro_batch) // in_a_set * in_a_set
    is_possible = replicas >= 1
    layouts = layouts[:, is_possible]
    replicas, in_a_set, group, micro_batch = (each[is_possible] for each in (replicas, in_a_set, group, micro_batch))
    # A step lasts as many passes as the busiest replica needs. Replicas that would not shorten it stay idle.
    in_a_replica = micro_batch * np.ceil(run.batch / (replicas * micro_batch))
    most = run.batch * (_BATCH_MAY_GROW if run.is_batch_free else 1)
    replicas = np.minimum(replicas, np.ceil(most / (in_a_replica * in_a_set)) * in_a_set)
    padded, chips = replicas * in_a_replica, replicas * group
    batches = padded if run.is_batch_free else np.full(len(padded), run.batch)

    figures = laid_out(Figures.of(chip, precision)._replace(chips=chips, batch=padded), layouts)
    needed = memory_needed_gb(job, figures)
    kept = np.flatnonzero(needed <= max(chip.memory_gb, needed.min()))
    figures = _chosen(figures, kept)
    waste = (run.count / chips * padded / batches)[kept]
    return _Options(figures, batches[kept], needed[kept], loads(job, figures) * waste[:, None])


def _chosen(figures: Figures, which: Values) -> Figures:
    return Figures(*(figure[which] if isinstance(figure, np.ndarray) else figure for figure in figures))


@lru_cache(maxsize=1024)
def _even_layouts(job: Job) -> Array:
    """Those that give every chip whole heads and as many experts as the others."""
    layouts, shape = candidates(job), job.shape
    tensor, _, _, expert = layouts[:4]
    # A single head of keys is copied to each chip.
    splits_keys = (shape.kv_heads % tensor == 0) | (shape.kv_heads == 1)
    even: Array = layouts[:, splits_keys & (shape.experts % expert == 0)]
    return even
