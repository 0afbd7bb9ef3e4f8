"""The synapses as one matrix from signals to currents, in the layout that multiplies soonest.

Runs that share a large matrix go through it side by side, as a matrix-matrix product. Unlike BLAS, these
products round a run alike whatever runs are beside it, and cost nothing for those that are absent.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.batch.grids import factors_of, grid_product
from hopfield_vlsi.batch.simd import LANES, Lanes, inlined, lanes, spread, width_of, zeros
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.weights import StructuredWeights

DENSE, SPARSE, WIRED, STRUCTURED = range(4)
_CACHED_CELLS = 100_000
_BLOCK_VALUES = 2**18


class Synapses(NamedTuple):
    """The `nominal` values, and the `places` that address their mismatch.

    DENSE values are panels of 16 rows, each with `inputs` columns in turn. SPARSE and WIRED values are in CSR
    order, with `starts` and `columns`. STRUCTURED values are the factors for a grid of side `inputs`.
    """

    layout: int
    inputs: int
    nominal: Array
    places: Array
    starts: Array
    columns: Array


def best_layout(shape: tuple[int, int], count: int, shared: bool) -> int:
    """Choose by how many dense cells cost as much as one listed synapse."""
    return DENSE if width_of(shape[0]) * shape[1] <= (8 if shared else 24) * count + 1024 else SPARSE


def runs_abreast(synapses: Synapses, size: int) -> int:
    """Return how many runs that share the synapses are best taken side by side."""
    if synapses.layout != SPARSE and (synapses.layout != DENSE or len(synapses.nominal) < _CACHED_CELLS):
        return 1
    return max(1, min(_BLOCK_VALUES // size, LANES))


def laid_out(layout: int, shape: tuple[int, int], *entries: Array) -> Synapses:
    """Arrange `entries`: the rows, columns, values and places of a matrix, in order of rows."""
    rows, columns, values, places = entries
    inputs, width = -(-shape[1] // 4) * 4, width_of(shape[0])
    cells, listed = np.arange(len(values)), columns
    if layout == DENSE:
        cells, listed = (rows // LANES * inputs + columns) * LANES + rows % LANES, columns[:0]
    nominal = zeros(width * inputs if layout == DENSE else len(values))
    addresses = np.zeros(len(nominal), np.uint32)
    nominal[cells], addresses[cells] = values, places
    starts = np.searchsorted(rows, np.arange(width + 1)).astype(np.uint32)
    return Synapses(layout, inputs, nominal, addresses, starts, listed.astype(np.uint32))


def fixed_panels(matrix: Array) -> Synapses:
    """Lay out a full matrix that no chip varies, without listing its entries."""
    size = len(matrix)
    empty = laid_out(DENSE, (size, size), *[np.zeros(0, int)] * 4)
    panels = empty.nominal.reshape(-1, empty.inputs, LANES)
    for panel, first in zip(panels, range(0, size, LANES), strict=True):
        rows = matrix[first : first + LANES]
        panel[:size, : len(rows)] = rows.T
    return empty


def structured(weights: StructuredWeights) -> Synapses:
    none = np.zeros(0, np.uint32)
    return Synapses(STRUCTURED, isqrt(weights.shape[0]), factors_of(weights), none, none, none)


def scratch_rows(synapses: Synapses) -> int:
    """Return how many vectors a product needs to work in."""
    if synapses.layout == STRUCTURED:
        return len(synapses.nominal) // synapses.inputs
    return len(synapses.starts) + synapses.inputs if synapses.layout == SPARSE else 0


@inlined
def multiply(
    synapses: Synapses, matrix: Array, signals: Array, currents: Array, across: Array, panels: int, lap: int
) -> None:
    """Turn each row of `signals` into the first `panels` of a row of `currents`."""
    if synapses.layout == SPARSE:
        _sparse_product(synapses, matrix, signals, currents, across)
        return
    if synapses.layout == STRUCTURED:
        grid_product(matrix, synapses.inputs, signals[0], currents[0], across)
        return
    cells, sums, inputs = lanes(matrix), lanes(currents), synapses.inputs
    for k in range(panels):
        panel = panels - 1 - k if lap & 1 else k  # start with what the last lap left in the cache
        for run in range(len(signals)):
            sums[run, panel] = dot(cells[panel * inputs :], signals[run], inputs)


@inlined
def dot(column: Lanes, signals: Array, inputs: int) -> Lanes:
    """Return the currents of one panel. Four running sums keep the multipliers busy."""
    a = b = c = d = spread(0)
    for j in range(inputs // 4):
        a += column[4 * j] * signals[4 * j]
        b += column[4 * j + 1] * signals[4 * j + 1]
        c += column[4 * j + 2] * signals[4 * j + 2]
        d += column[4 * j + 3] * signals[4 * j + 3]
    return (a + b) + (c + d)


@inlined
def _sparse_product(
    synapses: Synapses, values: Array, signals: Array, currents: Array, across: Array
) -> None:
    """Multiply with one run in each lane. `across` has a row for each input and each current."""
    inputs, rows, vectors = synapses.inputs, len(synapses.starts) - 1, lanes(across)
    for run in range(len(signals)):
        for j in range(inputs):
            across[rows + j, run] = signals[run, j]
    by_input = vectors[rows:]
    for i in range(rows):
        current = spread(0)
        for k in range(synapses.starts[i], synapses.starts[i + 1]):
            current += values[k] * by_input[synapses.columns[k], 0]
        vectors[i, 0] = current
    for run in range(len(signals)):
        for i in range(rows):
            currents[run, i] = across[i, run]


@inlined
def row_loads(synapses: Synapses, values: Array, loads: Array) -> None:
    """Sum the magnitudes along each row."""
    if synapses.layout == DENSE:
        cells, sums = lanes(values), lanes(loads)
        for panel in range(len(sums)):
            load, column = spread(0), cells[panel * synapses.inputs :]
            for j in range(synapses.inputs):
                load += abs(column[j])
            sums[panel] = load
    else:
        for i in range(len(loads)):
            siemens = 0.0
            for k in range(synapses.starts[i], synapses.starts[i + 1]):
                siemens += abs(values[k])
            loads[i] = siemens
