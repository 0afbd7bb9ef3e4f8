"""The compiled loop that every digital model shares, and the four ways in which it can update a unit.

Units are visited one after another, as the models demand. The parallelism is across trials: the last axis
of every state array is a chunk of trials, which the processor's SIMD instructions advance together.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.compiling import compiled

THRESHOLD, GRADED, CHAOTIC, COUPLED_MAPS = range(4)
NOISE_BITS = 16
_GROUP = 4

f32 = np.float32
_inlined = njit(inline="always")


class Rows(NamedTuple):
    """A sparse matrix whose row i is the groups ``starts[i]:starts[i + 1]`` of `columns` and `values`."""

    starts: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, matrix: sparse.csr_array, group: int = _GROUP) -> Rows:
        """Pad each row with zeros to a whole number of groups."""
        counts = np.diff(matrix.indptr)
        starts = np.concatenate([[0], np.cumsum(-(-counts // group))])
        places = np.arange(matrix.nnz) + np.repeat(starts[:-1] * group - matrix.indptr[:-1], counts)
        columns, values = np.zeros((starts[-1], group), np.uint32), np.zeros((starts[-1], group), f32)
        columns.reshape(-1)[places], values.reshape(-1)[places] = matrix.indices, matrix.data
        return cls(starts.astype(np.uint32), columns, values)


@_inlined
def _logistic(x: f32) -> f32:
    """1/(1 + exp(-x)) to 1e-6, as a series raised to the 64th power: a call to exp would not vectorise."""
    t = min(max(x, f32(-30)), f32(30)) * f32(-1 / 64)
    power = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * (f32(1 / 6) + t * (f32(1 / 24) + t * f32(1 / 120)))))
    for _ in range(6):
        power *= power
    return f32(1) / (f32(1) + power)


@_inlined
def _threshold(net: Array, noise: Array, temperature: f32) -> None:
    """Fire if net + T noise > 0."""
    for k in range(len(net)):
        net[k] = f32(net[k] + temperature * noise[k] > 0)


@_inlined
def _graded(net: Array, noise: Array, temperature: f32, constants: Array) -> None:
    """x = logistic((net + T noise) / (softness T))."""
    gain = f32(1) / (constants[0] * temperature)
    for k in range(len(net)):
        net[k] = _logistic(gain * (net[k] + temperature * noise[k]))


@_inlined
def _chaotic(net: Array, x: Array, y: Array, z: f32, constants: Array) -> None:
    """y <- decay y + alpha net - z (x - rest), x = logistic(y / epsilon)."""
    decay, alpha, rest, gain = constants[0], constants[1], constants[2], f32(1) / constants[3]
    for k in range(len(net)):
        y[k] = decay * y[k] + alpha * net[k] - z * (x[k] - rest)
        net[k] = _logistic(gain * y[k])


@_inlined
def _coupled_maps(net: Array, p: Array, q: Array, temperature: f32, constants: Array) -> None:
    """Two logistic maps, coupled by D = max(net, 0) / T. Fire while they are within epsilon."""
    a, b, epsilon = constants[0], constants[1], constants[2]
    for k in range(len(net)):
        coupling = max(net[k], f32(0)) / temperature
        f, g = a * p[k] * (f32(1) - p[k]), b * q[k] * (f32(1) - q[k])
        pull = coupling * (g - f) / (f32(1) + f32(2) * coupling)
        p[k], q[k] = f + pull, g - pull
        net[k] = f32(abs(p[k] - q[k]) < epsilon)


@_inlined
def _net_input(net: Array, synapses: Rows, i: int, bias: f32, signals: Array) -> None:
    for k in range(len(net)):
        net[k] = bias
    columns, values = synapses.columns, synapses.values
    for g in range(synapses.starts[i], synapses.starts[i + 1]):
        a, b, c, d = columns[g, 0], columns[g, 1], columns[g, 2], columns[g, 3]
        wa, wb, wc, wd = values[g, 0], values[g, 1], values[g, 2], values[g, 3]
        for k in range(len(net)):
            net[k] += wa * signals[a, k] + wb * signals[b, k] + wc * signals[c, k] + wd * signals[d, k]


@_inlined
def _set_output(output: Array, feeds: Rows, i: int, signals: Array) -> None:
    """Make `output` unit i's signal, and move the pools that it feeds by as much."""
    for g in range(feeds.starts[i], feeds.starts[i + 1]):
        pool, weight = feeds.columns[g, 0], feeds.values[g, 0]
        for k in range(len(output)):
            signals[pool, k] += weight * (output[k] - signals[i, k])
    for k in range(len(output)):
        signals[i, k] = output[k]


@compiled(fastmath={"contract", "nnan", "nsz"}, error_model="numpy")
def sweep(
    rule: int,
    constants: Array,
    levels: Array,
    synapses: Rows,
    feeds: Rows,
    bias: Array,
    signals: Array,
    internal: Array,
    noise: Array,
    stream: Array,
) -> None:
    """Update every unit once for each of `levels`, in place.

    `signals`, shape (N + pools, K), holds the outputs and then the pools; `internal`, shape (2, N, K), the
    units' internal states. Each update reads K neighbouring samples of `noise` from a place that the linear
    congruential generator in `stream` picks.
    """
    net = np.empty(signals.shape[1], f32)
    for level in levels:
        for i in range(len(bias)):
            _net_input(net, synapses, i, bias[i], signals)
            stream[0] = stream[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            place = stream[0] >> np.uint64(64 - NOISE_BITS)
            # Each rule replaces the net input by the new output.
            if rule == THRESHOLD:
                _threshold(net, noise[place:], level)
            elif rule == GRADED:
                _graded(net, noise[place:], level, constants)
            elif rule == CHAOTIC:
                _chaotic(net, signals[i], internal[0, i], level, constants)
            else:
                _coupled_maps(net, internal[0, i], internal[1, i], level, constants)
            _set_output(net, feeds, i, signals)
