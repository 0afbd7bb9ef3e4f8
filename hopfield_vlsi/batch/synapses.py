"""The synapses as one matrix from signals to currents, in the layout that multiplies soonest.

The signals are planes of W values: the outputs; then, unless they are the outputs' exact negatives, the inverse
outputs; then, if wires or output resistance couple them, the summing nodes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hopfield_vlsi.batch.lanes import LANES, inlined, kernel, lanes, spread, width_of, zeros
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.weights import StructuredWeights

DENSE, SPARSE, WIRED, SHARED = range(4)
_CELLS_PER_SYNAPSE = 10  # at this many, a dense product costs what a sparse one does
_CACHED_CELLS = 200_000
_FEW_SYNAPSES = 2000
_BLOCK_VALUES = 16_384

Multiply = Callable[[Array, Array], None]
"""Turns signals into currents, one row of each for every run in progress."""


class Synapses(NamedTuple):
    """The `nominal` values, and the `places` that address their mismatch.

    DENSE values are panels of 16 rows, each with `inputs` columns in turn. SPARSE and WIRED values are in CSR
    order, with `starts` and `columns`. SHARED values are not here: a `Multiply` applies them to many runs.
    """

    layout: int
    inputs: int
    nominal: Array
    places: Array
    starts: Array
    columns: Array


def laid_out(layout: int, shape: tuple[int, int], *entries: Array) -> Synapses:
    """Arrange `entries`: the rows, columns, values and places of a matrix, in order of rows."""
    rows, columns, values, places = entries
    inputs, width = -(-shape[1] // 4) * 4, width_of(shape[0])
    cells = np.arange(len(values))
    if layout == DENSE:
        cells = (rows // LANES * inputs + columns) * LANES + rows % LANES
    nominal = zeros(width * inputs if layout == DENSE else len(values))
    addresses = np.zeros(len(nominal), np.uint32)
    nominal[cells], addresses[cells] = values, places
    starts = np.searchsorted(rows, np.arange(width + 1)).astype(np.uint32)
    return Synapses(layout, inputs, nominal, addresses, starts, columns.astype(np.uint32))


def best_layout(shape: tuple[int, int], count: int, shared: bool) -> int:
    """Runs that share a matrix too large for the cache, or a sparse one, are quicker side by side."""
    cells = width_of(shape[0]) * shape[1]
    if cells <= _CELLS_PER_SYNAPSE * count + 1024:
        return SHARED if shared and cells > _CACHED_CELLS else DENSE
    return SHARED if shared and count > _FEW_SYNAPSES else SPARSE


def shared_product(matrix: Any) -> tuple[Multiply, int]:
    """Return how to apply a matrix to a block of runs, and how many make a block.

    The block has the same shape however many runs there are, so that each is rounded alike.
    """
    size, inputs = matrix.shape
    if isinstance(matrix, StructuredWeights):

        def structured(signals: Array, currents: Array) -> None:
            currents[:, :size] = matrix.apply(signals[:, :size])

        return structured, max(1, min(_BLOCK_VALUES // size, 4 * LANES))
    if sparse.issparse(matrix) and size * inputs > 2 * _CELLS_PER_SYNAPSE * matrix.nnz:
        csr = (
            matrix.indptr.astype(np.uint32),
            matrix.indices.astype(np.uint32),
            matrix.data.astype(np.float32),
        )
        return lambda signals, currents: _sparse_block(
            *csr, signals, currents, zeros(inputs + 1, LANES)
        ), LANES
    transposed = (
        matrix.astype(np.float32).toarray() if sparse.issparse(matrix) else matrix.astype(np.float32)
    ).T

    def dense(signals: Array, currents: Array) -> None:
        np.matmul(signals[:, :inputs], transposed, out=currents[:, :size])

    return dense, 2 * LANES


@inlined
def dense_product(matrix: Array, inputs: int, signals: Array, currents: Array, panels: int) -> None:
    cells, sums = lanes(matrix), lanes(currents)
    for panel in range(panels):
        column = cells[panel * inputs :]
        # Four running sums keep the multipliers busy.
        a = b = c = d = spread(0)
        for j in range(0, inputs, 4):
            a += column[j] * signals[j]
            b += column[j + 1] * signals[j + 1]
            c += column[j + 2] * signals[j + 2]
            d += column[j + 3] * signals[j + 3]
        sums[panel] = (a + b) + (c + d)


@inlined
def sparse_product(synapses: Synapses, values: Array, signals: Array, currents: Array) -> None:
    for i in range(len(synapses.starts) - 1):
        current = np.float32(0)
        for k in range(synapses.starts[i], synapses.starts[i + 1]):
            current += values[k] * signals[synapses.columns[k]]
        currents[i] = current


@inlined
def row_loads(synapses: Synapses, values: Array, loads: Array) -> None:
    """Sum the magnitudes along each row."""
    if synapses.layout == DENSE:
        cells, sums = lanes(values), lanes(loads)
        for panel in range(len(sums)):
            load = spread(0)
            for j in range(synapses.inputs):
                load += abs(cells[panel * synapses.inputs + j])
            sums[panel] = load
    else:
        for i in range(len(loads)):
            siemens = 0.0
            for k in range(synapses.starts[i], synapses.starts[i + 1]):
                siemens += abs(values[k])
            loads[i] = siemens


@kernel
def _sparse_block(
    starts: Array, columns: Array, values: Array, signals: Array, currents: Array, across: Array
) -> None:
    """Multiply with one run in each lane. `across` has a row for each input, and one for the current."""
    by_input, last = lanes(across), len(across) - 1
    for j in range(last):
        for run in range(LANES):
            across[j, run] = signals[run, j]
    for i in range(len(starts) - 1):
        current = spread(0)
        for k in range(starts[i], starts[i + 1]):
            current += values[k] * by_input[columns[k], 0]
        by_input[last, 0] = current
        for run in range(LANES):
            currents[run, i] = across[last, run]
