"""The time that each load would take at the chip's sustained rates, in seconds of one chip for each sample.

A transformer's loads are counted. Any other benchmark's are 1 on a chip like the H100, and the fit scales them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pillars.base.catalog.precisions import BASE_PRECISION, FORMAT_BITS
from pillars.models.equation.cases import Array
from pillars.models.hardware.chips import CHIPS_IN_A_SERVER, Chip
from pillars.models.workloads.shapes import Job

Values = Any  # a number or an array; all of them broadcast against each other

PILLARS = ("compute", "memory", "interconnect")
OVERHEAD = "overhead"

_MOST_STAGES_ON_A_CHIP = 8
_SEQUENCE_THAT_HIDES_WAITS = 8192  # past it, a chip's part of a sequence is long enough to hide ever more of them
_LAUNCH_SECONDS = 1e-4  # the unit of a layer's fixed cost


class Figures(NamedTuple):
    peak_tflops: Values  # at 16 bits
    matrix_tflops: Values
    attention_tflops: Values
    softmax_tera_s: Values
    gain: Values  # the rate at the precision used, over that at 16 bits
    bits: Values
    memory_gb: Values
    memory_bandwidth_gb_s: Values
    link_gb_s: Values
    domain: Values
    is_point_to_point: Values
    network_gbit_s: Values
    chips: Values = 1
    batch: Values = 1  # a fitted benchmark's is in units of its usual batch for one chip
    tensor: Values = 1
    pipeline: Values = 1
    context: Values = 1
    expert: Values = 1
    micro_batch: Values = 1
    is_sharded: Values = 0  # the weights are spread over the replicas, and gathered for each pass
    is_recomputed: Values = 0  # the forward pass is repeated, to spare memory

    @classmethod
    def of(cls, chip: Chip, precision: str) -> "Figures":
        return cls(
            chip.bf16_tflops,
            chip.matrix_tflops(BASE_PRECISION),
            chip.bf16_tflops * chip.sustained.attention.value,
            chip.softmax_tera_s,
            chip.matrix_tflops(precision) / chip.matrix_tflops(BASE_PRECISION),
            FORMAT_BITS[precision],
            chip.memory_gb,
            chip.memory_bandwidth_gb_s * chip.sustained.memory.value,
            (chip.link_gb_s or 0) * chip.sustained.link.value,
            chip.domain if chip.link_gb_s else 1,
            chip.is_point_to_point,
            chip.network_gbit_s,
        )

    @classmethod
    def stacked(cls, many: Sequence["Figures"]) -> "Figures":
        return cls(*np.array(many, float).T)

    @property
    def replicas(self) -> Values:
        return np.maximum(1, self.chips / (self.tensor * self.pipeline * self.context))


class Loads(NamedTuple):
    matrix: Values = 0
    casting: Values = 0
    attention: Values = 0
    softmax: Values = 0
    small_kernels: Values = 0
    expert_products: Values = 0
    activations: Values = 0
    weights: Values = 0
    routing: Values = 0
    spill: Values = 0
    layer_traffic: Values = 0
    context_waits: Values = 0
    expert_traffic: Values = 0
    gradient_traffic: Values = 0
    launches: Values = 0
    stragglers: Values = 0


PILLAR_OF = {
    **dict.fromkeys(("matrix", "casting", "attention", "softmax", "small_kernels", "expert_products"), "compute"),
    **dict.fromkeys(("activations", "weights", "routing", "spill"), "memory"),
    **dict.fromkeys(("layer_traffic", "context_waits", "expert_traffic", "gradient_traffic"), "interconnect"),
    **dict.fromkeys(("launches", "stragglers"), OVERHEAD),
}
# By load and part: the pillars, then the overhead.
IN_PART = np.array([[PILLAR_OF[load] == part for part in (*PILLARS, OVERHEAD)] for load in Loads._fields], float)


def loads(job: Job | None, figures: Figures) -> Array:
    """With the kinds of load along the last axis."""
    if job is None:
        return _stacked(_unit_loads(figures))
    return _stacked(_counted_loads(job, figures), job.sequence * _idling(job, figures))


def _stacked(found: Loads, factor: Values = 1) -> Array:
    stacked = np.empty((len(found), *np.broadcast(*found, factor).shape))
    for position, load in enumerate(found):
        stacked[position] = load * factor
    return np.moveaxis(stacked, 0, -1)


def _routes(f: Figures, group: Values, stride: Values) -> tuple[Values, Values, Values]:
    """How many of a group share a scale-up domain, and a byte's seconds on its links and on the network."""
    linked = np.clip(f.domain / stride, 1, group)
    # Where each peer has a link of its own, a small group leaves the other links idle.
    usable = np.where(f.is_point_to_point, np.minimum(1, (linked - 1) / (CHIPS_IN_A_SERVER - 1)), 1)
    # A link's figure counts both directions, and a port's one.
    return linked, 1e-9 / np.maximum(f.link_gb_s * usable / 2, f.network_gbit_s / 8), 8e-9 / f.network_gbit_s


def _gather(f: Figures, group: Values, stride: Values = 1) -> Values:
    """Seconds for each byte that the group gathers or reduces. Linked chips share their network ports."""
    linked, on_link, on_network = _routes(f, group, stride)
    return (1 - 1 / linked) * on_link + (1 / linked - 1 / group) * on_network


def _all_to_all(f: Figures, group: Values, stride: Values = 1) -> Values:
    linked, on_link, on_network = _routes(f, group, stride)
    return (linked - 1) / group * on_link + (1 - linked / group) * on_network


def _unit_loads(f: Figures) -> Loads:
    at_16_bits, in_memory, steps = 800 / f.matrix_tflops, 2650 / f.memory_bandwidth_gb_s, f.chips / f.batch
    # Work that cannot fill a large chip speeds up by less than its peak, and meets no power limit.
    at_peak = 1000 / f.peak_tflops
    waits = steps * at_peak ** (1 / 3)
    return Loads(
        matrix=at_16_bits / f.gain,
        casting=at_16_bits * (1 - 1 / f.gain),
        small_kernels=at_peak**0.5,
        activations=in_memory,
        weights=in_memory * steps,
        spill=in_memory * (32 / f.memory_gb) ** 3,
        layer_traffic=450e9 * _all_to_all(f, f.chips),
        gradient_traffic=450e9 * _gather(f, f.chips) * steps,
        launches=waits,
        stragglers=waits * np.log2(np.maximum(1, f.chips / CHIPS_IN_A_SERVER)),
    )


def _idling(job: Job, f: Figures) -> Values:
    """Chips wait while a pipeline fills and drains, and where the batch is too small for every replica."""
    micro_batches = f.batch / (f.replicas * f.micro_batch)
    stages = np.clip(job.shape.layers / f.pipeline, 1, _MOST_STAGES_ON_A_CHIP)
    interleaved = np.where(micro_batches >= f.pipeline, stages, 1)
    return (1 + (f.pipeline - 1) / (interleaved * np.maximum(1, micro_batches))) / np.minimum(1, micro_batches)


def _counted_loads(job: Job, f: Figures) -> Loads:
    """For each token, summed over the chips that share it."""
    shape, is_trained = job.shape, not job.is_lora
    tokens_in_pass, tokens_in_step = f.micro_batch * job.sequence / f.context, f.batch * job.sequence
    per_operation, per_byte = 1e-12 / f.matrix_tflops, 1e-9 / f.memory_bandwidth_gb_s
    passes, weight_bytes = job.passes + f.is_recomputed, np.maximum(1, f.bits / 8)
    in_layers = 2 * passes * shape.layer_parameters * per_operation
    # Flash attention's backward pass takes two and a half times the forward one, and exponentiates again.
    keys = shape.keys_seen(job.sequence)
    attention = (3.5 + f.is_recomputed) * 2 * keys * shape.query_and_value_width * 1e-12 / f.attention_tflops
    dense, experts = shape.total_parameters - shape.expert_parameters, shape.expert_parameters / f.expert
    in_experts = shape.expert_parameters * shape.experts_per_token / max(1, shape.experts)
    # A pass reads each weight, and adds to its gradient; a step reads and writes the optimiser's state.
    weights = (dense + experts) * (passes * weight_bytes + 8 * is_trained) / tokens_in_pass
    weights = weights + 28 * is_trained * shape.total_parameters / tokens_in_step
    residual = 2 * shape.layers * shape.hidden_size  # bytes between layers
    tensor = (8 + 4 * f.is_recomputed) * residual * f.tensor * _gather(f, f.tensor)
    context = (3 + f.is_recomputed) * 2 * shape.attention_layers * shape.key_and_value_width * f.context
    _, on_link, on_network = _routes(f, f.chips, 1)
    pipeline = 4 * shape.hidden_size * (f.pipeline - 1) * np.where(f.chips > f.domain, on_network, on_link)
    copies = f.replicas * f.context
    exchange = dense * _gather(f, copies, f.tensor)
    exchange = exchange + experts * _gather(f, np.maximum(1, copies / f.expert), f.tensor * f.expert)
    each_pass = (2 * weight_bytes + 2 * is_trained) / tokens_in_pass
    return Loads(
        matrix=in_layers / f.gain + 2 * job.passes * shape.head_parameters * per_operation,
        casting=in_layers * (1 - 1 / f.gain),
        attention=attention,
        softmax=(2 + f.is_recomputed) * keys * shape.heads * 1e-12 / f.softmax_tera_s,
        expert_products=2 * passes * in_experts * per_operation,
        activations=(3 + f.is_recomputed) * (2 * shape.activation_width + 2 * residual * (f.tensor - 1)) * per_byte,
        weights=weights * per_byte,
        routing=(3 + f.is_recomputed) * 4 * shape.routed_width * per_byte,
        layer_traffic=tensor + context * _gather(f, f.context, f.tensor) + pipeline,
        context_waits=attention * (1 - 1 / f.context) * min(1, _SEQUENCE_THAT_HIDES_WAITS / job.sequence),
        expert_traffic=(4 + 2 * f.is_recomputed) * 2 * shape.routed_width * _all_to_all(f, f.expert, f.tensor),
        gradient_traffic=exchange * np.where(f.is_sharded, each_pass, 4 * is_trained * copies / tokens_in_step),
        launches=_LAUNCH_SECONDS * (3 + f.is_recomputed) * shape.layers * f.tensor / tokens_in_pass,
    )
